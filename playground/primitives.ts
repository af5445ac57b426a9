import type { Shape } from 'opyard';

/** The ways in which code can get the image. */
export const LAYOUTS = { grey: 'Grey: [i, j]', rgb: 'RGB: [i, j, c]', rgba: 'RGBA: [i, j, c]' } as const;
export type Layout = keyof typeof LAYOUTS;

/** The words that stand for the image in a form. */
export const IMAGE_WORDS: ReadonlyMap<unknown, Layout> = new Map([
  ['image', 'grey'],
  ['rgb', 'rgb'],
  ['rgba', 'rgba'],
]);

/** For each primitive, what its code is for, and the config that it has for an image unless the user gives another. */
export const PRIMITIVES = {
  Map: { hint: '(x) => y, from one value of the image.', defaults: () => ({}) },
  Generate: {
    hint: '(x, index) => y, for one index. x.at(...) reads any pixel.',
    defaults: (shape: Shape) => ({ shape }),
  },
  Reduce: { hint: '(a, b) => c combines two values, until an axis is gone.', defaults: () => ({}) },
  Scan: { hint: '(a, b) => c combines each value with all before it on an axis.', defaults: () => ({ axis: 1 }) },
  Vectorize: { hint: '(x) => y, where x is the whole last axis.', defaults: () => ({ signature: '(n)->(n)' }) },
  Tiles: {
    hint: '(x, corner) => one block of the result, 16 by 16 unless the config has a tile.',
    defaults: (shape: Shape) => ({ shape, tile: [16, 16, ...shape.slice(2)] }),
  },
  Accumulate: { hint: '(x) => ({ at, value }) says where a value goes.', defaults: () => ({ shape: [256] }) },
} satisfies Record<string, { hint: string; defaults(shape: Shape): object }>;
export type Primitive = keyof typeof PRIMITIVES;
