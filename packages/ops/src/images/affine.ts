import { OpyardError, defineFunction, kernel, sizeOf, z, type DType } from '@opyard/core';
import { Generate } from '../primitives/functions.js';
import { PIXEL, REAL_DTYPES, asVolume, averagedDType, border, imageShape, type Border } from './image.js';

/** Resamples an image through a matrix. */
export const AffineTransform = defineFunction({
  name: 'AffineTransform',
  doc: "Resamples an image, by a homogeneous matrix from the output's coordinates to the input's.",
  inputs: ['x'],
  outputs: ['y'],
  dtypes: REAL_DTYPES,
  config: z.object({
    matrix: z
      .array(z.array(z.number()).readonly())
      .readonly()
      .describe('3x3 for a plane and 4x4 for a stack, in axis order. The last row may be left out.'),
    shape: z.shape().optional().describe("The output's shape; the input's if left out."),
    interpolation: z.enum(['linear', 'nearest']).default('linear').describe("'nearest' keeps the dtype."),
    border,
  }),
  infer([x], { matrix, shape = x.shape, interpolation }) {
    const rank = imageShape(x).length;
    if (matrix.length < rank || matrix.length > rank + 1 || matrix.some((row) => row.length !== rank + 1)) {
      throw new OpyardError('BAD_CONFIG', `For ${rank} axes, 'matrix' has ${rank + 1} rows of ${rank + 1} numbers.`);
    }
    // An inverse that was computed in floats may be a little off.
    if (matrix[rank]?.some((value, column) => Math.abs(value - Number(column === rank)) > 1e-9)) {
      const reason = `The last row of 'matrix' must be zeros and then 1, not [${matrix[rank].join(', ')}].`;
      throw new OpyardError('BAD_CONFIG', `${reason} The shifts go in the last column.`);
    }
    if (shape.length !== rank) {
      throw new OpyardError('BAD_CONFIG', `'shape' has ${shape.length} axes, but the image has ${rank}.`);
    }
    if (sizeOf(x.shape) === 0 && sizeOf(shape) > 0) throw new OpyardError('BAD_ARGUMENT', 'The image is empty.');
    return [{ shape, dtype: interpolation === 'linear' ? averagedDType(x.dtype) : x.dtype }];
  },
  gradient: 'auto',
  examples: [
    { inputs: [[2, 4, 8]], config: { matrix: [[0.5, 0]], shape: [4] }, outputs: [[2, 3, 4, 6]] },
    {
      inputs: [[[2, 4, 8]]],
      config: {
        matrix: [
          [1, 0, 0],
          [0, -1, 1],
          [0, 0, 1],
        ],
        interpolation: 'nearest',
        border: 'constant',
      },
      outputs: [[[4, 2, 0]]],
    },
  ],
});

/** Kernel source that brings the coordinate `at` near enough to an axis of `length` for an int32. */
const NEARBY: Readonly<Record<Border, string>> = {
  nearest: 'clip(at, 0, length - 1)',
  constant: 'clip(at, -1, length)',
  reflect: /* js */ `{
    let turn = at < 0 ? -1 - at : at;
    if (turn >= 2 * length) turn %= 2 * length;
    return turn < length ? turn : 2 * length - 1 - turn;
  }`,
};

/** Coordinates are float64 on every device: float32 would round a large image's to the wrong pixel, or off its edge. */
function sourceOf(rank: number, linear: boolean, edge: Border, dtype: DType): string {
  const axes = [0, 1, 2].slice(-rank);
  const coordinates = axes.map((axis, row) => {
    const terms = axes.map((along, column) => `float64(m${row}${column}) * float64(input2[${along}])`);
    return /* js */ `
      const at${axis} = nearby(float64(m${row}${rank}) + ${terms.join(' + ')}, input1.shape[${axis}]);
      const whole${axis} = floor(at${axis}${linear ? '' : ' + 0.5'});`;
  });
  const sample = (place: readonly string[]): string => {
    const axis = place.length;
    if (axis === 3) return `${dtype}(pixel(input1, ${place.join(', ')}))`;
    if (!axes.includes(axis)) return sample([...place, '0']);
    const [here, next] = ['', ' + 1'].map((step) => sample([...place, `int32(whole${axis})${step}`]));
    return linear ? `between(${here}, ${next}, ${dtype}(at${axis} - whole${axis}))` : here!;
  };
  // As in SciPy, nothing is interpolated between the last pixel and the zeros past it.
  const outside = axes.map((axis) => `at${axis} < 0 || at${axis} > input1.shape[${axis}] - 1`).join(' || ');
  return /* js */ `
    const nearby = (at, length) => ${NEARBY[edge]};
    // Equal pixels give their value exactly, and each still has its part in the gradient.
    const level = (a, b, part) => (isFinite(a) ? a - (a - b) * part : a);
    const between = (a, b, part) => (part === 0 ? a : a === b ? level(a, b, part) : a * (1 - part) + b * part);
    ${coordinates.join('')}
    ${edge === 'constant' ? `if (${outside}) return ${dtype}(0);` : ''}
    return ${sample([])};`;
}

/** The portable kernel of AffineTransform. */
export const affineKernel = kernel(AffineTransform, 'any', {
  handles: { wholeOutput: true },
  plan(_, outputs, { config: { matrix, interpolation, border } }) {
    const { shape, dtype } = outputs.at(0);
    const entries = matrix.flatMap((values, row) =>
      values.map((value, column) => [`m${row}${column}`, value] as const),
    );
    const code = {
      kernel: sourceOf(shape.length, interpolation === 'linear', border, dtype),
      functions: PIXEL[border],
    };
    return { shape: asVolume(shape), constants: Object.fromEntries(entries), code };
  },
  calc(inputs, outputs, { plan, calc }) {
    const x = inputs.at(0).tensor;
    calc(Generate, [x.reshape(asVolume(x.shape))], [outputs.at(0).tensor.reshape(plan.shape)], plan);
  },
});
