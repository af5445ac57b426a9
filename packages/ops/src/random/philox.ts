// The stream of a seed. Philox turns a key and a counter into a block of four words, so no element waits for another.
import type { KernelContext, Tensor } from '@opyard/core';
import { Generate } from '../primitives/functions.js';

/** Kernel source for `blockAt(block, attempt)`: the words of a block of the stream. It needs {@link streamOf}. */
export const BLOCK_AT = /* js */ `
function blockAt(block, attempt) {
  const low = uint64(counterLow) + uint64(uint32(block));
  const high = uint64(counterHigh) + uint64(low < uint64(counterLow));
  return philox([low, low >> 32, high, uint32(high >> 32) + uint32(attempt)], [key0, key1]);
}`;

/** Code over an index, for a stream that starts at the tensor `counter`, which becomes its first input. */
export const countedFrom = (code: string): string => `(counter, index) => {
  check(counter.at() >= 0, "'counter' must not be negative.");
  const counterLow = uint64(counter.at());
  return (${code})(index);
}`;

/** The constants that select a stream, and the place in it to start from. */
export function streamOf(seed: number | bigint, counter: number | bigint) {
  const word = (value: number | bigint, bits: number, shift: bigint) => BigInt.asUintN(bits, BigInt(value) >> shift);
  return {
    key0: Number(word(seed, 32, 0n)),
    key1: Number(word(seed, 32, 32n)),
    counterLow: word(counter, 64, 0n),
    counterHigh: word(counter, 64, 64n),
  };
}

// A Generate writes one element for each index, and complex128 is the one dtype as wide as a block.
// The bits are only moved, never computed with.
const BLOCK = `([block]) => {
  ${BLOCK_AT}
  const [a, b, c, d] = blockAt(block, 0);
  const pair = (low, high) => fromBits(uint64(low) | (uint64(high) << 32));
  return complex(pair(a, b), pair(c, d));
}`;

/** A tensor that holds at least the first `words` words of a stream, to be viewed as unsigned integers. */
export function wordsOf(
  call: KernelContext['call'],
  stream: ReturnType<typeof streamOf>,
  counter: readonly Tensor[],
  words: number,
): Tensor {
  const code = counter.length > 0 ? countedFrom(BLOCK) : BLOCK;
  return call(Generate, counter, { shape: [Math.ceil(words / 4)], constants: stream, code })[0];
}
