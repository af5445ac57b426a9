import { OpyardError, defineFunction, formatSpec, kernel, z } from '@opyard/core';
import type { BufferArg, BufferArgs, KernelContext } from '@opyard/core';
import { Generate } from '../primitives/functions.js';
import { PIXEL, REAL_DTYPES, asVolume, averagedDType, border, checkReal, imageShape, type Border } from './image.js';
import { inFloat64, isWideInteger } from './wide-integers.js';

/** Convolves an image with weights. */
export const Convolve = defineFunction({
  name: 'Convolve',
  doc: 'Convolves an image with weights of the same rank, which are centred and flipped.',
  inputs: ['x', 'weights'],
  outputs: ['y'],
  dtypes: REAL_DTYPES,
  config: z.object({ border }),
  infer([x, weights]) {
    checkReal('weights', weights);
    if (weights.shape.length !== imageShape(x).length || weights.shape.includes(0)) {
      const reason = `The weights need ${x.shape.length} axes, none of them empty, but they are ${formatSpec(weights)}.`;
      throw new OpyardError('SHAPE_MISMATCH', reason);
    }
    return [{ shape: x.shape, dtype: averagedDType(x.dtype) }];
  },
  chunking: {
    halo: (_, [, weights]) => weights.shape.map((length) => length >> 1),
    whole: ['weights'],
    temporaries: 5,
  },
  gradient: 'auto',
  examples: [{ inputs: [[[3, 1, 9, 6]], [[1, 0, -1]]], outputs: [[[-2, 6, 5, -3]]] }],
});

/** The sum of the second differences along each axis. */
export const Laplace = defineFunction({
  name: 'Laplace',
  doc: "The sum of an image's second differences along each axis.",
  inputs: ['x'],
  outputs: ['y'],
  dtypes: REAL_DTYPES,
  config: z.object({ border }),
  infer: ([x]) => [{ shape: imageShape(x), dtype: averagedDType(x.dtype) }],
  chunking: { halo: () => 1, temporaries: 4 },
  gradient: 'auto',
  examples: [{ inputs: [[[3, 1, 9, 6]]], outputs: [[[-2, 10, -11, 3]]] }],
});

const stackOf = ({ tensor, shape }: BufferArg) => tensor.reshape(asVolume(shape));

function generate(inputs: BufferArgs, outputs: BufferArgs, context: KernelContext<{ border: Border }>, kernel: string) {
  const y = stackOf(outputs.at(0));
  const code = { kernel, functions: PIXEL[context.config.border] };
  context.calc(Generate, inputs.all.map(stackOf), [y], { shape: y.shape, code });
}

/** The kernels of Convolve and Laplace. */
export const stencilKernels = [
  kernel(Convolve, 'any', {
    handles: { wholeOutput: true },
    calc(inputs, outputs, context) {
      if (isWideInteger(inputs.at(0).dtype)) return inFloat64(Convolve, inputs, outputs, context);
      const { dtype } = outputs.at(0);
      // Each row is summed apart, to keep rounding small. As in SciPy, a zero weight hides even a NaN.
      const source = /* js */ `
        const [depth, height, width] = input2.shape;
        const [z, y, x] = [input3[0] + (depth >> 1), input3[1] + (height >> 1), input3[2] + (width >> 1)];
        let total = ${dtype}(0);
        for (let i = 0; i < depth; i++) {
          for (let j = 0; j < height; j++) {
            let row = ${dtype}(0);
            for (let k = 0; k < width; k++) {
              const weight = ${dtype}(input2.at(i, j, k));
              if (weight !== 0) row += weight * ${dtype}(pixel(input1, z - i, y - j, x - k));
            }
            total += row;
          }
        }
        return total;`;
      generate(inputs, outputs, context, source);
    },
  }),
  kernel(Laplace, 'any', {
    handles: { wholeOutput: true },
    calc(inputs, outputs, context) {
      if (isWideInteger(inputs.at(0).dtype)) return inFloat64(Laplace, inputs, outputs, context);
      const { dtype, shape } = outputs.at(0);
      const source = /* js */ `
        const [z, y, x] = input2;
        const rise = (i, j, k) => ${dtype}(pixel(input1, z + i, y + j, x + k)) - ${dtype}(input1.at(z, y, x));
        const bend = (i, j, k) => rise(i, j, k) + rise(-i, -j, -k);
        return ${['bend(1, 0, 0)', 'bend(0, 1, 0)', 'bend(0, 0, 1)'].slice(-shape.length).join(' + ')};`;
      generate(inputs, outputs, context, source);
    },
  }),
];
