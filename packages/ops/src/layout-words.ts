// A layout, for a shader that binds its storage from the start and indexes it itself.
import { bytesOf, extentOf, type Layout } from '@opyard/core';

/** The bytes that such a binding must reach. */
export const bytesReached = ({ offset, shape, strides, dtype }: Layout): number =>
  (extentOf(offset, shape, strides)[1] + 1) * bytesOf(dtype);

/** A layout as a shader's uniforms: `<name>0` is its offset, and its strides follow. */
export const wordsOf = (name: string, { offset, strides }: Layout): Record<string, number> =>
  Object.fromEntries([offset, ...strides].map((word, i) => [name + i, word]));
