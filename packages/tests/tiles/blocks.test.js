// The primitive Tiles.
import test from 'ava';
import { BufferArgs, DTYPES } from 'opyard';
import { holds } from '../support/holds.js';
import { DEVICES, rt } from '../support/runtime.js';
import { matches, of, range, testRows } from './table.js';

const { uint8, int32, int64, float16, float32 } = of;

testRows('Tiles', {
  "the last parameter is the block's corner, and what lies past the edge is dropped": {
    shape: [3, 5],
    tile: [2, 3],
    code: '([i, j]) => build([2, 3], (r, c) => 1000 * i + 100 * j + 10 * r + c)',
    inputs: [],
    gives: [int32([0, 1, 2, 300, 301, 10, 11, 12, 310, 311, 2000, 2001, 2002, 2300, 2301], [3, 5])],
  },
  'what a block reads out of range is 0, or the fill': {
    shapes: [
      [3, 3],
      [3, 3],
      [3, 3],
    ],
    tiles: [
      [3, 3],
      [3, 3],
      [3, 3],
    ],
    code: '(x, [i, j]) => [x.tile([i - 1, j], [3, 3]), x.tile([i, j - 1], [3, 3], -Infinity), x.tile([9, -9], [3, 3], x.at(1, 1))]',
    inputs: [float32([1, 2, 3, 4], [2, 2])],
    gives: [
      float32([0, 0, 0, 1, 2, 0, 3, 4, 0], [3, 3]),
      float32(
        [0, 1, 2, 0, 3, 4, 0, 0, 0].map((x) => x || -Infinity),
        [3, 3],
      ),
      float32(
        range(9, () => 4),
        [3, 3],
      ),
    ],
  },
  "a block's shape covers the last axes": {
    shape: [3, 3],
    tile: [1, 2],
    code: '(x, [b, j]) => x.tile([b, 1, j], [2], 7)',
    inputs: [uint8(range(12), [2, 2, 3])],
    gives: [uint8([3, 4, 5, 9, 10, 11, 7, 7, 7], [3, 3])],
  },
  'a corner may come from the data': {
    shape: [3, 2],
    tile: [1, 2],
    code: '(x, starts, [i]) => x.tile([starts.at(i)], [2])',
    inputs: [float32([1, 2, 3, 4]), int64([3n, -1n, 2n ** 32n])],
    gives: [float32([4, 0, 0, 1, 0, 0], [3, 2])],
  },
  'the result broadcasts to the tile': {
    shapes: [
      [2, 3],
      [2, 3],
      [2, 3],
    ],
    tiles: [
      [2, 2],
      [2, 2],
      [2, 2],
    ],
    code: '([i, j]) => [j, arange(2) + j, arange(2).reshape([2, 1])]',
    inputs: [],
    gives: [
      [0, 0, 2, 0, 0, 2],
      [0, 1, 2, 0, 1, 2],
      [0, 0, 0, 1, 1, 1],
    ].map((y) => int32(y, [2, 3])),
  },
  'inputs are whole tensors, as in Generate, with a dtype': {
    shape: [3],
    tile: [2],
    constants: { gain: 2 },
    code: '(x, [i]) => zeros([2], x.dtype) + x.atClamped(i + 5) * gain + x.shape[0] + arange(2)',
    inputs: [float16([1, 10])],
    gives: [float16([22, 23, 22])],
  },
  "several outputs have blocks of their own, at the first one's corner": {
    shapes: [[5], [3]],
    tiles: [[2], [1]],
    code: '(x, [i]) => { const t = x.tile([i], [2]); return [t.cumSum(), int32(t.sum()) + 100 * i]; }',
    inputs: [float32([1, 2, 3, 4, 5])],
    gives: [float32([1, 3, 3, 7, 5]), int32([3, 207, 405])],
  },
  'grids agree, trailing ones aside': {
    shapes: [[3, 2], [3]],
    tiles: [[2, 2], [2]],
    code: '(x, [i, j]) => { const t = x.tile([i, j], [2, 2]); return [-t, t.sum({ axis: 1 })]; }',
    inputs: [float32([1, 2, 3, 4, 5, 6], [3, 2])],
    gives: [float32([-1, -2, -3, -4, -5, -6], [3, 2]), float32([3, 7, 11])],
  },
  "dtype overrides a block's": {
    shape: [2],
    tile: [4],
    sizes: { B: 2 },
    dtype: 'uint8',
    code: '(x, [i]) => x.tile([i], [2 * B]) * 100',
    inputs: [float32([1.5, 7])],
    gives: [uint8([150, 255])],
  },
  'an empty output runs no block': {
    shape: [0, 3],
    tile: [2, 2],
    code: '(x, [i, j]) => x.tile([i, j], [2, 2])',
    inputs: [float32([[1]])],
    gives: [float32([], [0, 3])],
  },
  'an empty input is all fill': {
    shape: [1, 3],
    tile: [2, 2],
    code: '(x, [i, j]) => x.tile([i, j], [2, 2], 5)',
    inputs: [float32([], [0, 3])],
    gives: [float32([[5, 5, 5]])],
  },
  'a NaN stays in its own row and column of a product': {
    shape: [3, 3],
    tile: [8, 8],
    code: '(a, [i, j]) => dot(a.tile([i, 0], [8, 4]), a.tile([j, 0], [8, 4]).T)',
    inputs: [float32([1, 2, NaN, 0, 3, 4], [3, 2])],
    gives: [float32([5, NaN, 11, NaN, NaN, NaN, 11, NaN, 25], [3, 3])],
  },
  'blocks may take different branches and numbers of turns': {
    shape: [4, 300],
    tile: [1, 512],
    code: `(x, [i, j]) => {
      let t = x.tile([j], [512]);
      for (let k = 0; k < i; k++) t = t + t.max();
      if (i === 2) return -t;
      return t;
    }`,
    inputs: [float32(range(300))],
    gives: [float32([0, 1, 2, 3].map((i) => range(300, (j) => (j + 299 * (2 ** i - 1)) * (i === 2 ? -1 : 1))))],
  },
  'more blocks than a dimension has workgroups': {
    shape: [140_001],
    tile: [2],
    code: '([i]) => (arange(2) + i).max()',
    inputs: [],
    gives: [int32(range(140_001, (i) => i | 1))],
  },
});

const DTYPES_ON = { cpu: DTYPES, gpu: ['uint8', 'int64', 'float16', 'complex64'] };

for (const device of DEVICES) {
  for (const dtype of DTYPES_ON[device]) {
    test.serial(`a product of blocks of ${dtype} is MatMul's on ${device}`, (t) =>
      rt.scope(async (scope) => {
        const parts = Float32Array.from(
          range(19 * 21 * (dtype.startsWith('complex') ? 2 : 1), (i) => ((i * i) % 11) % 3),
        );
        const a = scope.tensor(parts, { shape: [19, 21], dtype });
        const b = a.slice([2, null]).T;
        const code = `(a, b, [i, j]) => {
          let y = zeros([8, 6], a.dtype);
          for (let k = 0; k < a.shape[1]; k += 4) y += dot(a.tile([i, k], [8, 4]), b.tile([k, j], [4, 6]));
          return y;
        }`;
        const [y] = scope.call('Tiles', [await a.to(device), await b.to(device)], {
          code,
          shape: [19, 17],
          tile: [8, 6],
        });
        await matches(t, y, scope.call('MatMul', [a, b])[0], dtype);
      }),
    );
  }

  test.serial(`blocks of views add to a view, and touch nothing around either on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const x = scope.tensor(
        range(12, (i) => i + 1),
        { shape: [3, 4], dtype: 'int8', device },
      );
      const y = scope.tensor(
        range(12, () => 50),
        { shape: [3, 4], dtype: 'int8', device },
      );
      const config = { shape: [3, 2], tile: [2, 3], code: '(x, [i, j]) => x.tile([i, j + 1], [2, 3], -1)' };
      const outputs = new BufferArgs().addArg(y.slice([1, null], [0, 3]).T, 'add');
      rt.create('Tiles', config).calc([x.slice([null, null, -1], [1, 3])], outputs);
      await holds(t, y, [50, 50, 50, 50, 61, 57, 53, 50, 49, 49, 49, 50]);
    }),
  );

  test.serial(`an output may be the input that it transposes on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const x = scope.tensor(range(400), { shape: [20, 20], device });
      rt.create('Tiles', { shape: [20, 20], tile: [8, 8], code: '(x, [i, j]) => x.tile([j, i], [8, 8]).T' }).calc(
        [x],
        [x],
      );
      await holds(
        t,
        x,
        range(400, (i) => 20 * (i % 20) + Math.floor(i / 20)),
      );
    }),
  );
}
