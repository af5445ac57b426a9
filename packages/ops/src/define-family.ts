import { definePlugin, type Kernel, type Plugin } from '@opyard/core';
import type { FunctionGroup } from './function-group.js';

/** Built-in Functions that are taken or left together: the default export of `opyard/ops/<family>`. */
export interface FunctionFamily {
  /** Its Functions and all their kernels, after those of the families that it calls. */
  readonly plugins: readonly Plugin[];
}

/** What one folder holds. */
export interface FamilyParts {
  readonly portable: readonly FunctionGroup[];
  /** Each device's hand-written kernels. */
  readonly tuned?: readonly (readonly Kernel[])[];
  /** The families whose Functions its kernels call, or add to. */
  readonly needs?: readonly FunctionFamily[];
}

/** Joins declarations, portable kernels and the devices' own into one plug-in. */
export function defineFamily(name: string, ...folders: readonly FamilyParts[]): FunctionFamily {
  const portable = folders.flatMap((each) => each.portable);
  const functions = portable.flatMap((each) => Object.values(each.functions));
  const kernels = [...portable.flatMap((each) => each.kernels), ...folders.flatMap(({ tuned = [] }) => tuned.flat())];
  const needed = folders.flatMap(({ needs = [] }) => needs.flatMap((family) => family.plugins));
  return { plugins: [...needed, definePlugin({ name: `opyard/ops/${name}`, functions, kernels })] };
}
