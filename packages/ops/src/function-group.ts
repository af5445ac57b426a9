import type { AnyFunction, Handles, Kernel } from '@opyard/core';

/** Related Functions with their portable kernels. */
export interface FunctionGroup {
  readonly functions: Readonly<Record<string, AnyFunction>>;
  readonly kernels: readonly Kernel[];
}

/** For a kernel that hands its arguments on in one last call, which then deals with views, modes and overlap. */
export const HANDLES_ALL: Handles = { strided: true, add: true, overlap: true, wholeOutput: true };
