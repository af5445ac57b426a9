import { input } from '../harness/inputs.js';
import { addConstant, alone, matMul } from '../jobs/arrays.js';
import * as job from '../jobs/operators.js';

const SIZES = {
  gpu: {
    attention: [128, 2048, 64],
    matrix: [16_384, 4096],
    logits: [256, 50_257],
    weights: [14_336, 4096, 8],
    points: 2 ** 24,
    clusters: [2 ** 20, 64, 256],
    bodies: 32_768,
    product: 4096,
    image: [4096, 1e-4],
    longRow: 2 ** 24,
  },
  cpu: {
    attention: [8, 2048, 64],
    matrix: [4096, 4096],
    logits: [64, 50_257],
    weights: [4096, 4096, 8],
    points: 2 ** 22,
    clusters: [2 ** 16, 64, 256],
    bodies: 4096,
    product: 1024,
    image: [2048, 1e-4],
    longRow: 2 ** 24,
  },
  smoke: {
    attention: [2, 70, 16],
    matrix: [20, 256],
    logits: [3, 1000],
    weights: [20, 256, 2],
    points: 10_000,
    clusters: [300, 64, 10],
    bodies: 200,
    product: 70,
    image: [64, 1e-2],
    longRow: 5120,
  },
};

/** What a selection that keeps a threshold, or splits a row into stripes, does worst on. */
const BAD_ROWS = {
  rising: (column) => column,
  equal: () => 1,
  striped: (column, random) => random - (column % 256),
};

const within = (versus, slowdown) => ({ versus, target: { slowdown } });

/** The operators, with what each should reach on an H100 and on any CPU. */
function operators(device, { attention, matrix, logits, weights, points, clusters, bodies, product, image }) {
  const goal = (ms, onCpu) => (device === 'gpu' ? { versus: onCpu?.versus, target: { ms } } : onCpu);
  const [nearMatMul, nearPyTorch] = [within('matmul', 1.66), { target: { ofNative: 2 } }];
  const pastSciPy = device === 'cpu' ? { target: { speedup: 1 } } : {};
  return [
    { name: 'add', ...alone(addConstant(input(matrix))) },
    { name: 'matmul', ...alone(matMul(product, product, product)) },
    { name: 'tiled-product', ...job.tiledProduct(product), ...within('matmul', 1.3) },
    { name: 'attention', ...job.causalAttention(...attention), ...goal(2.8, nearMatMul) },
    { name: 'layer-norm', ...job.normalise(...matrix), ...goal(0.21, within('add', 1.5)) },
    { name: 'layer-norm-gradient', ...job.normaliseGradient(...matrix), ...goal(0.5) },
    { name: 'top-50', ...job.greatest(job.rowsOf(...logits), 50), ...goal(0.15, nearPyTorch) },
    { name: '4-bit-matrix-vector', ...job.quantizedProduct(...weights), ...goal(0.035) },
    { name: 'histogram-2d', ...job.weightedHistogram(points), ...goal(0.75) },
    { name: 'k-means', ...job.kMeansStep(...clusters), ...goal(1.6, nearMatMul) },
    { name: 'n-body', ...job.gravity(bodies), ...goal(1) },
    { name: 'gelu', ...job.exactGelu(...matrix), ...goal(0.21, nearPyTorch) },
    { name: 'distance-few-zeros', ...job.distanceTransform(...image), ...pastSciPy },
    { name: 'distance-half-zeros', ...job.distanceTransform(image[0], 0.5), ...pastSciPy },
  ];
}

/** One piece of code on rows of very different lengths, each compared per byte with the job `versus`. */
function cliffs(versus, jobOf, { matrix: [rows, n], longRow }) {
  const shapes = {
    'rows-of-3': [Math.floor((rows * n) / 3), 3],
    'rows-of-100': [Math.floor((rows * n) / 100), 100],
    'one-long-row': [1, longRow],
  };
  return Object.entries(shapes).map(([name, shape]) => ({
    name: `${versus}-${name}`,
    ...alone(jobOf(...shape)),
    ...within(versus, 2.5),
  }));
}

export default {
  title: 'Operators written once, in Vectorize, Tiles and Accumulate',
  jobs({ device, scale }) {
    const sizes = SIZES[scale];
    const topTwo = (rows, n) => job.greatest(job.rowsOf(rows, n), 2);
    return [
      ...operators(device, sizes),
      ...cliffs('layer-norm', job.normalise, sizes),
      { name: 'softmax', ...job.softmax(...sizes.matrix) },
      ...cliffs('softmax', job.softmax, sizes),
      { name: 'top-2', ...alone(topTwo(...sizes.matrix)) },
      ...cliffs('top-2', topTwo, sizes),
      { name: 'sort', ...job.sort(job.rowsOf(...sizes.logits)) },
      ...Object.entries(BAD_ROWS).map(([name, valueAt]) => ({
        name: `top-50-${name}`,
        ...alone(job.greatest(job.rowsOf(...sizes.logits, valueAt), 50)),
        ...within('sort', 1),
      })),
      {
        name: 'compile-attention',
        measure: job.attentionCompileTime,
        unit: 'ms',
        target: device === 'cpu' ? { atMost: 50 } : undefined,
      },
    ];
  },
};
