import { matMul } from '../jobs/arrays.js';

/** Eighths, which float16 holds exactly. */
const eighths = (count, seed) => () =>
  new Float32Array(count).map((_, i) => (((Math.imul(i + seed, 0x9e3779b1) >>> 16) % 17) - 8) / 8);

export default {
  title: 'MatMul in float16',
  jobs({ device, scale }) {
    if (device !== 'gpu') return [];
    const side = scale === 'smoke' ? 64 : 4096;
    const { inputs, size, flops, expected } = matMul(side, side, side);
    const job = {
      inputs: inputs.map((spec, i) => ({ ...spec, data: eighths(side * side, 7919 * i) })),
      size,
      flops,
      expected,
      // The sums are exact in float32, and rounding one below 4,096 to float16 moves it by at most this.
      tolerance: 1,
      opyard: {
        before: (_, a, b) => [a.cast('float16'), b.cast('float16')],
        run: (rt, a, b) => rt.call('MatMul', [a, b]),
      },
    };
    return [
      { name: 'tiled', ...job },
      { name: 'subgroup-matrices', ...job, gpu: { subgroupMatrices: true }, target: { ms: 1 } },
    ];
  },
};
