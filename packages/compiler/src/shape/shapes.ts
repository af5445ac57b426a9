import type { WeakType } from '../dtype/promotion.js';
import type { DType } from '../dtype/table.js';
import { OpyardError, describeValue } from '../errors.js';

/** The length of each axis. */
export type Shape = readonly number[];

/** What shape inference knows of an argument. */
export interface TensorSpec {
  readonly shape: Shape;
  readonly dtype: DType;
  /** Set for a JavaScript number or bigint, whose dtype gives way to the tensors beside it. */
  readonly weak?: WeakType;
  /** True for a JavaScript scalar of any kind. */
  readonly isScalar?: boolean;
  /** Set for a sparse matrix. `nnz` is the number of its stored entries. */
  readonly sparse?: { readonly format: SparseFormat; readonly nnz: number } | undefined;
}

/** Compressed sparse rows, or columns. */
export type SparseFormat = 'csr' | 'csc';

/** The most axes that a tensor can have. */
export const MAX_RANK = 16;

/** The number of elements in a shape. */
export function sizeOf(shape: Shape): number {
  return shape.reduce((size, length) => size * length, 1);
}

/** Whether two shapes, or two lists of strides, are equal. */
export function sameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((length, axis) => length === b[axis]);
}

/** A spec as messages show it: `float32[2,3]`. */
export function formatSpec({ dtype, shape, sparse }: TensorSpec): string {
  return `${sparse ? `${sparse.format} ` : ''}${dtype}[${shape.join(',')}]`;
}

/** A bigint as a number, where one holds it. Anything else stays as it is. */
export const numberOf = <Value>(value: Value): Value =>
  typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? (Number(value) as Value) : value;

/** {@link numberOf} for an array's items: lengths and axes that were read from an int64 tensor are bigints. */
export const numbersOf = <Value>(value: Value): Value =>
  Array.isArray(value) && value.some((item) => typeof item === 'bigint')
    ? (value.map(numberOf) as Value)
    : numberOf(value);

/** Returns a shape given by a user, or says what is wrong with it. */
export function checkShape(given: unknown): Shape {
  const shape = numbersOf(given);
  if (!Array.isArray(shape) || shape.findIndex((length) => !Number.isSafeInteger(length) || length < 0) >= 0) {
    const shown = Array.isArray(shape)
      ? `[${shape
          .slice(0, 2 * MAX_RANK)
          .map(describeValue)
          .join(',')}]`
      : describeValue(shape);
    throw new OpyardError('BAD_ARGUMENT', `A shape is an array of whole numbers from 0 up, not ${shown}.`);
  }
  if (shape.length > MAX_RANK) {
    throw new OpyardError('LIMIT', `A tensor has at most ${MAX_RANK} axes, not ${shape.length}.`);
  }
  if (!Number.isSafeInteger(shape.reduce((size: number, length: number) => size * (length || 1), 1))) {
    throw new OpyardError('LIMIT', `The shape [${shape.join(',')}] has more than 2^53 elements.`);
  }
  return shape as Shape;
}

/** The shape that NumPy broadcasts these to. */
export function broadcastShapes(...shapes: Shape[]): number[] {
  const result = Array.from({ length: Math.max(0, ...shapes.map((shape) => shape.length)) }, () => 1);
  for (const shape of shapes) {
    shape.forEach((length, i) => {
      const axis = result.length - shape.length + i;
      if (result[axis] === 1) result[axis] = length;
      else if (length !== 1 && length !== result[axis]) {
        const listed = shapes.map((each) => `[${each.join(',')}]`).join(' and ');
        throw new OpyardError(
          'SHAPE_MISMATCH',
          `The shapes ${listed} do not broadcast: counted from the last axis, lengths must be equal or 1.`,
        );
      }
    });
  }
  return result;
}

/** An axis counted from 0, given one that may count from the end. */
export function normalizeAxis(given: number, rank: number): number {
  const axis = numberOf(given);
  if (Number.isInteger(axis) && axis >= -rank && axis < rank) return axis < 0 ? axis + rank : axis;
  const allowed = rank ? `Use ${-rank} to ${rank - 1}.` : 'It has no axes.';
  throw new OpyardError('OUT_OF_RANGE', `Axis ${axis} is outside a tensor of rank ${rank}. ${allowed}`);
}

/** One axis, several, or all if undefined, as distinct axes counted from 0, in the order given. */
export function normalizeAxes(axes: number | readonly number[] | undefined, rank: number): number[] {
  if (axes === undefined) return Array.from({ length: rank }, (_, axis) => axis);
  const list = (typeof axes === 'object' ? axes : [axes]).map((axis) => normalizeAxis(axis, rank));
  if (new Set(list).size < list.length) {
    throw new OpyardError('BAD_CONFIG', `The axes [${String(axes)}] name one axis twice.`);
  }
  return list;
}

/** What is left of a shape when `axes` are reduced. */
export function reducedShape(shape: Shape, axes: readonly number[], keepDims: boolean): number[] {
  return shape.flatMap((length, axis) => (axes.includes(axis) ? (keepDims ? [1] : []) : [length]));
}
