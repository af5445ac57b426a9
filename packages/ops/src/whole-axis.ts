import { normalizeAxis, type TensorSpec } from '@opyard/core';

/** The chunking of a Function that works along its `axis`: a chunk has all of that one. */
export const wholeAxis = (temporaries: number) => ({
  halo: ({ axis }: { readonly axis: number }, [{ shape }]: readonly [TensorSpec, ...TensorSpec[]]) =>
    shape.map((_, each) => (each === normalizeAxis(axis, shape.length) ? Infinity : 0)),
  temporaries,
});
