// Philox 4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// It turns a key of two words and a counter of four into a block of four words, so no element waits for another.
import type { KernelContext, Tensor } from '@opyard/core';
import { Generate } from '../primitives/functions.js';

/** Kernel source for `philox(block, attempt)`: the words of a block of the stream. It needs {@link streamOf}. */
export const PHILOX = /* js */ `
function philox(block, attempt) {
  const low = uint64(counterLow) + uint64(uint32(block));
  const high = uint64(counterHigh) + uint64(low < uint64(counterLow));
  const round = ([c0, c1, c2, c3], n) => {
    const p = uint64(c0) * 0xd2511f53, q = uint64(c2) * 0xcd9e8d57;
    const k0 = uint32(key0 + n * 0x9e3779b9), k1 = uint32(key1 + n * 0xbb67ae85);
    return [uint32(q >> 32) ^ c1 ^ k0, uint32(q), uint32(p >> 32) ^ c3 ^ k1, uint32(p)];
  };
  const c0 = [uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32) + uint32(attempt)];
  ${Array.from({ length: 10 }, (_, n) => `const c${n + 1} = round(c${n}, ${n});`).join('\n  ')}
  return c10;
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
  ${PHILOX}
  const [a, b, c, d] = philox(block, 0);
  const pair = (low, high) => fromBits(uint64(low) | (uint64(high) << 32));
  return complex(pair(a, b), pair(c, d));
}`;

/** A tensor that holds at least the first `words` words of a stream, to be viewed as unsigned integers. */
export function wordsOf(call: KernelContext['call'], stream: ReturnType<typeof streamOf>, words: number): Tensor {
  return call(Generate, [], { shape: [Math.ceil(words / 4)], constants: stream, code: BLOCK })[0];
}
