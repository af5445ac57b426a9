// float32 rounds integers past 2^24, and a filter that subtracts neighbours would be left with only that rounding.
import { bytesOf, isInteger, type AnyFunction, type BufferArgs, type DType, type KernelContext } from '@opyard/core';
import { Cast } from '../elementwise/functions.js';

/** Whether a dtype has whole numbers that float32 lacks. */
export const isWideInteger = (dtype: DType): boolean => isInteger(dtype) && bytesOf(dtype) >= 4;

/** Runs a filter on its image as float64, as SciPy does, and rounds only the result. */
export function inFloat64(
  fn: AnyFunction,
  inputs: BufferArgs,
  outputs: BufferArgs,
  { config, call, calc }: Pick<KernelContext<object>, 'config' | 'call' | 'calc'>,
): void {
  const [image] = call(Cast, [inputs.at(0)], { dtype: 'float64' });
  calc(Cast, call(fn, [image, ...inputs.all.slice(1)], config), outputs, { dtype: outputs.at(0).dtype });
}
