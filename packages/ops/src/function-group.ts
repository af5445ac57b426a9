import type { AnyFunction, Handles, Kernel, Offer } from '@opyard/core';

/** Related Functions with their portable kernels. */
export interface FunctionGroup {
  readonly functions: Readonly<Record<string, AnyFunction>>;
  readonly kernels: readonly Kernel[];
}

/** For a kernel that hands its arguments on in one last call, which then deals with views, modes and overlap. */
export const HANDLES_ALL: Handles = { strided: true, add: true, overlap: true, wholeOutput: true };

/** For a kernel that writes each element of its outputs once, but in several calls: no input may overlap them. */
export const HANDLES_ALL_BUT_OVERLAP: Handles = { strided: true, add: true, wholeOutput: true };

/** For a kernel that updates a part of its first input, and must be given that itself as its output to work in place. */
export const IN_PLACE: Handles = { strided: true, overlap: 'elementwise', wholeOutput: true };

/**
 * For the `accepts` of a kernel on Vectorize, Tiles or Accumulate. A device from before those declines it, and takes the
 * Function's kernel on the first four primitives.
 */
export const needs = (primitive: AnyFunction, { has }: Offer): true | string =>
  has(primitive) || `the device has no ${primitive.name}`;
