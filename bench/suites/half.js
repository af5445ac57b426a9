import { matMul } from '../jobs/arrays.js';
import { sizeOf } from '../harness/inputs.js';
import { convolutions } from '../jobs/convolution.js';
import { causalAttention } from '../jobs/operators.js';

/** Eighths, which float16 holds exactly. */
const eighths = (count, seed) => () =>
  new Float32Array(count).map((_, i) => (((Math.imul(i + seed, 0x9e3779b1) >>> 16) % 17) - 8) / 8);

/** A job in float16, with and without the matrix units. */
function bothWays(prefix, { inputs, size, flops, expected }, call, tolerance, target) {
  const job = {
    inputs: inputs.map((spec, i) => ({ ...spec, data: eighths(sizeOf(spec.shape), 7919 * i) })),
    size,
    flops,
    expected,
    tolerance,
    opyard: {
      before: (_, ...tensors) => tensors.map((each) => each.cast('float16')),
      run: (rt, ...tensors) => rt.call(call[0], tensors, call[1]),
    },
  };
  return [
    { name: `${prefix}tiled`, ...job },
    { name: `${prefix}subgroup-matrices`, ...job, gpu: { subgroupMatrices: true }, target },
  ];
}

export default {
  title: 'MatMul, Conv and Attention in float16',
  jobs({ device, scale }) {
    if (device !== 'gpu') return [];
    const [side, images, heads] =
      scale === 'smoke'
        ? [64, { batch: 1, channels: 16, side: 8 }, [2, 32, 16]]
        : [4096, { batch: 32, channels: 64, side: 56 }, [128, 2048, 64]];
    return [
      // Rounding a sum below 4,096 to float16 moves it by at most 1.
      ...bothWays('', matMul(side, side, side), ['MatMul'], 1, { ms: 1 }),
      ...bothWays('conv3x3-', convolutions({ ...images, taps: 3 }).forward, ['Conv', { paddings: [1, 1] }], 0.125),
      ...bothWays('attention-', causalAttention(...heads), ['Attention', { causal: true }], 2e-3),
    ];
  },
};
