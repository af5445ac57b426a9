// What the shaders share that write `updates` into `y`, in place.
import type { Layout } from '@opyard/core';
import { fitsBindings, type GpuTraits } from '@opyard/gpu';
import { bytesReached } from '../../layout-words.js';

/** The threads that move one element: one for each word. */
export const wordsIn = (bytes: number): number => Math.ceil(bytes / 4);

/**
 * The statements by which a thread moves its part of element `source` to `cell`. An element that is narrower than a word
 * shares that with others, so it is set by atomics.
 */
export function moveOf(bytes: number): string {
  const [words, perWord] = [wordsIn(bytes), 4 / bytes];
  return bytes >= 4
    ? `y[cell * ${words} + thread % ${words}] = updates[source * ${words} + thread % ${words}];`
    : `let value = extractBits(updates[source / ${perWord}], (source % ${perWord}) * ${8 * bytes}, ${8 * bytes});
  let shift = (cell % ${perWord}) * ${8 * bytes};
  atomicAnd(&y[cell / ${perWord}], ~(${2 ** (8 * bytes) - 1}u << shift));
  atomicOr(&y[cell / ${perWord}], value << shift);`;
}

/** The element types of the two buffers. */
export const typesOf = (bytes: number) => ({ updates: 'u32', y: bytes < 4 ? 'atomic<u32>' : 'u32' });

/** Whether one binding reaches all of a layout from the start of its storage. */
export const isBindable = (layout: Layout, gpu: GpuTraits): boolean => fitsBindings(gpu, bytesReached(layout)) === true;
