// The plug-ins of examples/plugins that use tiles, each against a plain loop and under checkFunction.
import test from 'ava';
import { sizeOf } from 'opyard';
import { checkFunction } from 'opyard/testing';
import attention from '../../../examples/plugins/attention.js';
import distances from '../../../examples/plugins/distance-transform.js';
import gelu from '../../../examples/plugins/gelu.js';
import histogram from '../../../examples/plugins/histogram-2d.js';
import kMeans from '../../../examples/plugins/k-means.js';
import layerNorm from '../../../examples/plugins/layer-norm.js';
import nBody from '../../../examples/plugins/n-body.js';
import quantized from '../../../examples/plugins/quantized.js';
import product from '../../../examples/plugins/tiled-product.js';
import topK from '../../../examples/plugins/top-k.js';
import { indicesOf } from '../properties/views.js';
import { agree } from '../support/agree.js';
import * as plain from '../support/plain-loops.js';
import { seeded } from '../support/random.js';
import { withoutReference } from '../support/reports.js';
import { DEVICES, rt } from '../support/runtime.js';
import { range } from './table.js';

const PLUGINS = [attention, distances, gelu, histogram, kMeans, nBody, quantized, product, topK];
for (const plugin of [...PLUGINS, layerNorm]) rt.use(plugin);

for (const { name } of PLUGINS.flatMap((plugin) => plugin.functions)) {
  test.serial(`${name} passes checkFunction`, async (t) => {
    t.like(withoutReference(await checkFunction(rt, name, { effort: 'quick' })), { ok: true, failures: [], notes: [] });
  });
}

const sumOf = (count, term) => range(count, term).reduce((a, b) => a + b, 0);
const table = (rows, columns, valueAt) => range(rows * columns, (i) => valueAt(Math.floor(i / columns), i % columns));

/** By Function: its inputs, from `draw(shape, next, dtype)`, its config, and each output's flat values. */
const CALLS = {
  CausalAttention(draw) {
    const [n, d] = [131, 12];
    const inputs = range(3, () => draw([2, n, d]));
    const [q, k, v] = inputs.map(({ data }) => data);
    const y = range(2 * n, (row) => {
      const first = row - (row % n);
      const score = (j) => sumOf(d, (c) => q[row * d + c] * k[(first + j) * d + c]) / Math.sqrt(d);
      const weights = range(row - first + 1, (j) => Math.exp(score(j)));
      const total = sumOf(weights.length, (j) => weights[j]);
      return range(d, (c) => sumOf(weights.length, (j) => weights[j] * v[(first + j) * d + c]) / total);
    });
    return { inputs, expected: [y.flat()] };
  },

  LayerNormGrad(draw) {
    const [rows, n] = [5, 37];
    const inputs = [draw([rows, n]), draw([rows, n]), draw([n])];
    const [dy, x, gamma] = inputs.map(({ data }) => Float64Array.from(data));
    function unit(values, row, c) {
      const mean = sumOf(n, (j) => values[row * n + j]) / n;
      return (values[row * n + c] - mean) / Math.sqrt(sumOf(n, (j) => (values[row * n + j] - mean) ** 2) / n + 1e-5);
    }
    const loss = (values, row) => sumOf(n, (c) => dy[row * n + c] * gamma[c] * unit(values, row, c));
    const moved = (row, c, step) => loss(x.with(row * n + c, x[row * n + c] + step), row);
    const dx = table(rows, n, (row, c) => (moved(row, c, 1e-5) - moved(row, c, -1e-5)) / 2e-5);
    const columns = (term) => range(n, (c) => sumOf(rows, (row) => dy[row * n + c] * term(row, c)));
    return { inputs, expected: [dx, columns((row, c) => unit(x, row, c)), columns(() => 1)] };
  },

  TopK(draw, random) {
    const x = draw([3, 2001], () => random.int(0, 500));
    const rows = range(3, (row) => x.data.slice(row * 2001, (row + 1) * 2001));
    const best = rows.map((row) =>
      range(2001)
        .sort((i, j) => row[j] - row[i])
        .slice(0, 50),
    );
    const values = best.flatMap((places, row) => places.map((i) => rows[row][i]));
    return { inputs: [x], config: { k: 50 }, expected: [values, best.flat()] };
  },

  QuantizedMatVec(draw, random) {
    const [rows, n] = [19, 160];
    const words = draw([rows, n / 8], () => random.int(0, 2 ** 32 - 1), 'uint32');
    const [scales, x] = [draw([rows, n / 32], () => random.int(-64, 64) / 256, 'float16'), draw([n])];
    const weight = (i) => ((Math.floor(words.data[i >> 3] / 16 ** (i % 8)) % 16) - 8) * scales.data[i >> 5];
    return {
      inputs: [words, scales, x],
      expected: [range(rows, (row) => sumOf(n, (c) => weight(row * n + c) * x.data[c]))],
    };
  },

  Histogram2d(draw, random) {
    const [x, y, weight] = [...range(2, () => draw([5000], () => random.int(-40, 40) / 8)), draw([5000])];
    const grid = range(16 * 16, () => 0);
    const bin = (value) => Math.min(15, Math.floor((value + 4) * 2));
    weight.data.forEach((value, i) => {
      if (Math.abs(x.data[i]) <= 4 && Math.abs(y.data[i]) <= 4) grid[16 * bin(x.data[i]) + bin(y.data[i])] += value;
    });
    return { inputs: [x, y, weight], config: { bins: 16 }, expected: [grid] };
  },

  KMeansStep(draw, random) {
    // Whole numbers, so that distances are exact and some are equal.
    const [n, d, k] = [301, 5, 70];
    const [points, centroids] = [n, k].map((rows) => draw([rows, d], () => random.int(-3, 3)));
    const labels = range(n, (i) => {
      const squares = range(k, (j) => sumOf(d, (c) => (points.data[i * d + c] - centroids.data[j * d + c]) ** 2));
      return squares.indexOf(Math.min(...squares));
    });
    const sums = table(k, d, (j, c) => sumOf(n, (i) => (labels[i] === j ? points.data[i * d + c] : 0)));
    const counts = range(k, (j) => labels.filter((label) => label === j).length);
    return { inputs: [points, centroids], expected: [labels, sums, counts] };
  },

  NBody(draw, random) {
    const n = 150;
    const [positions, masses] = [draw([n, 3]), draw([n], () => random() / n)];
    const way = (i, j) => range(3, (axis) => positions.data[3 * j + axis] - positions.data[3 * i + axis]);
    const pull = (i, j, axis) => (masses.data[j] * way(i, j)[axis]) / Math.hypot(...way(i, j), 0.1) ** 3;
    return { inputs: [positions, masses], expected: [table(n, 3, (i, axis) => sumOf(n, (j) => pull(i, j, axis)))] };
  },

  Gelu(draw, random) {
    const x = draw([101], () => 10 * random() - 5);
    // The normal density's integral, by the midpoint rule.
    const area = (to) => (sumOf(2000, (i) => Math.exp(-((((i + 0.5) * to) / 2000) ** 2) / 2)) * to) / 2000;
    return { inputs: [x], expected: [x.data.map((value) => value * (0.5 + area(value) / Math.sqrt(2 * Math.PI)))] };
  },

  TiledProduct(draw) {
    const [a, b] = [draw([131, 35]), draw([35, 150])];
    return { inputs: [a, b], expected: [plain.product(a.data, b.data, [1, 131, 35, 150])] };
  },

  DistanceTransform(draw, random) {
    const mask = draw([4, 23, 31], () => Number(random() > 0.01), 'uint8');
    const places = indicesOf(mask.shape);
    const zeros = places.filter((_, i) => mask.data[i] === 0);
    const nearest = (place) => Math.min(...zeros.map((zero) => Math.hypot(...zero.map((i, axis) => i - place[axis]))));
    return { inputs: [mask], expected: [places.map(nearest)] };
  },
};

for (const device of DEVICES) {
  for (const [name, callOf] of Object.entries(CALLS)) {
    test.serial(`${name} agrees with a plain loop on ${device}`, (t) =>
      rt.scope(async (scope) => {
        const random = seeded(1);
        const draw = (shape, next = () => Math.fround(2 * random() - 1), dtype = 'float32') => ({
          data: range(sizeOf(shape), next),
          shape,
          dtype,
        });
        const { inputs, config, expected } = callOf(draw, random);
        const tensors = inputs.map(({ data, ...options }) => scope.tensor(data, { ...options, device }));
        for (const [k, y] of scope.call(name, tensors, config).entries())
          agree(t, await y.read(), expected[k], `output ${k}`, 2e-5);
      }),
    );
  }
}
