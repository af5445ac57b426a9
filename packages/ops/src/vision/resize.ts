import { OpyardError, bytesOf, defineFunction, formatSpec, isInexact, kernel, realOf, z } from '@opyard/core';
import type { ConfigOutput, DType, Shape } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate } from '../primitives/functions.js';

/** Interpolates to another size. */
export const Resize = defineFunction({
  name: 'Resize',
  doc: "Interpolates the last one to three axes to new lengths, as PyTorch's interpolate does. Integers are rounded, and saturate.",
  shadowable: true,
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({
    shape: z.array(z.int().nonnegative()).min(1).max(3).readonly().describe('The new lengths of the last axes.'),
    interpolation: z
      .enum(['linear', 'nearest', 'cubic'])
      .default('linear')
      .describe('How values between elements are found.'),
    alignCorners: z
      .boolean()
      .default(false)
      .describe('Lines up the centres of the corner elements, and not their outer edges.'),
  }),
  infer([x], { shape, interpolation, alignCorners }) {
    if (shape.length > x.shape.length)
      throw new OpyardError('SHAPE_MISMATCH', `${formatSpec(x)} does not have ${shape.length} axes to resize.`);
    if (x.shape.slice(-shape.length).some((length, axis) => length === 0 && shape[axis]! > 0))
      throw new OpyardError('SHAPE_MISMATCH', `An empty axis of ${formatSpec(x)} cannot grow.`);
    if (interpolation === 'nearest' && alignCorners)
      throw new OpyardError('BAD_CONFIG', "'alignCorners' is for linear and cubic interpolation.");
    if (interpolation !== 'nearest' && x.dtype === 'bool')
      throw new OpyardError('DTYPE_MISMATCH', "Nothing lies between bools. Use interpolation: 'nearest'.");
    return [{ shape: [...x.shape.slice(0, -shape.length), ...shape], dtype: x.dtype }];
  },
  gradient: 'auto',
  examples: [
    { inputs: [[0, 4]], config: { shape: [4] }, outputs: [[0, 1, 3, 4]] },
    { inputs: [[0, 4]], config: { shape: [3], interpolation: 'nearest' }, outputs: [[0, 0, 4]] },
  ],
});

/** From a position among the old elements to a value, given the function `at` of an element's index. */
const INTERPOLATORS = {
  nearest: '(position, at) => at(int32(position))',
  linear: `(given, at) => {
    const position = max(given, 0), i = int32(position), t = position - floor(position);
    return at(i) * (1 - t) + at(i + 1) * t;
  }`,
  // Keys' cubic, with PyTorch's parameter of -0.75.
  cubic: `(position, at) => {
    const i = int32(floor(position)), t = position - floor(position);
    const near = (d) => (1.25 * d - 2.25) * d * d + 1, far = (d) => ((3.75 - 0.75 * d) * d - 6) * d + 3;
    return at(i - 1) * far(t + 1) + at(i) * near(t) + at(i + 1) * near(1 - t) + at(i + 2) * far(2 - t);
  }`,
};

function planOf(from: Shape, shape: Shape, dtype: DType, config: ConfigOutput<typeof Resize.config>) {
  const { interpolation, alignCorners } = config;
  const isNearest = interpolation === 'nearest';
  const T = isInexact(dtype) ? workingDType(dtype) : bytesOf(dtype) <= 2 ? 'float32' : 'float64';
  const changed = [...shape.keys()].filter((axis) => shape[axis] !== from[axis]);
  const index = shape.map((_, axis) => (changed.includes(axis) ? `j${axis}` : `i[${axis}]`));
  const element = `x.atClamped([${index.join(', ')}])`;
  // Which element is nearest can turn on rounding, so it is rounded as PyTorch rounds it.
  const positionOn = (axis: number) =>
    isNearest || alignCorners
      ? `${isNearest ? 'float32' : realOf(T)}(i[${axis}]) * step${axis}`
      : `(${realOf(T)}(i[${axis}]) + 0.5) * step${axis} - 0.5`;
  const isCopied = isNearest || changed.length === 0;
  const value = changed.reduceRight(
    (inner, axis) => `along${axis}(${positionOn(axis)}, (j${axis}) => ${inner})`,
    isCopied ? element : `${T}(${element})`,
  );
  const stepOn = (axis: number) =>
    alignCorners ? (from[axis]! - 1) / Math.max(shape[axis]! - 1, 1) : from[axis]! / shape[axis]!;
  return {
    shape,
    dtype,
    constants: Object.fromEntries(changed.map((axis) => [`step${axis}`, stepOn(axis)])),
    code: `(x, i) => {
      ${changed.map((axis) => `const along${axis} = ${INTERPOLATORS[interpolation]};`).join('\n')}
      return ${isCopied || isInexact(dtype) ? value : `round(${value})`};
    }`,
  };
}

const resize = kernel(Resize, 'any', {
  handles: HANDLES_ALL,
  forwards: true,
  plan: (inputs, outputs, { config }) => planOf(inputs.at(0).shape, outputs.at(0).shape, outputs.at(0).dtype, config),
  calc: (inputs, outputs, { plan, calc }) => calc(Generate, inputs, outputs, plan),
});

export const resizing = { functions: { Resize }, kernels: [resize] } satisfies FunctionGroup;
