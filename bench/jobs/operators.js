// The plug-ins of examples/plugins, each beside PyTorch's way to do the same, with a plain loop to check by.
import attention from '../../examples/plugins/attention.js';
import distances from '../../examples/plugins/distance-transform.js';
import gelu from '../../examples/plugins/gelu.js';
import histogram from '../../examples/plugins/histogram-2d.js';
import kMeans from '../../examples/plugins/k-means.js';
import layerNorm from '../../examples/plugins/layer-norm.js';
import nBody from '../../examples/plugins/n-body.js';
import quantized from '../../examples/plugins/quantized.js';
import product from '../../examples/plugins/tiled-product.js';
import topK from '../../examples/plugins/top-k.js';
import { lazily } from '../harness/check.js';
import { dataOf, input, sizeOf } from '../harness/inputs.js';
import { median } from '../harness/timing.js';
import { alone, matMul } from './arrays.js';

const loaded = new WeakSet();

/** Loads every plug-in into a runtime, which several jobs share. */
function load(rt) {
  if (loaded.has(rt)) return;
  loaded.add(rt);
  for (const plugin of [attention, distances, gelu, histogram, kMeans, layerNorm, nBody, quantized, product, topK])
    rt.use(plugin);
}

function calling(name, config) {
  return {
    before(rt, ...inputs) {
      load(rt);
      return inputs;
    },
    run: (rt, ...inputs) => rt.call(name, inputs, config),
  };
}

const onBoth = (torch) => ({ torch, torchCpu: torch });

function sumOf(count, term) {
  let total = 0;
  for (let i = 0; i < count; i++) total += term(i);
  return total;
}

/** A result of `rows` by `width`, from a function that gives a row's element at each column. No row is set up twice. */
function byRow(rows, width, rowAt) {
  const known = new Map();
  return lazily(rows * width, (i) => {
    const row = Math.floor(i / width);
    if (!known.has(row)) known.set(row, rowAt(row));
    return known.get(row)(i % width);
  });
}

/** An input whose values are made from the usual random ones, of another `seed` than its neighbours'. */
function derived(shape, seed, change) {
  return input(shape, { data: () => dataOf(input(shape), seed).map(change) });
}

/** Causal attention. Only the scores that a query sees count as work. */
export function causalAttention(heads, n, d) {
  return {
    inputs: [0, 1, 2].map(() => input([heads, n, d])),
    flops: 2 * heads * n * (n + 1) * d,
    tolerance: 1e-5,
    expected: (q, k, v) =>
      byRow(heads * n, d, (row) => {
        const first = row - (row % n);
        const score = (j) => sumOf(d, (c) => q[row * d + c] * k[(first + j) * d + c]) / Math.sqrt(d);
        const weights = Float64Array.from({ length: row - first + 1 }, (_, j) => Math.exp(score(j)));
        const total = sumOf(weights.length, (j) => weights[j]);
        return (c) => sumOf(weights.length, (j) => weights[j] * v[(first + j) * d + c]) / total;
      }),
    opyard: calling('CausalAttention'),
    ...onBoth('torch.nn.functional.scaled_dot_product_attention(a[None], b[None], c[None], is_causal=True)'),
  };
}

function standardised(x, row, n) {
  const mean = sumOf(n, (c) => x[row * n + c]) / n;
  const scale = 1 / Math.sqrt(sumOf(n, (c) => (x[row * n + c] - mean) ** 2) / n + 1e-5);
  return { scale, unit: (c) => (x[row * n + c] - mean) * scale };
}

/** LayerNorm of each row. */
export function normalise(rows, n) {
  return {
    inputs: [input([rows, n]), input([n]), input([n])],
    bytes: 8 * (rows + 1) * n,
    tolerance: 1e-4,
    expected: (x, gamma, beta) =>
      byRow(rows, n, (row) => {
        const { unit } = standardised(x, row, n);
        return (c) => unit(c) * gamma[c] + beta[c];
      }),
    opyard: calling('LayerNorm'),
    ...onBoth('torch.nn.functional.layer_norm(a, b.shape, b, c)'),
  };
}

/** LayerNorm's three gradients, of which dx is checked. PyTorch has the forward pass's means and scales at hand. */
export function normaliseGradient(rows, n) {
  return {
    inputs: [input([rows, n]), input([rows, n]), input([n])],
    bytes: 12 * rows * n,
    tolerance: 1e-4,
    expected: (dy, x, gamma) =>
      byRow(rows, n, (row) => {
        const { scale, unit } = standardised(x, row, n);
        const g = (c) => dy[row * n + c] * gamma[c];
        const [level, slope] = [sumOf(n, g) / n, sumOf(n, (c) => g(c) * unit(c)) / n];
        return (c) => scale * (g(c) - level - unit(c) * slope);
      }),
    opyard: calling('LayerNormGrad'),
    ...onBoth({
      before: '(a, (x := [t.requires_grad_() for t in (b, c, c * 0)]), torch.layer_norm(b, c.shape, *x[1:]))',
      run: 'torch.autograd.grad(c, b, a, retain_graph=True)[0]',
    }),
  };
}

/** A softmax of each row, as an author would write it. */
export function softmax(rows, n) {
  const code = '(x) => { const e = exp(x - x.max()); return e / e.sum(); }';
  return {
    inputs: [input([rows, n])],
    bytes: 8 * rows * n,
    tolerance: 1e-4 / n,
    expected: (x) =>
      byRow(rows, n, (row) => {
        const total = sumOf(n, (c) => Math.exp(x[row * n + c]));
        return (c) => Math.exp(x[row * n + c]) / total;
      }),
    opyard: (rt, x) => rt.call('Vectorize', [x], { signature: '(n)->(n)', code }),
  };
}

/** Rows of random values, or of what `valueAt` gives for each column and the random value there. */
export function rowsOf(rows, n, valueAt) {
  return valueAt ? derived([rows, n], 0, (random, i) => valueAt(i % n, random)) : input([rows, n]);
}

function ranked(x, width, place) {
  const [rows, n] = x.shape;
  return (values) =>
    byRow(rows, width, (row) => {
      const sorted = values.slice(row * n, (row + 1) * n).sort();
      return (c) => sorted.at(place(c));
    });
}

/** The k greatest of each row. */
export function greatest(x, k) {
  return {
    inputs: [x],
    bytes: 4 * sizeOf(x.shape) + 8 * x.shape[0] * k,
    expected: ranked(x, k, (c) => -1 - c),
    opyard: calling('TopK', { k }),
    ...onBoth(`a.topk(${k}).values`),
  };
}

/** The built-in Sort of each row. */
export function sort(x) {
  return {
    inputs: [x],
    bytes: 4 * sizeOf(x.shape),
    expected: ranked(x, x.shape[1], (c) => c),
    opyard: (rt, a) => rt.call('Sort', [a]),
  };
}

/** 4-bit weights times a vector. Copies of the matrix take turns, so that none is still in a cache. */
export function quantizedProduct(rows, n, copies) {
  let turn = 0;
  return {
    inputs: [
      input([rows, n / 8], { dtype: 'uint32' }),
      // Values that float16 holds exactly.
      derived([rows, n / 32], 1, (random) => Math.round(random * 1024) / 8192),
      input([n]),
    ],
    size: `${rows}x${n}`,
    bytes: rows * (n / 2 + n / 16),
    tolerance: 1e-3,
    expected: (words, scales, x) =>
      lazily(rows, (row) =>
        sumOf(n, (c) => {
          const at = row * n + c;
          return (((words[at >> 3] >>> (4 * (at & 7))) & 15) - 8) * scales[at >> 5] * x[c];
        }),
      ),
    opyard: {
      before(rt, words, scales, x) {
        load(rt);
        return [x, ...Array.from({ length: copies }, () => [words.copy(), scales.cast('float16')]).flat()];
      },
      run(rt, x, ...matrices) {
        turn = (turn + 1) % copies;
        return rt.call('QuantizedMatVec', [matrices[2 * turn], matrices[2 * turn + 1], x]);
      },
    },
    // Eager PyTorch has no such kernel, so it gets the weights in float32: seven times the bytes.
    ...onBoth({
      before: `(((torch.stack([(w := a.view(torch.uint8)) & 15, w >> 4], -1).view(*b.shape, 32) - 8.0) * b[..., None]).flatten(1), c)`,
      run: 'a @ b',
    }),
  };
}

/** A weighted 256 by 256 histogram of normally distributed points. */
export function weightedHistogram(n) {
  const normal = (seed) =>
    derived(
      [n],
      seed,
      (random, i, all) => Math.sqrt(-2 * Math.log((1 - random) / 2)) * Math.cos(Math.PI * all.at(i - 1)),
    );
  const bin = (value) => Math.min(255, Math.floor(Math.fround(value + 4) * 32));
  const torchBin = (name) => `((${name} + 4) * 32).int().clamp_(max=255)`;
  const torchCell = `torch.where((a.abs() <= 4) & (b.abs() <= 4), ${torchBin('a')} * 256 + ${torchBin('b')}, 65536)`;
  return {
    inputs: [normal(0), normal(1), derived([n], 2, Math.abs)],
    bytes: 12 * n,
    tolerance: 0.02,
    expected(x, y, weight) {
      const grid = new Float64Array(256 * 256);
      for (let i = 0; i < n; i++)
        if (Math.abs(x[i]) <= 4 && Math.abs(y[i]) <= 4) grid[bin(x[i]) * 256 + bin(y[i])] += weight[i];
      return grid;
    },
    opyard: calling('Histogram2d'),
    ...onBoth(`c.new_zeros(65537).index_add_(0, ${torchCell}, c)[:-1]`),
  };
}

/** A step of k-means, whose sums are checked. Each point lies close to one centroid, so no rounding changes its label. */
export function kMeansStep(n, d, k) {
  const centroids = input([k, d]);
  const labelOf = (point) => (Math.imul(point, Math.imul(point, 0x9e3779b1) >>> 9) >>> 11) % k;
  const placeOf = (i) => labelOf(Math.floor(i / d)) * d + (i % d);
  function data() {
    const centres = dataOf(centroids, 1);
    return dataOf(input([n, d]), 0).map((random, i) => centres[placeOf(i)] + random / 4);
  }
  const labels = '(l := torch.addmm(b.square().sum(1), a, b.T, alpha=-2).argmin(1))';
  return {
    inputs: [input([n, d], { data }), centroids],
    size: `${n}x${d}, ${k} centroids`,
    flops: 2 * n * d * k,
    tolerance: 0.1,
    expected(points) {
      const sums = new Float64Array(k * d);
      for (let i = 0; i < points.length; i++) sums[placeOf(i)] += points[i];
      return sums;
    },
    opyard: { ...calling('KMeansStep'), after: (_, [, sums]) => sums },
    ...onBoth(`(torch.zeros_like(b).index_add_(0, ${labels}, a), l.bincount(minlength=len(b)))[0]`),
  };
}

/** Gravity between all pairs, at the customary 20 flops a pair. */
export function gravity(n) {
  const pull = '(d[0] * d[0]).addcmul_(d[1], d[1]).addcmul_(d[2], d[2]).add_(0.01).pow_(-1.5).mul_(b)';
  return {
    inputs: [input([n, 3]), derived([n], 1, Math.abs)],
    flops: 20 * n * n,
    tolerance: 2e-5 * n,
    expected: (p, masses) =>
      lazily(3 * n, (i) => {
        const [axis, body] = [i % 3, i - (i % 3)];
        return sumOf(n, (j) => {
          const [dx, dy, dz] = [p[3 * j] - p[body], p[3 * j + 1] - p[body + 1], p[3 * j + 2] - p[body + 2]];
          const squared = dx * dx + dy * dy + dz * dz + 0.01;
          return (masses[j] * (p[3 * j + axis] - p[i])) / (squared * Math.sqrt(squared));
        });
      }),
    opyard: calling('NBody'),
    ...onBoth({
      before: '(a, b, a.T.contiguous())',
      run: `torch.cat([(d := c[:, None] - part.T[..., None]).mul_(${pull}).sum(2).T for part in a.split(2048)])`,
    }),
  };
}

/** The exact GELU, of values up to 4, which take every branch of an erf. */
export function exactGelu(rows, n) {
  // The normal distribution by its Taylor series, whose terms all have one sign.
  function probability(x) {
    let total = 0;
    for (let k = 3, term = x; k < 200; k += 2) [total, term] = [total + term, (term * x * x) / k];
    return 0.5 + (total * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
  }
  return {
    inputs: [derived([rows, n], 0, (random) => 4 * random)],
    bytes: 8 * rows * n,
    tolerance: 2e-6,
    expected: (x) => lazily(x.length, (i) => x[i] * probability(x[i])),
    opyard: calling('Gelu'),
    ...onBoth('torch.nn.functional.gelu(a)'),
  };
}

/** A product of square matrices. */
export function tiledProduct(side) {
  return { ...alone(matMul(side, side, side)), opyard: calling('TiledProduct') };
}

/** The distance to the nearest zero, in a square image with that share of zeros. */
export function distanceTransform(side, share) {
  const data = () => Uint8Array.from(dataOf(input([side, side]), 0), (random) => Math.abs(random) >= share);
  /** Searches ever wider rings, until they are further away than the best so far. */
  function nearest(mask, y, x) {
    let best = Infinity;
    for (let r = 0; r < Math.min(best, side); r++) {
      for (let i = Math.max(0, y - r); i <= Math.min(side - 1, y + r); i++) {
        for (let j = x - r; j <= x + r; j += Math.abs(i - y) === r ? 1 : 2 * r)
          if (j >= 0 && j < side && !mask[i * side + j]) best = Math.min(best, Math.hypot(i - y, j - x));
      }
    }
    return best;
  }
  return {
    inputs: [input([side, side], { dtype: 'bool', data })],
    bytes: 5 * side * side,
    tolerance: 1e-4,
    expected: (mask) => lazily(mask.length, (i) => nearest(mask, Math.floor(i / side), i % side)),
    opyard: calling('DistanceTransform'),
    scipy: 'ndimage.distance_transform_edt(a)',
  };
}

/** The time of attention's first call with a new head size, which compiles anew: the median of seven. */
export async function attentionCompileTime(rt) {
  load(rt);
  const times = [];
  for (const d of [32, 40, 48, 56, 72, 80, 96]) {
    await rt.scope(async (scope) => {
      const x = scope.zeros([1, 1, d], { device: rt.devices[0].type });
      const start = performance.now();
      await scope.call('CausalAttention', [x, x, x])[0].read();
      times.push(performance.now() - start);
    });
  }
  return median(times);
}
