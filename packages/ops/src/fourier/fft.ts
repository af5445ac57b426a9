import { OpyardError, defineFunction, isInexact, kernel, normalizeAxis, promote, sizeOf, z } from '@opyard/core';
import type { ConfigOutput, DType, Shape, TensorSpec } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { around } from '../indexing/indices.js';
import { bluestein } from './bluestein.js';
import { LARGEST_RADIX, isSmooth, type Extent } from './factors.js';
import { stockham } from './stockham.js';

const config = z.object({
  axes: z.axes().default([-1]).describe('The axes to transform along.'),
  inverse: z.boolean().default(false).describe('The inverse transform, which divides by the number of points.'),
});

const axesOf = (shape: Shape, { axes }: ConfigOutput<typeof config>) =>
  [axes].flat().map((axis) => normalizeAxis(axis, shape.length));

const complexOf = (dtype: DType) => (isInexact(dtype) ? (promote(dtype, 'complex64') as DType) : 'complex128');

/** The discrete Fourier transform. */
export const Fft = defineFunction({
  name: 'Fft',
  doc: "The discrete Fourier transform, as NumPy's fftn and ifftn, in O(n log n) for every length. float16 and float32 give complex64, and other real dtypes complex128.",
  inputs: ['x'],
  outputs: ['y'],
  config,
  infer([{ shape, dtype }], config) {
    const empty = axesOf(shape, config).find((axis) => shape[axis] === 0);
    if (empty !== undefined) throw new OpyardError('BAD_ARGUMENT', `Axis ${empty} has no points to transform.`);
    return [{ shape, dtype: complexOf(dtype) }];
  },
  examples: [
    { inputs: [[1, 2, 3, 4]], outputs: [[10, 0, -2, 2, -2, 0, -2, -2]] },
    {
      inputs: [{ data: [3, 1, 1, -1], shape: [2, 1], dtype: 'complex64' }],
      config: { axes: [0], inverse: true },
      outputs: [{ data: [2, 0, 1, 1], shape: [2, 1] }],
    },
  ],
});

/** The input of a transform along one axis, as `[outer, length, inner]`. */
export function extentOfFft({ shape }: TensorSpec, given: ConfigOutput<typeof config>): Extent {
  return around(shape, axesOf(shape, given)[0]!);
}

/** What devices' own kernels take: one axis that butterflies can transform. The portable kernel reduces all else to that. */
export function isOneSmoothAxis(x: TensorSpec, given: ConfigOutput<typeof config>): true | string {
  if (axesOf(x.shape, given).length !== 1) return 'it transforms one axis at a time';
  if (sizeOf(x.shape) === 0) return 'it needs an input that is not empty';
  return isSmooth(extentOfFft(x, given)[1]) || `it needs a length with no prime factor above ${LARGEST_RADIX}`;
}

const fft = kernel(Fft, 'any', {
  handles: HANDLES_ALL,
  calc(inputs, outputs, context) {
    const { config, call, calc } = context;
    const { inverse } = config;
    const { dtype, shape, size } = outputs.at(0);
    const axes = axesOf(shape, config);
    let x = inputs.at(0).tensor;
    if (size === 0 || axes.length === 0) return calc('Cast', [x], outputs, { dtype });
    if (axes.length > 1) {
      const [first, ...others] = axes;
      for (const axis of others) [x] = call(Fft, [x], { axes: axis, inverse });
      return calc(Fft, [x], outputs, { axes: first, inverse });
    }
    if (x.dtype !== dtype) return calc(Fft, [x.cast(dtype)], outputs, config);

    const extent = extentOfFft(x, config);
    const sums = (isSmooth(extent[1]) ? stockham : bluestein)(context, x, extent, inverse);
    const constants = { scale: inverse ? 1 / extent[1] : 1 };
    calc('Map', [sums.reshape(shape)], outputs, {
      code: '(x) => complex(real(x) * scale, imag(x) * scale)',
      constants,
    });
  },
});

/** Fft, with its portable kernel. */
export const transform = { functions: { Fft }, kernels: [fft] } satisfies FunctionGroup;
