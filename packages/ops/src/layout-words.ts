import type { Layout } from '@opyard/core';

/** A layout as a shader's uniforms: `<name>0` is its offset, and its strides follow. */
export const wordsOf = (name: string, { offset, strides }: Layout): Record<string, number> =>
  Object.fromEntries([offset, ...strides].map((word, i) => [name + i, word]));
