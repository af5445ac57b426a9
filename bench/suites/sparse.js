import { lazily } from '../harness/check.js';
import { input } from '../harness/inputs.js';

const PER_ROW = 32;
const WIDTH = 64;

/** Each row's columns, spread over the whole axis. */
const scattered = (n) => Int32Array.from({ length: n * PER_ROW }, (_, p) => (Math.imul(p, 0x9e3779b1) >>> 8) % n);

/** The plain loop, which gives the expected values and is the JavaScript contender. */
function multiply(n, width, transposed, values, indices, dense) {
  const y = new Float32Array(n * width);
  for (let p = 0; p < indices.length; p++) {
    const row = Math.floor(p / PER_ROW);
    const to = width * (transposed ? indices[p] : row);
    const from = width * (transposed ? row : indices[p]);
    for (let j = 0; j < width; j++) y[to + j] += values[p] * dense[from + j];
  }
  return y;
}

export default {
  title: `Sparse products, with ${PER_ROW} entries a row`,
  jobs({ scale }) {
    const n = { cpu: 2 ** 15, gpu: 2 ** 17, smoke: 100 }[scale];
    const entries = [input([n * PER_ROW]), input([n * PER_ROW], { dtype: 'int32', data: () => scattered(n) })];

    /** Runs `call` with the first two inputs made into a matrix beforehand. */
    const withMatrix = (call) => ({
      async before(rt, values, indices, ...others) {
        const indptr = Int32Array.from({ length: n + 1 }, (_, row) => row * PER_ROW);
        const data = { indices: await indices.read(), values: await values.read(), device: values.device };
        return [rt.sparse({ format: 'csr', shape: [n, n], indptr, ...data }), ...others];
      },
      run: call,
    });
    const product = (name, width, transposeA) => {
      const loop = (...arrays) => multiply(n, width, transposeA, ...arrays);
      return {
        name,
        size: `${n}x${n} by ${width}`,
        inputs: [...entries, input([n, width])],
        flops: 2 * n * PER_ROW * width,
        expected: loop,
        tolerance: 1e-4,
        opyard: withMatrix((rt, a, b) => rt.call('MatMul', [a, b], { transposeA })),
        js: loop,
      };
    };
    const dot = (indices, a, b, p) => {
      const [row, column] = [WIDTH * Math.floor(p / PER_ROW), WIDTH * indices[p]];
      let sum = 0;
      for (let k = 0; k < WIDTH; k++) sum += a[row + k] * b[column + k];
      return sum;
    };
    return [
      product('sparse-vector', 1, false),
      product('sparse-dense', WIDTH, false),
      product('sparse-transposed', WIDTH, true),
      {
        name: 'sampled',
        size: `${n}x${n} from ${WIDTH}`,
        inputs: [...entries, input([n, WIDTH]), input([n, WIDTH])],
        flops: 2 * n * PER_ROW * WIDTH,
        expected: (values, ...arrays) => lazily(values.length, (p) => dot(...arrays, p)),
        tolerance: 1e-4,
        opyard: withMatrix((rt, pattern, a, b) => rt.call('SampledMatMul', [a, b, pattern], { transposeB: true })),
        js: (values, indices, a, b) => values.map((_, p) => dot(indices, a, b, p)),
      },
    ];
  },
};
