import { MAX_RANK, OpyardError, describeValue, dtypeOfArray, encodeArray, encodeValues } from '@opyard/compiler';
import { fitScalar, isScalar, partsOf, sizeOf } from '@opyard/compiler';
import type { DType, Scalar, Shape, TensorSpec, TypedArray } from '@opyard/compiler';

/** Nested arrays of values, as `toArray` gives them. A complex element is `[real, imaginary]`. */
export type Nested = Scalar | Nested[];
/** Data on the host: a scalar, a typed array, or nested arrays whose rows may be typed arrays. */
export type HostData = Scalar | TypedArray | readonly HostData[];

/** Host data laid out as a dtype stores it. `shape` counts each part of a complex number as a value. */
export interface Encoded {
  readonly stored: TypedArray;
  readonly dtype: DType;
  readonly shape: Shape;
}

/** Refuses an array whose buffer has been transferred. It looks empty, and Node 20 has no `detached` to ask. */
export function checkNotTransferred({ length, buffer }: TypedArray): void {
  if (length > 0) return;
  try {
    buffer.slice(0, 0);
  } catch (cause) {
    throw new OpyardError('BAD_ARGUMENT', "The array's buffer was transferred, so it has no values.", { cause });
  }
}

/** Flattens host data and converts it to `dtype`, or to the dtype that suits it. */
export function encode(data: HostData, dtype?: DType): Encoded {
  const own = dtypeOfArray(data);
  if (own) {
    const array = data as TypedArray;
    checkNotTransferred(array);
    return { stored: encodeArray(array, dtype ?? own), dtype: dtype ?? own, shape: [array.length] };
  }
  const shape: number[] = [];
  for (let row: unknown = data; isRow(row) && shape.length <= MAX_RANK; row = row[0]) shape.push(row.length);
  const values: Scalar[] = [];
  flatten(data, shape, [], values);
  dtype ??= defaultDType(values);
  return { stored: encodeValues(values, dtype, fitScalar), dtype, shape };
}

function isRow(data: unknown): data is ArrayLike<unknown> {
  return Array.isArray(data) || dtypeOfArray(data) !== undefined;
}

function flatten(data: unknown, shape: Shape, path: number[], values: Scalar[]): void {
  const length = shape[path.length];
  if (length === undefined && isScalar(data)) {
    values.push(data);
  } else if (isRow(data) && data.length === length) {
    for (let i = 0; i < length; i++) {
      path.push(i);
      flatten(data[i], shape, path, values);
      path.pop();
    }
  } else {
    const found = isRow(data) ? `an array of ${data.length}` : describeValue(data);
    const wanted = length === undefined ? 'a number, bigint or boolean' : `an array of ${length}`;
    const code = isRow(data) || isScalar(data) ? 'SHAPE_MISMATCH' : 'BAD_ARGUMENT';
    throw new OpyardError(code, `data${path.map((i) => `[${i}]`).join('')} is ${found}, where ${wanted} belongs.`);
  }
}

function defaultDType(values: readonly Scalar[]): DType {
  if (values.some((value) => typeof value === 'bigint')) {
    const fraction = values.find((value) => typeof value === 'number' && !Number.isInteger(value));
    if (fraction === undefined) return 'int64';
    throw new OpyardError('DTYPE_MISMATCH', `The data mixes bigints with ${fraction}. Give a dtype.`);
  }
  return values.length > 0 && values.every((value) => typeof value === 'boolean') ? 'bool' : 'float32';
}

/** About what the engine spends on an array, a number and a bigint, and how much of its heap they may take. */
const HEAP = { array: 64, number: 8, bigint: 32, most: 1.5 * 2 ** 30 };

/** Refuses a tensor that is too large for nested arrays. */
export function checkNestable({ shape, dtype }: TensorSpec): void {
  const lengths = partsOf(dtype) === 2 ? [...shape, 2] : shape;
  const arrays = lengths.reduce((count, _, axis) => count + sizeOf(lengths.slice(0, axis)), 0);
  const values = sizeOf(lengths);
  if (
    values <= 2 ** 26 &&
    arrays * HEAP.array + values * HEAP[dtype.endsWith('int64') ? 'bigint' : 'number'] <= HEAP.most
  )
    return;
  const reason = `toArray would make ${arrays} arrays and ${values} values, which is more than JavaScript's heap holds.`;
  throw new OpyardError('LIMIT', `${reason} Use read() for a typed array.`);
}

/** Flat row-major data, as `read` gives it, in nested arrays. */
export function nest(flat: TypedArray, shape: Shape, dtype: DType): Nested {
  const lengths = partsOf(dtype) === 2 ? [...shape, 2] : shape;
  let next = 0;
  const build = (axis: number): Nested => {
    if (axis < lengths.length) return Array.from({ length: lengths[axis]! }, () => build(axis + 1));
    return dtype === 'bool' ? flat[next++] !== 0 : flat[next++]!;
  };
  return build(0);
}
