import { lazily } from '../harness/check.js';
import { input } from '../harness/inputs.js';

const SIZES = {
  cpu: { sorted: 2 ** 24, elements: 2 ** 22, vocabulary: 50_000 },
  gpu: { sorted: 2 ** 24, elements: 2 ** 24, vocabulary: 50_000 },
  smoke: { sorted: 5000, elements: 4096, vocabulary: 50 },
};
/** The width of an embedding. */
const WIDTH = 256;

function sortRows(values, length) {
  const sorted = values.slice();
  for (let start = 0; start < sorted.length; start += length) sorted.subarray(start, start + length).sort();
  return sorted;
}

const sort = (name, shape) => ({
  name,
  inputs: [input(shape)],
  expected: (a) => sortRows(a, shape.at(-1)),
  opyard: (rt, a) => rt.call('Sort', [a]),
  js: (a) => sortRows(a, shape.at(-1)),
  numpy: 'np.sort(a)',
  torch: 'a.sort().values',
});

function argSort(n) {
  const order = (a) => Uint32Array.from(a.keys()).sort((i, j) => a[i] - a[j] || i - j);
  return {
    name: 'argsort',
    inputs: [input([n])],
    expected: order,
    opyard: (rt, a) => rt.call('ArgSort', [a]),
    js: order,
    numpy: 'np.argsort(a, kind="stable")',
    torch: 'a.argsort(stable=True)',
  };
}

/** Token numbers, of which a few are very common, as in text. */
function tokens(count, vocabulary) {
  const data = () => Int32Array.from({ length: count }, (_, i) => vocabulary ** ((i * Math.SQRT2) % 1) - 1);
  return input([count], { dtype: 'int32', data });
}

function addRows(table, indices, rows) {
  const sums = Float64Array.from(table);
  indices.forEach((index, k) => {
    for (let i = 0; i < WIDTH; i++) sums[index * WIDTH + i] += rows[k * WIDTH + i];
  });
  return sums;
}

/** Take and Scatter of a table's rows. */
export function embedding(count, vocabulary) {
  const inputs = [input([vocabulary, WIDTH]), tokens(count, vocabulary)];
  return [
    {
      name: 'take-rows',
      inputs,
      expected: (a, b) => lazily(count * WIDTH, (i) => a[b[Math.floor(i / WIDTH)] * WIDTH + (i % WIDTH)]),
      opyard: (rt, a, b) => rt.call('Take', [a, b]),
      tfjs: (tf, a, b) => tf.gather(a, b),
      numpy: 'np.take(a, b, axis=0)',
      torch: 'a.index_select(0, b)',
    },
    {
      name: 'scatter-add-rows',
      inputs: [...inputs, input([count, WIDTH])],
      expected: addRows,
      tolerance: 0.02,
      opyard: (rt, a, b, c) => rt.call('Scatter', [a, b, c], { combine: 'add' }),
      js: addRows,
      torch: 'a.index_add(0, b, c)',
    },
  ];
}

/** Writes one row of each head into a cache of keys, in place. */
function cacheRow(length) {
  const [heads, depth, place] = [32, 128, 40];
  const at = input([1], { dtype: 'int32', data: () => Int32Array.of(place) });
  return {
    name: `scatter-row-of-${length}`,
    inputs: [input([heads, length, depth]), at, input([heads, 1, depth])],
    expected: (cache, _, row) =>
      lazily(cache.length, (i) => {
        const line = Math.floor(i / depth);
        return line % length === place ? row[Math.floor(line / length) * depth + (i % depth)] : cache[i];
      }),
    opyard: {
      before: (rt, ...tensors) => [...tensors, rt.create('Scatter', { axis: 1 })],
      run: (_, cache, indices, row, scatter) => void scatter.calc([cache, indices, row], [cache]),
      after: (_, __, cache) => cache,
    },
  };
}

export default {
  title: 'Sorting and indexing',
  jobs({ scale }) {
    const { sorted, elements, vocabulary } = SIZES[scale];
    return [
      sort('sort', [sorted]),
      sort('sort-rows-32', [elements / 32, 32]),
      sort('sort-rows-1024', [elements / 1024, 1024]),
      argSort(elements / 4),
      ...embedding(elements / WIDTH, vocabulary),
      cacheRow(64),
      { ...cacheRow(scale === 'smoke' ? 128 : 4096), versus: 'scatter-row-of-64', target: { slowdown: 1.5 } },
    ];
  },
};
