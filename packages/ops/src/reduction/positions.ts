import type { FunctionGroup } from '../function-group.js';
import { defineReduction, overAxes } from './define.js';

const position = (name: 'ArgMin' | 'ArgMax', which: string, beats: '<' | '>', expected: number) =>
  defineReduction({
    name,
    doc: `The flat position of the ${which} element over axes: the first of equals, and a NaN wins.`,
    config: overAxes,
    dtype: () => 'int64',
    reduce: (_, __, { count }) => ({
      load: `(x, index) => ({ best: x, index: ${count > 2 ** 31 ? 'int64' : 'int32'}(index) })`,
      code: `(a, b) => {
        const earlier = b.index < a.index;
        const wins = isNaN(a.best) ? isNaN(b.best) & earlier
          : isNaN(b.best) | (b.best ${beats} a.best) | ((b.best === a.best) & earlier);
        return wins ? b : a;
      }`,
      store: '(winner) => winner.index',
    }),
    examples: [{ inputs: [[2, 9, -1, 9]], outputs: [{ data: expected, dtype: 'int64' }] }],
  });

const [ArgMin, argMin] = position('ArgMin', 'least', '<', 2);
const [ArgMax, argMax] = position('ArgMax', 'greatest', '>', 1);

export { ArgMax, ArgMin };

export const positions = { functions: { ArgMin, ArgMax }, kernels: [argMin, argMax] } satisfies FunctionGroup;
