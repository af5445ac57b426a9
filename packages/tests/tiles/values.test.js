// Each operation on tiles, on inputs small enough to work by hand.
import { of, range, testRows } from './table.js';

const { bool, uint8, int16, int32, uint32, int64, uint64, float16, float32, float64, complex64 } = of;
const matrix = (dtype) => dtype([3, -1, 4, 1, 5, -9], [2, 3]);

testRows('Vectorize', {
  'zeros, full, arange and build make tiles': {
    signature: '(n)->(2,1),(n),(n),(n),(2,n)',
    code: `(x) => [zeros([2, 1]), zeros([n], 'int16'), full([n], 2.5), arange(n), build([2, n], (i, j) => 10 * i + j)]`,
    inputs: [uint8([7, 7, 7])],
    gives: [
      float32([[0], [0]]),
      int16([0, 0, 0]),
      float32([2.5, 2.5, 2.5]),
      int32([0, 1, 2]),
      int32([0, 1, 2, 10, 11, 12], [2, 3]),
    ],
  },
  'elementwise functions are methods too, of a tile and of a fold that is one number': {
    signature: '(n)->(n),(n),(n),()',
    code(x) {
      const centred = x.subtract(x.mean());
      return [
        centred.multiply(3).add(x).divide(2),
        x.greater(2).where(x.square(), x.negative()).cast('int16'),
        x.maximum(2).scan(this.add),
        x.max({ axis: 0 }).pow(2),
      ];
    },
    inputs: [float32([1, 6, 2])],
    gives: [float32([-2.5, 7.5, -0.5]), int16([-1, 36, -2]), float32([2, 8, 10]), float32(36)],
  },
  'a tile may have four axes': {
    signature: '(n)->(2,1,n,2),(2,2)',
    code: `(x) => {
      const t = build([2, 1, n, 2], (a, b, c, d) => x.at(c) + 100 * a + 10 * d);
      return [t, t.sum({ axis: [1, 2] })];
    }`,
    inputs: [float32([1, 2])],
    gives: [float32([1, 11, 2, 12, 101, 111, 102, 112], [2, 1, 2, 2]), float32([3, 23, 203, 223], [2, 2])],
  },
  'a tile of weak values takes the dtype that it meets': {
    signature: '(n),(n)->(n),(n),(n),(n)',
    code: '(x, h) => [x + 3 * arange(n), x + full([n], 5), h * full([n], 0.5), h + build([n], (i) => i / 2)]',
    inputs: [uint8([250, 251, 252]), float16([1, 2, 3])],
    gives: [uint8([250, 254, 2]), uint8([255, 0, 1]), float16([0.5, 1, 1.5]), float16([1, 2.5, 4])],
  },
  "a tile's dtype stands for a dtype's name": {
    signature: '(n),(n)->(n),(n),()',
    code: '(x, y) => [zeros([n], x.dtype), zeros([n], (x + y).dtype), x.sum({ dtype: y.dtype })]',
    inputs: [int16([1, 2]), float16([0, 0])],
    gives: [int16([0, 0]), float32([0, 0]), float16(3)],
  },
  "a variable's dtype is the promotion of all that is assigned or set": {
    signature: '(n)->(n),(n),(n)',
    code: `(x) => {
      const a = zeros([n], 'int8');
      let b = zeros([n], 'uint8'), c = full([n], 1);
      a.set(1, x.at(0));
      for (let k = 0; k < n; k++) [b, c] = [b + x, c * x];
      return [a, b, c];
    }`,
    inputs: [int16([300, -2])],
    gives: [int16([0, 300]), int16([600, -4]), int16([90_000 - 65_536, 4])],
  },
  'operators broadcast and promote': {
    signature: '(m,n),(n),(m,1)->(m,n),(m,n),(m,n),(m,n)',
    code: '(a, row, column) => [a + row, row * column, a / 2, -a % 4 + (column << 1)]',
    inputs: [matrix(int16), float32([0.5, 1, 2]), uint8([[10], [200]])],
    gives: [
      float32([3.5, 0, 6, 1.5, 6, -7], [2, 3]),
      float32([5, 10, 20, 100, 200, 400], [2, 3]),
      float64([1.5, -0.5, 2, 0.5, 2.5, -4.5], [2, 3]),
      int16([17, 21, 20, 143, 143, 145], [2, 3]),
    ],
  },
  'elementwise functions, casts and helpers take tiles': {
    signature: '(n)->(n),(n),(n),(n),(n)',
    code: `(x) => {
      const twice = (v) => v + v;
      return [Math.exp(x), clip(x, 0, 1), hypot(x, arange(n)), int16(twice(x)), atan2(1, x)];
    }`,
    inputs: [float32([-1.5, 0.25, 2])],
    gives: [
      float32([-1.5, 0.25, 2].map(Math.exp)),
      float32([0, 0.25, 1]),
      float32([1.5, Math.hypot(0.25, 1), Math.sqrt(8)]),
      int16([-3, 0, 4]),
      float32([-1.5, 0.25, 2].map((x) => Math.atan2(1, x))),
    ],
    tolerance: 2e-6,
  },
  'rsqrt, exp2, popcount and mulHigh take tiles': {
    signature: '(n),(n)->(n),(n),(n),(n)',
    code: '(x, u) => [rsqrt(x), exp2(x), int32(popcount(u)), mulHigh(u, u)]',
    inputs: [float32([4, 0.25]), uint32([2 ** 32 - 1, 3 << 16])],
    gives: [float32([0.5, 2]), float32([16, 2 ** 0.25]), int32([32, 2]), uint32([2 ** 32 - 2, 9])],
    tolerance: 4e-6,
  },
  'where, & and | choose by element, and a scalar chooses a whole tile': {
    signature: '(n)->(n),(n),(n)',
    code: `(x) => {
      let y = x;
      if (x.sum() > 0 && (x !== 0).all()) y = -x;
      return [where((x > 1) & (x < 4) | (x < -2), x, 0), y, x.max() > 3 ? x : x * 10];
    }`,
    inputs: [float32([1, 2, 4, -3, -1, 3], [2, 3])],
    gives: [
      float32([0, 2, 0, -3, 0, 3], [2, 3]),
      float32([-1, -2, -4, -3, -1, 3], [2, 3]),
      float32([1, 2, 4, -30, -10, 30], [2, 3]),
    ],
  },
  'dot is matmul for one or two axes': {
    signature: '(m,n),(m),(n)->(m,m),(m),(n),()',
    code: '(a, u, v) => [dot(a, (a + 1).T), dot(a, v), dot(u, a), dot(v, v)]',
    inputs: [matrix(float32), float32([1, 10]), int16([1, 2, 3])],
    gives: [float32([32, -32, -41, 104], [2, 2]), float32([13, -16]), float32([13, 49, -86]), int16(14)],
  },
  'shape, size, T and reshape look at a tile': {
    signature: '(m,n)->(),(n,m),(n,m),(6)',
    code: `(a) => {
      const t = a.T;
      return [100 * t.shape[0] + 10 * t.shape[1] + t.size, t, a.reshape([n, m]), t.reshape([6])];
    }`,
    inputs: [matrix(int16)],
    gives: [
      int32(326),
      int16([3, 1, -1, 5, 4, -9], [3, 2]),
      int16([3, -1, 4, 1, 5, -9], [3, 2]),
      int16([3, 1, -1, 5, 4, -9]),
    ],
  },
  'at gives zero out of range, and atClamped the nearest element': {
    signature: '(m,n)->(5),(5),(5),(5)',
    code: `(a) => {
      const b = a + 10;
      return [
        build([5], (j) => a.at(1, j - 1)),
        build([5], (j) => b.at(j - 1, 2)),
        build([5], (j) => a.atClamped(-7, j - 1)),
        build([5], (j) => b.T.atClamped(j - 1, 9)),
      ];
    }`,
    inputs: [matrix(float32)],
    gives: [
      [0, 1, 5, -9, 0],
      [0, 14, 1, 0, 0],
      [3, 3, -1, 4, 4],
      [11, 11, 15, 1, 1],
    ].map((y) => float32(y)),
  },
  'an index may come from the data, in any integer dtype': {
    signature: '(n),(k)->(k)',
    code: '(x, where) => build([k], (i) => (x * 2).at(where.at(i)))',
    inputs: [float32([1, 2, 3]), int64([2n, -1n, 2n ** 32n, 0n])],
    gives: [float32([6, 0, 0, 2])],
  },
  'set changes one tile alone, be it a const or a parameter': {
    signature: '(n)->(n),(n),(n),(n),(n)',
    code: `(x) => {
      const before = x, doubled = x * 2, a = x + 0, b = a;
      const marked = (t) => { t.set(2, -3); return t; };
      x.set(0, -1);
      a.set(1, -2);
      return [x, before + doubled, a, marked(b), b];
    }`,
    inputs: [float32([1, 2, 3])],
    gives: [
      [-1, 2, 3],
      [3, 6, 9],
      [1, -2, 3],
      [1, 2, -3],
      [1, 2, 3],
    ].map((y) => float32(y)),
  },
  'set leaves the tile that a transpose or a reshape came from': {
    signature: '(m,n)->(m,n),(n,m),(6)',
    code: `(a) => {
      const turned = a.T, flat = a.reshape([6]);
      turned.set(2, 0, 70);
      flat.set(1, 80);
      a.set(1, 0, 90);
      return [a, turned, flat];
    }`,
    inputs: [matrix(int32)],
    gives: [int32([3, -1, 4, 90, 5, -9], [2, 3]), int32([3, 1, -1, 5, 70, -9], [3, 2]), int32([3, 80, 4, 1, 5, -9])],
  },
  'set on a broadcast input does not reach other rows': {
    signature: '(),(n)->(n)',
    code: '(i, x) => { x.set(i, 0); return x; }',
    inputs: [int32([0, 2, 1]), float32([1, 2, 3])],
    gives: [float32([0, 2, 3, 1, 2, 0, 1, 0, 3], [3, 3])],
  },
  'set and whole-tile operations take turns in a loop': {
    signature: '(n)->(n)',
    code: `(x) => {
      const sorted = zeros([n]);
      for (let i = 0; i < n; i++) {
        const least = x.argMin();
        sorted.set(i, x.at(least));
        x.set(least, Infinity);
      }
      return sorted;
    }`,
    inputs: [float32(range(301, (i) => (i * 97) % 301))],
    gives: [float32(range(301))],
  },
  'set past the end of one axis is OUT_OF_RANGE': {
    signature: '(m,n)->(m,n)',
    code: '(a) => { a.set(0, n, 1); return a; }',
    inputs: [matrix(float32)],
    error: { code: 'OUT_OF_RANGE' },
  },
  'set at a negative index, in one row only, is OUT_OF_RANGE': {
    signature: '()->(4)',
    code: '(i) => { const y = zeros([4]); y.set(i, 1); return y; }',
    inputs: [int32(range(100, (i) => (i === 77 ? -1 : i % 4)))],
    error: { code: 'OUT_OF_RANGE' },
  },
  'a set that its row does not reach is no error': {
    signature: '()->(2)',
    code: '(i) => { const y = zeros([2]); if (i < 2) y.set(i, 1); return y; }',
    inputs: [int32([1, 5, 0, 2, 1])],
    gives: [float32([0, 1, 0, 0, 1, 0, 0, 0, 0, 1], [5, 2])],
  },
  'folds over everything give scalars': {
    signature: '(m,n)->(),(),(),(),(),()',
    code: '(a) => [a.sum(), a.mean(), a.min() + 100 * a.max(), a.argMin(), a.T.argMax(), (a > 4).any() && !(a > -9).all()]',
    inputs: [matrix(float32)],
    gives: [float32(3), float32(0.5), float32(491), int32(5), int32(3), bool(true)],
    tolerance: 1e-7,
  },
  'folds take axis and keepDims': {
    signature: '(m,n)->(n),(m,1),(m),(1,n),(1,1),(m)',
    code: `(a) => [
      a.sum({ axis: 0 }),
      a.max({ axis: 1, keepDims: true }),
      a.argMin({ axis: -1 }),
      (a > 0).all({ axis: 0, keepDims: true }),
      a.min({ keepDims: true }),
      a.mean({ axis: [1] }),
    ]`,
    inputs: [matrix(int16)],
    gives: [
      int64([4, 4, -5]),
      int16([[4], [5]]),
      int32([1, 2]),
      bool([[true, false, false]]),
      int16([[-9]]),
      float64([2, -1]),
    ],
  },
  'reduce and scan keep the order of their operands': {
    signature: '(m,n)->(),(n),(m,1),(m,n)',
    code: `(a) => {
      const last = (p, q) => (q !== 0 ? q : p), first = (p, q) => last(q, p);
      return [a.reduce(last), a.reduce(first, { axis: 0 }), a.reduce(first, { axis: 1, keepDims: true }), a.scan(last)];
    }`,
    inputs: [
      int32(
        range(2000, (i) => (i % 300 === 70 ? i : 0)),
        [2, 1000],
      ),
    ],
    gives: [
      int32(1870),
      int32(range(1000, (j) => (j % 300 === 70 ? j : j % 300 === 270 ? 1000 + j : 0))),
      int32([[70], [1270]]),
      int32(
        range(2000, (i) => (i < 70 || (i >= 1000 && i < 1270) ? 0 : i - ((i - 70) % 300))),
        [2, 1000],
      ),
    ],
  },
  'cumSum, argSort and topK work along the last axis': {
    signature: '(m,n)->(m,n),(m,n),(m,2),(m,2)',
    code: '(a) => [a.cumSum(), a.argSort(), ...a.topK(2)]',
    inputs: [matrix(float32)],
    gives: [
      float32([3, 2, 6, 1, 6, -3], [2, 3]),
      int32([1, 0, 2, 2, 0, 1], [2, 3]),
      float32([4, 3, 5, 1], [2, 2]),
      int32([2, 0, 1, 0], [2, 2]),
    ],
  },
  'the first of equals comes first, -0 equals 0, and NaN is greatest': {
    signature: '(n)->(n),(8),(8)',
    code: '(x) => [x.argSort(), ...x.topK(8)]',
    inputs: [float32([2, NaN, -0, Infinity, 0, 2, NaN, -Infinity])],
    gives: [
      int32([7, 2, 4, 0, 5, 3, 1, 6]),
      float32([NaN, NaN, Infinity, 2, 2, 0, 0, -Infinity]),
      int32([1, 6, 3, 0, 5, 2, 4, 7]),
    ],
  },
  'topK of long rows that rise, fall, or are all the least value': {
    signature: '(n)->(50)',
    code: '(x) => x.topK(50)[1]',
    inputs: [
      float32([range(5003), range(5003, (i) => -i), range(5003, () => -Infinity), range(5003, (i) => -(i % 64))]),
    ],
    gives: [int32([range(50, (i) => 5002 - i), range(50), range(50), range(50, (i) => 64 * i)])],
  },
  'a NaN wins min, max, argMin and argMax': {
    signature: '(n)->(),(),(),(),()',
    code: '(x) => [x.min(), x.max(), x.argMin(), x.argMax(), x.sum()]',
    inputs: [float32([range(700, (i) => (i === 333 || i === 600 ? NaN : i)), range(700, () => -Infinity)])],
    gives: [
      float32([NaN, -Infinity]),
      float32([NaN, -Infinity]),
      int32([333, 0]),
      int32([333, 0]),
      float32([NaN, -Infinity]),
    ],
  },
  'folds of an empty tile give their identities': {
    signature: '(n)->(),(),(),(),(n),(2,2)',
    code: '(x) => [x.sum() + dot(x, x), x.mean(), x.any(), x.all(), x.cumSum(), dot(zeros([2, n]) + x, zeros([n, 2])) + x.at(0)]',
    inputs: [float32([], [0])],
    gives: [float32(0), float32(NaN), bool(false), bool(true), float32([], [0]), float32([0, 0, 0, 0], [2, 2])],
  },
  'half precision is summed in float32': {
    signature: '(n)->(),(),(),()',
    code: '(x) => [x.sum(), dot(x, x), x.cumSum().at(n - 1), (x * 60000).mean()]',
    inputs: [float16([2048, ...range(4000, () => 0.5), -2048].map((x) => x / 2048))],
    gives: [float16(4000 / 4096), float16(2), float16(4000 / 4096), float16((60_000 * 4000) / 4096 / 4002)],
    tolerance: 0.01,
  },
  'dot and the sums take a dtype to widen first': {
    signature: '(n),(n)->(),(),(),(n),()',
    code: `(x, h) => [dot(x, x), dot(x, x, { dtype: 'int32' }), x.sum(), x.cumSum({ dtype: 'int16' }), h.sum({ dtype: 'float32' })]`,
    inputs: [uint8([200, 100]), float16([60_000, 60_000])],
    gives: [uint8(50_000 % 256), int32(50_000), uint64(300), int16([200, 300]), float32(120_000)],
  },
  '64-bit integers keep every bit': {
    signature: '(n)->(),(),(2),()',
    code: '(x) => [x.sum(), x.argMax(), x.topK(2)[0], dot(x, arange(n))]',
    inputs: [int64([2n ** 62n, 2n ** 62n + 1n, -(2n ** 62n), 7n])],
    gives: [int64(2n ** 62n + 8n), int32(1), int64([2n ** 62n + 1n, 2n ** 62n]), int64(22n - 2n ** 62n)],
  },
  'complex tiles multiply, fold and change': {
    signature: '(n)->(),(),(n),(n)',
    code: '(z) => { const total = z.sum(), product = dot(z, z), parts = imag(conj(z)); z.set(0, total); return [total, product, parts, z]; }',
    inputs: [complex64(Float32Array.of(1, 2, 3, -1), [2])],
    gives: [
      complex64(Float32Array.of(4, 1), []),
      complex64(Float32Array.of(5, -2), []),
      float32([-2, 1]),
      complex64(Float32Array.of(4, 1, 3, -1), [2]),
    ],
  },
  'callbacks may loop and read anything': {
    signature: '(n),()->(n),(n),()',
    code: `(x, cap) => {
      const squares = x * x;
      const before = build([n], (i) => {
        let total = 0;
        for (let j = 0; j < i; j++) total += squares.at(j);
        return total;
      });
      return [before, build([n], (i) => int32((x < x.at(i)).sum())), x.reduce((a, b) => min(a + b, cap * squares.at(0)))];
    }`,
    inputs: [float32([2, 3, 1, 5]), float32(2)],
    gives: [float32([0, 4, 13, 14]), int32([1, 2, 0, 3]), float32(8)],
  },
  'records, arrays and early returns carry tiles': {
    signature: '(n)->(n)',
    code: `(x) => {
      let state = { now: x, before: x * 0 };
      for (const step of [x, 1]) state = { now: state.now + state.before + step, before: state.now };
      for (let k = 0; k < n; k++) {
        if (state.now.max() > 20) return state.now;
        state.now *= 2;
      }
      return state.before;
    }`,
    inputs: [float32([7, 1, 4, 2, 0, 1], [3, 2])],
    gives: [float32([22, 4, 26, 14, 0, 2], [3, 2])],
  },
  'a tile may be assigned its own transpose or product': {
    signature: '(n,n)->(n,n),(n,n)',
    code: `(a) => {
      let b = a;
      for (let k = 0; k < n; k++) [a, b] = [a.T + a * 2, dot(b, b)];
      return [a, b];
    }`,
    inputs: [float32([1, 2, 0, 1], [2, 2])],
    gives: [float32([9, 10, 8, 9], [2, 2]), float32([1, 8, 0, 1], [2, 2])],
  },
  "the code's own names win over those of tiles": {
    signature: '(n)->(n)',
    constants: { zeros: 2 },
    code: '(x) => { const dot = (a, b) => a - b; return dot(x, zeros); }',
    inputs: [float32([5, 7])],
    gives: [float32([3, 5])],
  },
});
