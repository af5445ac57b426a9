// The tuned kernels multiply by the zeros that they put around an image, which makes NaN of an infinite factor.
// They hand such a call to the portable kernel, which leaves those taps out.
import { BufferArg, isInexact, type AnyFunction, type BufferArgs, type KernelContext } from '@opyard/core';
import { Copy } from '../../elementwise/functions.js';
import { Sum } from '../../reduction/functions.js';

/** So many numbers are added sooner here than by a call of Sum. */
const FEW = 4096;

/**
 * Computes the call portably if `filters` hold an infinity or a NaN, and says whether it did. They are the weights, or
 * their gradient once it is computed: either is small beside the images. A sum that overflows only costs time.
 */
export function redoneUnlessFinite(
  fn: AnyFunction,
  filters: BufferArg,
  [inputs, outputs]: readonly [BufferArgs, BufferArgs],
  { config, call, calc }: Pick<KernelContext<object>, 'config' | 'call' | 'calc'>,
): boolean {
  if (!isInexact(filters.dtype)) return false;
  const values = filters.size <= FEW ? filters : new BufferArg(call(Sum, [filters.tensor])[0]);
  const numbers = values.array('cpu') as Float32Array | Float64Array;
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i]!;
  if (Number.isFinite(total)) return false;
  calc(Copy, call(fn, inputs, config, { kernel: 'portable' }), outputs);
  return true;
}
