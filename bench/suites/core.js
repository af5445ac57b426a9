import { input } from '../harness/inputs.js';
import { addConstant, cumSum, matMul, max, sideFor, sum, transpose } from '../jobs/arrays.js';
import { convolutions } from '../jobs/convolution.js';

const SIZES = {
  cpu: { stack: [64, 512, 512], product: 1024, images: [4, 64, 56] },
  gpu: { stack: [256, 512, 512], product: 4096, images: [32, 64, 56] },
  smoke: { stack: [8, 16, 16], product: 64, images: [1, 64, 8] },
};

function conv3x3(batch, channels, side) {
  const { forward } = convolutions({ batch, channels, side, taps: 3 });
  return { ...forward, jax: ({ lax }, images, w) => lax.conv(images, w, [1, 1], 'SAME') };
}

export default {
  title: 'Eleven jobs beside the peers',
  jobs({ device, scale }) {
    const { stack, product, images } = SIZES[scale];
    const side = sideFor(scale);
    const square = input([side, side]);
    // The name, the job, its target on the CPU as a ratio to the best peer, and on an H100 in ms.
    return [
      ['add-constant', addConstant(square), 1.3, 0.205],
      ['sum-all', sum(square), 3, 0.115],
      ['sum-axis0', sum(square, 0), 2, 0.115],
      ['sum-axis1', sum(square, 1), 2, 0.115],
      ['max-project-z', max(input(stack), 0), 2.5, 0.115],
      ['max-project-y', max(input(stack), 1), 2.5, 0.115],
      ['transpose', transpose(square), 2.5, 0.24],
      ['cumsum', cumSum(input([side ** 2 / 4])), 3, 0.11],
      ['matmul', matMul(product, product, product), 1.6, 3.4],
      ['conv3x3', conv3x3(...images), 1.5, 0.3],
      ['small-call', { ...addConstant(input([16, 16])), bytes: undefined, repeat: 500 }, 6, 0.014],
    ].map(([name, job, speedup, ms]) => ({ name, ...job, target: device === 'gpu' ? { ms } : { speedup } }));
  },
};
