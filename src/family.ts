import { definePlugin, type Kernel, type Plugin } from '@opyard/core';
import { mlMatrixKernels } from '@opyard/ops';
import type { Family } from '@opyard/ops/family';

/** Built-in Functions that are taken or left together: the default export of `opyard/ops/<family>`. */
export interface FunctionFamily {
  /** Its Functions and all their kernels, after those of the families that it calls. */
  readonly plugins: readonly Plugin[];
}

interface Parts {
  readonly portable: readonly Family[];
  /** Each device's hand-written kernels. */
  readonly tuned?: readonly (readonly Kernel[])[];
  /** The families whose Functions its kernels call, or add to. */
  readonly needs?: readonly FunctionFamily[];
}

/** Joins a folder of `@opyard/ops` with the devices' kernels for it. */
export function defineFamily(name: string, { portable, tuned = [], needs = [] }: Parts): FunctionFamily {
  const functions = portable.flatMap((each) => Object.values(each.functions));
  const kernels = [
    ...portable.flatMap((each) => each.kernels),
    ...tuned.flat(),
    ...mlMatrixKernels.filter((kernel) => functions.some((fn) => fn.name === kernel.function)),
  ];
  const own = definePlugin({ name: `opyard/ops/${name}`, functions, kernels });
  return { plugins: [...needs.flatMap((family) => family.plugins), own] };
}
