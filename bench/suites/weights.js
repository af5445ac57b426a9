import { lazily } from '../harness/check.js';
import { input } from '../harness/inputs.js';
import { matMul } from '../jobs/arrays.js';

const BLOCK = 32;
const hash = (i) => Math.imul(i ^ (i >>> 11), 0x9e3779b1) >>> 8;

/** Weights that float16 holds exactly. As in a trained model, about one in 1,000 is subnormal there. */
const halves = (count) => () => new Float32Array(count).map((_, i) => ((hash(i) % 2047) - 1023) / 2 ** 15);
/** Weights that bfloat16 holds exactly. */
const coarse = (count) => () => new Float32Array(count).map((_, i) => ((hash(i) % 255) - 127) / 2 ** 12);

/** `rows` rows times square weights, whose entry for a column of the result and a depth is `weightOf`'s. */
function thin(rows, side, weights, weightOf, opyard) {
  const entry = (x, data) => (i) => {
    let total = 0;
    for (let j = 0; j < side; j++) total += x[i - (i % side) + j] * weightOf(data, i % side, j);
    return total;
  };
  return {
    inputs: [input([rows, side]), ...weights],
    size: `${rows}x${side}x${side}`,
    expected: (x, ...data) => lazily(rows * side, entry(x, data)),
    tolerance: 2e-6 * Math.sqrt(side),
    opyard,
  };
}

const floats = (dtype, transposeB) => (rows, side) =>
  thin(
    rows,
    side,
    [input([side, side], { data: (dtype === 'bfloat16' ? coarse : halves)(side * side) })],
    ([w], n, k) => w[transposeB ? n * side + k : k * side + n],
    {
      before: (_, x, w) => [x, w.cast(dtype)],
      run: (rt, x, w) => rt.call('MatMul', [x, w], { transposeB }),
    },
  );

function fourBit(rows, side) {
  const weights = [
    input([side, side / 2], { dtype: 'uint8' }),
    input([side, side / BLOCK], { data: halves((side * side) / BLOCK) }),
  ];
  const weightOf = ([codes, scales], n, k) =>
    (((codes[(n * side + k) >> 1] >> (4 * (k % 2))) & 15) - 8) * scales[Math.floor((n * side + k) / BLOCK)];
  return thin(rows, side, weights, weightOf, (rt, ...inputs) => rt.call('QuantizedMatMul', inputs));
}

/** Each kind of weights, and for the smaller ones another kind, and the share of its time that they may take. */
const KINDS = [
  ['float32-nk', floats('float32', true)],
  ['float32-kn', floats('float32', false)],
  ['float16-nk', floats('float16', true), 'float32-nk', 0.77],
  ['float16-kn', floats('float16', false), 'float32-kn', 0.77],
  ['bfloat16-nk', floats('bfloat16', true), 'float32-nk', 0.77],
  ['4-bit', fourBit, 'float32-nk', 0.4],
];

export default {
  title: 'A few rows times weights',
  jobs({ scale }) {
    const [small, large] = scale === 'smoke' ? [64, 96] : [2048, 8192];
    const { inputs, size, expected, tolerance, opyard } = matMul(2, 2, 2);
    const tiny = { inputs, size, tolerance, repeat: scale === 'smoke' ? 2 : 1000 };
    return [
      ...KINDS.flatMap(([kind, job, rival, slowdown]) => [
        { name: `${kind}-cached`, ...job(1, small), versus: rival && `${rival}-cached` },
        {
          name: `${kind}-1`,
          ...job(1, large),
          ...(rival && { versus: `${rival}-1`, target: { slowdown } }),
        },
        ...[2, 4, 8].map((rows) => ({
          name: `${kind}-${rows}`,
          ...job(rows, large),
          versus: `${kind}-1`,
          target: { slowdown: 2 },
        })),
      ]),
      {
        name: 'add-2x2',
        ...tiny,
        expected: (a, b) => a.map((x, i) => x + b[i]),
        opyard: (rt, a, b) => rt.call('Add', [a, b]),
      },
      { name: 'matmul-2x2', ...tiny, expected, opyard, versus: 'add-2x2', target: { slowdown: 1.2 } },
    ];
  },
};
