// Code that reads where its data says, with the three aids for finding a mistake: check, strict and print.
import { OpyardError, defineFunction, kernel, z } from 'opyard';

export const Interpolate = defineFunction({
  name: 'Interpolate',
  doc: 'The signal at fractional positions from 0 to its last index, by straight lines between its samples.',
  inputs: ['signal', 'positions'],
  outputs: ['y'],
  dtypes: ['float32', 'float64'],
  config: z.object({ trace: z.int().default(-1).describe('Prints how this element is computed.') }),
  infer([signal, positions]) {
    if (signal.shape.length !== 1 || positions.shape.length !== 1)
      throw new OpyardError('SHAPE_MISMATCH', 'signal and positions must each have one axis.');
    if (positions.dtype !== signal.dtype) throw new OpyardError('DTYPE_MISMATCH', `positions must be ${signal.dtype}.`);
    return [{ shape: positions.shape, dtype: signal.dtype }];
  },
  examples: [
    {
      inputs: [
        [10, 20, 60],
        [0.5, 1.25, 2],
      ],
      outputs: [[15, 30, 60]],
    },
  ],
});

export const interpolate = kernel(Interpolate, 'any', {
  calc: (inputs, [y], { config, calc }) =>
    calc('Generate', inputs, [y], {
      shape: y.shape,
      constants: config,
      // Without the `min` below, the last position would read past the end. That would be an error, not a quiet 0.
      strict: true,
      code(signal, positions, [i]) {
        const { check, print, floor, int32, min, trace } = this;
        const [position, last] = [positions.at(i), signal.size - 1];
        check(position >= 0 && position <= last, 'The position {} is outside the signal.', position);
        const [left, share] = [int32(position), position - floor(position)];
        const sample = (k: number) => signal.at(min(k, last));
        if (i === trace) print('from sample', left, 'by', share);
        return sample(left) + share * (sample(left + 1) - sample(left));
      },
    }),
});
