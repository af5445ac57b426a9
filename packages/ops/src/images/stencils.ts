import { OpyardError, defineFunction, formatSpec, kernel, z } from '@opyard/core';
import type { BufferArg, BufferArgs, DType } from '@opyard/core';
import { REAL_DTYPES, asVolume, averagedDType, border, checkReal, imageShape } from './image.js';
import { WALKS, type Stencil } from './walks.js';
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
  examples: [{ inputs: [[[3, 1, 9, 6]]], outputs: [[[-2, 10, -11, 3]]] }],
});

const stackOf = ({ tensor, shape }: BufferArg) => tensor.reshape(asVolume(shape));

/** The kernels of a filter whose code `stencilOf` writes, for each way to walk an image. */
const kernelsOf = (
  fn: typeof Convolve | typeof Laplace,
  stencilOf: (inputs: BufferArgs, dtype: DType, zero: string) => Pick<Stencil, 'body' | 'reach'>,
) =>
  WALKS.map((walk) =>
    kernel(fn, 'any', {
      name: walk.name,
      handles: { wholeOutput: true },
      accepts: ([x], _, offer) => walk.accepts(x, offer),
      calc(inputs, outputs, context) {
        if (isWideInteger(inputs.at(0).dtype)) return inFloat64(fn, inputs, outputs, context);
        const y = stackOf(outputs.at(0));
        const stencil = { ...stencilOf(inputs, y.dtype, walk.zero(y.dtype)), border: context.config.border };
        walk.run(stencil, inputs.all.map(stackOf), y, context);
      },
    }),
  );

/** The kernels of Convolve and Laplace. */
export const stencilKernels = [
  ...kernelsOf(Convolve, (inputs, dtype, zero) => ({
    reach: inputs.at(1).shape.at(-1)! >> 1,
    // Each row is summed apart, to keep rounding small. As in SciPy, a zero weight hides even a NaN.
    body: /* js */ `
      const [depth, height, width] = input2.shape;
      let total = ${zero};
      for (let i = 0; i < depth; i++) {
        for (let j = 0; j < height; j++) {
          let row = ${zero};
          for (let k = 0; k < width; k++) {
            const weight = ${dtype}(input2.at(i, j, k));
            if (weight !== 0) row += weight * ${dtype}(near((depth >> 1) - i, (height >> 1) - j, (width >> 1) - k));
          }
          total += row;
        }
      }
      return total;`,
  })),
  ...kernelsOf(Laplace, (inputs, dtype) => ({
    reach: 1,
    body: /* js */ `
      const centre = ${dtype}(near(0, 0, 0));
      const rise = (i, j, k) => ${dtype}(near(i, j, k)) - centre;
      const bend = (i, j, k) => rise(i, j, k) + rise(-i, -j, -k);
      return ${['bend(1, 0, 0)', 'bend(0, 1, 0)', 'bend(0, 0, 1)'].slice(-inputs.at(0).shape.length).join(' + ')};`,
  })),
];
