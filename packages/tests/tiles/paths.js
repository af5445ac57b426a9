// Calls that are shaped to take the compiler's rarer paths, each with its results by plain loops. Every value is a small
// whole number, so that no result depends on the order of a sum.
import { sizeOf } from 'opyard';
import { seeded } from '../support/random.js';
import { prefixes, ranking } from './interpreter.js';

const range = (length, valueAt = (i) => i) => Array.from({ length }, (_, i) => valueAt(i));
const add = (a, b) => a + b;
const total = (values) => values.reduce(add, 0);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b));
const least = (values) => values.reduce((a, b) => Math.min(a, b));
const best = (x, k, order = ranking(x, -1).slice(0, k)) => [order.map((i) => x[i]), order];
const lastPositive = (a, b) => (b > 0 ? b : a);
const LAST_POSITIVE = '(a, b) => b > 0 ? b : a';

/** Values from -`reach` to `reach`, or else what `valueAt(i, random)` gives. */
function drawn(shape, { dtype = 'float32', reach = 5, valueAt, seed = 1 } = {}) {
  const random = seeded(seed + sizeOf(shape));
  return { shape, dtype, values: range(sizeOf(shape), (i) => valueAt?.(i, random) ?? random.int(-reach, reach)) };
}

/** A Vectorize of the rows of its first input. `row` gives each output for one of them, and for the other inputs whole. */
function rowwise({ x, common = [], row, most = Infinity, phases, turns, ...config }) {
  return () => {
    const inputs = [x, ...common].map((each) => drawn(...each));
    const [{ shape, values }, ...others] = inputs;
    const length = sizeOf(shape.slice(1));
    const rows = range(shape[0], (i) =>
      row(values.slice(i * length, (i + 1) * length), ...others.map((y) => y.values)),
    );
    const outputs = rows[0].map((_, k) => rows.flatMap((each) => each[k]));
    return { name: 'Vectorize', inputs, config, outputs, copies: Math.floor(most / shape[0]), phases, turns };
  };
}

/** Past this many rows, each has a team to itself. */
const FEW = 256;

const SHARED = {
  'teams share long rows through folds that depend on each other': rowwise({
    x: [[2, 530_003], { reach: 8 }],
    common: [[[530_003]]],
    signature: '(n),(n)->(n),(),()',
    code: '(x, w) => { const d = x - x.min(), top = (d * w).argMax(); return [d * w + d.sum() % 7, top, x.at(top)]; }',
    row(x, w) {
      const low = least(x);
      const [weighted, rest] = [x.map((v, i) => (v - low) * w[i]), (total(x) - low * x.length) % 7];
      const top = weighted.indexOf(greatest(weighted));
      return [weighted.map((v) => v + rest), top, x[top]];
    },
    most: FEW,
    phases: 4,
  }),
  'teams share the top-k of a long row, with ties and a NaN': rowwise({
    x: [[2, 530_001], { reach: 9000, valueAt: (i) => (i === 530_000 || i === 590_000 ? NaN : undefined) }],
    signature: '(n)->(k),(k)',
    sizes: { k: 13 },
    code: '(x) => x.topK(k)',
    row: (x) => best(x, 13),
    most: FEW,
    phases: 2,
  }),
  'teams share an ordered fold, and a sum down the long axis of a matrix of int64': rowwise({
    x: [[1, 175_004, 3], { dtype: 'int64', valueAt: (i, random) => (random() < 0.001 ? i : -1) }],
    signature: '(n,m)->(m),(m)',
    code: `(x) => [x.reduce(${LAST_POSITIVE}, { axis: 0 }), x.sum({ axis: 0 }) * 2n ** 20n]`,
    row(x) {
      const columns = range(3, (j) => x.filter((_, i) => i % 3 === j));
      return [columns.map((each) => each.reduce(lastPositive)), columns.map((each) => total(each) * 2 ** 20)];
    },
    most: FEW,
    phases: 3,
  }),
};

const ORDERS = {
  'the top-k of rows that rise, fall, are flat or crowd one stripe': rowwise({
    x: [
      [5, 5001],
      { valueAt: (i) => [i, -i, 7, i % 256 ? 0 : i, i % 5001 > 4990 ? 1 : -Infinity][Math.floor(i / 5001)] },
    ],
    signature: '(n)->(k),(k)',
    sizes: { k: 20 },
    code: '(x) => x.topK(k)',
    row: (x) => best(x, 20),
  }),
  'the top-k of float64, and a whole order': rowwise({
    x: [[3, 2500], { dtype: 'float64', reach: 300 }],
    signature: '(n)->(k),(k),(n)',
    sizes: { k: 3 },
    code: '(x) => [...x.topK(k), x.argSort()]',
    row: (x) => [...best(x, 3), ranking(x)],
  }),
  'long scans, and an ordered fold': rowwise({
    x: [[2, 9003], { valueAt: (i, random) => (random() < 0.01 ? random.int(1, 99) : -(i % 2)) }],
    signature: '(n)->(n),(n),()',
    code: `(x) => [x.cumSum(), x.scan(${LAST_POSITIVE}), x.reduce(${LAST_POSITIVE})]`,
    row: (x) => [prefixes(x, add), prefixes(x, lastPositive), x.reduce(lastPositive)],
  }),
};

const TURNS = {
  'a team takes several rows in turn, beside a common matrix': rowwise({
    x: [[4099, 12]],
    common: [[[20, 12]]],
    signature: '(d),(k,d)->(),(k)',
    code: '(x, c) => { const gaps = ((c - x) * (c - x)).sum({ axis: 1 }); return [gaps.argMin(), gaps]; }',
    row(x, c) {
      const gaps = range(20, (k) => total(x.map((v, j) => (c[12 * k + j] - v) ** 2)));
      return [gaps.indexOf(least(gaps)), gaps];
    },
    turns: true,
  }),
  'each row of a turn changes its own copy of a common input': rowwise({
    x: [[2051, 2], { dtype: 'int32', reach: 30 }],
    common: [[[40], { dtype: 'int32' }]],
    signature: '(d),(k)->()',
    code: '(x, w) => { w.set(abs(x.at(0)), x.at(1)); return (w * (w - w.max())).sum(); }',
    row: ([at, value], common, w = common.with(Math.abs(at), value)) => [total(w.map((v) => v * (v - greatest(w))))],
    turns: true,
  }),
};

const CONTROL = {
  'rows fold in loops and branches that their data decides': rowwise({
    x: [[37, 300], { valueAt: (i, random) => random.int(0, 1 + Math.floor(i / 300)) }],
    signature: '(n)->(n),()',
    code: `(x) => {
      let turns = 0;
      for (let k = 0; k < 50; k++) {
        const top = x.max();
        if (top < 4) break;
        if (x.sum() % 2 === 0) x = where(x === top, x.min(), x);
        else x = floor(x / 2) + (x.cumSum() % 2);
        turns++;
      }
      return [x, turns];
    }`,
    row(x) {
      let turns = 0;
      for (; turns < 50 && greatest(x) >= 4; turns++) {
        const [top, low, sums] = [greatest(x), least(x), prefixes(x, add)];
        x = x.map(total(x) % 2 === 0 ? (v) => (v === top ? low : v) : (v, i) => Math.floor(v / 2) + (sums[i] % 2));
      }
      return [x, turns];
    },
  }),
  'threads read what others wrote, turn after turn': rowwise({
    x: [[9, 24, 24], { dtype: 'int32' }],
    signature: '(n,n)->(n,n)',
    code: `(x) => {
      for (let k = 0; k < n - 17; k++) x = (x.T + build([n, n], (i, j) => x.at(i + 1, j - 1)) + x.max({ axis: 0 })) & 63;
      return x;
    }`,
    row(first) {
      const next = (x) =>
        x.map((_, place) => {
          const [i, j] = [Math.floor(place / 24), place % 24];
          const near = i < 23 && j > 0 ? x[place + 23] : 0;
          return (x[24 * j + i] + near + greatest(range(24, (r) => x[24 * r + j]))) & 63;
        });
      return [range(7).reduce(next, first)];
    },
  }),
  'a tile in scratch memory is read across threads': rowwise({
    x: [[3, 9001], { dtype: 'int32' }],
    signature: '(n)->(n)',
    code: '(x) => { const sums = x.cumSum(); return build([n], (i) => sums.at(n - 1 - i) - sums.at(i)); }',
    row: (x, sums = prefixes(x, add)) => [sums.map((sum, i) => sums.at(-1 - i) - sum)],
  }),
};

const product = (a, b, [m, k, n]) =>
  range(m * n, (i) => total(range(k, (l) => a[Math.floor(i / n) * k + l] * b[l * n + (i % n)])));

const PRODUCTS = {
  'blocks add up products in a loop, and fold them along their rows'() {
    const inputs = [drawn([2, 70, 50]), drawn([64, 50])];
    const [a, b] = inputs.map(({ values }) => values);
    const code = `(a, b, [h, i]) => {
      let y = zeros([64, 64]);
      for (let k = 0; k < a.shape[2]; k += 16) y += dot(a.tile([h, i, k], [64, 16]), b.tile([0, k], [64, 16]).T);
      return y - y.max({ axis: 1, keepDims: true });
    }`;
    const rows = range(140, (i) => range(64, (j) => total(range(50, (k) => a[50 * i + k] * b[50 * j + k]))));
    const outputs = [rows.flatMap((row) => row.map((y) => y - greatest(row)))];
    return { name: 'Tiles', inputs, config: { shape: [2, 70, 64], tile: [1, 64, 64], code }, outputs };
  },
  'a product goes in slices of a ragged depth': rowwise({
    x: [[2, 24, 131]],
    common: [[[131, 40]]],
    signature: '(m,k),(k,n)->(m,n)',
    code: '(a, b) => dot(a, b) + dot(a, b).max()',
    row: (a, b, y = product(a, b, [24, 131, 40]), top = greatest(y)) => [y.map((v) => v + top)],
  }),
  'a product of computed and transposed factors, one of them kept': rowwise({
    x: [[3, 100, 20]],
    signature: '(k,m)->(m,m)',
    code: '(a) => { const s = a.T.cumSum(); return dot(s, a + 1) - dot(a.T, s.T); }',
    row(a) {
      const turned = range(20, (j) => range(100, (l) => a[20 * l + j]));
      const s = turned.map((line) => prefixes(line, add));
      return [
        s.flatMap((_, i) =>
          s.map((__, j) => total(range(100, (l) => s[i][l] * (turned[j][l] + 1) - turned[i][l] * s[j][l]))),
        ),
      ];
    },
  }),
};

/** An Accumulate of 150,001 values, which crowd the first of `bins` places, and of which some fall outside. */
function tally(bins, dtype, combine, valueAt) {
  return () => {
    const place = (_, random) => Math.floor((bins + 2) * random() ** 2) - 1;
    const inputs = [
      drawn([150_001], { dtype: 'int32', valueAt: place }),
      drawn([150_001], { dtype, reach: 90, valueAt }),
    ];
    const [join, start] = { add: [add, 0], min: [Math.min, Infinity], max: [Math.max, -Infinity] }[combine];
    const y = range(bins, () => start);
    inputs[0].values.forEach((at, i) => at >= 0 && at < bins && (y[at] = join(y[at], inputs[1].values[i])));
    const config = { shape: [bins], combine, code: '(at, value) => ({ at, value })' };
    return { name: 'Accumulate', inputs, config, outputs: [y] };
  };
}

const special = (i) => ({ 11: NaN, 5000: Infinity, 70_000: -Infinity, 140_000: Infinity })[i];

const TALLIES = {
  "float32 sums in a team's own table, with special values": tally(50, 'float32', 'add', special),
  'float64 sums in copies of the table, with special values': tally(2000, 'float64', 'add', special),
  "int64 sums that carry, in a team's own table": tally(7, 'int64', 'add', (_, random) =>
    random.int(-(2 ** 33), 2 ** 33),
  ),
  'float32 maxima, with special values': tally(100, 'float32', 'max', special),
  'float64 minima, with special values': tally(1500, 'float64', 'min', special),
};

/**
 * By title, a function that gives `{ name, inputs, config, outputs }`, where an output is its flat values. A Vectorize
 * also has the most `copies` of its rows that keep it on its path, and what shows that it is on it: the number of
 * `phases`, or that a GPU's teams take rows in `turns`.
 */
export const PATHS = { ...SHARED, ...ORDERS, ...TURNS, ...CONTROL, ...PRODUCTS, ...TALLIES };

/** A call's inputs as tensors. */
export const tensorsOf = (scope, { inputs }, device) =>
  inputs.map(({ values, ...options }) => scope.tensor(values, { ...options, device }));

/** What is wrong with the outputs of a call, if anything. A zero's sign does not count. */
export async function faultOf({ outputs }, tensors) {
  for (const [k, expected] of outputs.entries()) {
    const found = await tensors[k].read();
    if (found.length !== expected.length) return `output ${k} has ${found.length} values, not ${expected.length}`;
    const at = expected.findIndex((value, i) => Number(found[i]) !== value && !Object.is(found[i], value));
    if (at >= 0) return `element ${at} of output ${k} is ${found[at]}, not ${expected[at]}`;
  }
  return undefined;
}
