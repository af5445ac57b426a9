// What all image Functions share: which tensors are images, and what lies past their edges.
import { OpyardError, dtypesOfKind, formatSpec, z } from '@opyard/core';
import type { ContextTypes, DType, KernelContext, Shape, Tensor, TensorSpec } from '@opyard/core';
import { Cast } from '../elementwise/functions.js';

/** The context of any Function's kernel on a device type. */
export type DeviceContext<Type> = KernelContext<object, unknown> &
  (Type extends keyof ContextTypes ? ContextTypes[Type] : unknown);

/** The dtypes that an image may have. */
export const REAL_DTYPES = dtypesOfKind('bool', 'int', 'uint', 'float');

/** Depth, height and width. Kernels see every image as a stack, so each is written once. */
export type Volume = readonly [number, number, number];

/** One number for each of an image's axes, as those of a stack: missing leading axes get `fill`. */
export function asVolume(values: readonly number[], fill = 1): Volume {
  return [fill, fill, fill, ...values].slice(-3) as unknown as Volume;
}

/** The place of each pixel of a box, from its centre. */
export function offsetsIn(radii: Volume): Volume[] {
  const [depth, height, width] = radii.map((radius) => Array.from({ length: 2 * radius + 1 }, (_, k) => k - radius));
  return depth!.flatMap((z) => height!.flatMap((y) => width!.map((x) => [z, y, x] as const)));
}

/** The shape of an argument that must be an image: a line, a plane or a stack. */
export function imageShape(x: TensorSpec): Shape {
  if (x.shape.length >= 1 && x.shape.length <= 3) return x.shape;
  const reason = `An image has the axes (x), (y, x) or (z, y, x), but this is ${formatSpec(x)}. Slice or reshape it.`;
  throw new OpyardError('SHAPE_MISMATCH', reason);
}

/** Refuses a complex second argument. */
export function checkReal(name: string, x: TensorSpec): void {
  if (!REAL_DTYPES.includes(x.dtype))
    throw new OpyardError('DTYPE_MISMATCH', `'${name}' must be real, not ${x.dtype}.`);
}

/** The dtype that filters average in. */
export const averagedDType = (dtype: DType): DType => (dtype === 'float64' ? dtype : 'float32');

/** A tensor in a dtype: itself, or a temporary of the running kernel. */
export function inDType(x: Tensor, dtype: DType, call: KernelContext['call']): Tensor {
  return x.dtype === dtype ? x : call(Cast, [x], { dtype })[0];
}

/** Bounds the time spent on a window's weights, far above any window that is of use. */
const MAX_EXTENT = 2 ** 20;

/** The schema of one length for all axes, or of one for each. */
export function extents(kind: 'int' | 'number', doc: string) {
  const one = z[kind]().min(0).max(MAX_EXTENT);
  const expected = `expected a ${kind === 'int' ? 'whole ' : ''}number from 0 to ${MAX_EXTENT}, or one for each axis`;
  return z.union([one, z.array(one).readonly()], expected).describe(`${doc}: one for all axes, or one for each.`);
}

/** The value of an {@link extents} key for each of an image's axes. */
export function perAxis(key: string, value: number | readonly number[], x: TensorSpec): readonly number[] {
  const shape = imageShape(x);
  if (typeof value === 'number') return shape.map(() => value);
  if (value.length === shape.length) return value;
  throw new OpyardError('BAD_CONFIG', `'${key}' has ${value.length} values, but the image has ${shape.length} axes.`);
}

/** What lies past an edge: the nearest pixel, the image mirrored (c b a | a b c), or zero. */
export type Border = 'nearest' | 'reflect' | 'constant';

/** The schema of a {@link Border}. */
export const border = z
  .enum(['nearest', 'reflect', 'constant'])
  .default('nearest')
  .describe('What lies past an edge: the nearest pixel, the image mirrored, or zero.');

/** Kernel source that defines `pixel(image, z, y, x)`, for a position inside or outside a stack. */
export const PIXEL: Readonly<Record<Border, string>> = {
  nearest: 'function pixel(image, z, y, x) { return image.atClamped(z, y, x); }',
  constant: 'function pixel(image, z, y, x) { return image.at(z, y, x); }',
  reflect: /* js */ `
    function mirrored(position, length) {
      let i = max(position, -1 - position);
      if (i >= 2 * length) i %= 2 * length;
      return min(i, 2 * length - 1 - i);
    }
    function pixel(image, z, y, x) {
      return image.at(mirrored(z, image.shape[0]), mirrored(y, image.shape[1]), mirrored(x, image.shape[2]));
    }`,
};
