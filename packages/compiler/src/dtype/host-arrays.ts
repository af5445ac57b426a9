import { getFloat16, setFloat16 } from '@petamoriken/float16';
import { toBfloat16 } from './bfloat16.js';
import { castScalar } from './scalars.js';
import { dtypesOfKind, isHalf, isInteger, storageArrayOf, type DType, type Scalar, type TypedArray } from './table.js';

const BY_ARRAY_NAME = new Map<string, DType>([
  ...dtypesOfKind('int', 'uint', 'float')
    .filter((dtype) => dtype !== 'bfloat16')
    .map((dtype) => [arrayName(dtype), dtype] as const),
  ['Uint8ClampedArray', 'uint8'],
]);

function arrayName(dtype: DType): string {
  return dtype === 'float16' ? 'Float16Array' : storageArrayOf(dtype).name;
}

/** The dtype of a typed array's elements; undefined for anything else. */
export function dtypeOfArray(data: unknown): DType | undefined {
  return ArrayBuffer.isView(data) ? BY_ARRAY_NAME.get((data as TypedArray)[Symbol.toStringTag]) : undefined;
}

/** The bytes of a typed array, not copied. */
export function bytesOfArray(data: TypedArray): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

/** Lays out values, each passed through `convert`, as a dtype stores them. Complex parts are interleaved. */
export function encodeValues(
  values: ArrayLike<Scalar>,
  dtype: DType,
  convert: (value: Scalar, dtype: DType) => Scalar,
): TypedArray {
  const stored = new (storageArrayOf(dtype))(values.length);
  if (dtype === 'float16') {
    const view = new DataView(stored.buffer);
    for (let i = 0; i < values.length; i++) setFloat16(view, 2 * i, Number(values[i]), true);
  } else if (dtype === 'bfloat16') {
    for (let i = 0; i < values.length; i++) stored[i] = toBfloat16(castScalar(values[i]!, 'float32') as number);
  } else {
    const cells = stored as { [index: number]: Scalar };
    for (let i = 0; i < values.length; i++) cells[i] = convert(values[i]!, dtype);
  }
  return stored;
}

/** A typed array as `dtype` stores it, converted as Cast does; the array itself if it needs no conversion. */
export function encodeArray(data: TypedArray, dtype: DType): TypedArray {
  const from = dtypeOfArray(data)!;
  const Stored = storageArrayOf(dtype);
  if (dtype === 'bool' || isHalf(dtype)) return from === dtype ? data : encodeValues(data, dtype, castScalar);
  if (arrayName(from) === Stored.name) return data;
  // Typed arrays wrap integers and round floats as Cast does, but they do not saturate or mix with bigints.
  const holdsBigints = (type: DType) => type.endsWith('int64');
  if (holdsBigints(from) === holdsBigints(dtype) && (isInteger(from) || !isInteger(dtype))) {
    const stored = new Stored(data.length);
    stored.set(data as never);
    return stored;
  }
  return encodeValues(data, dtype, isInteger(from) ? (value) => castScalar(BigInt(value), dtype) : castScalar);
}

let halves: Float32Array | undefined;

/** The value of every float16, by its bits. */
function tabulateHalves(): Float32Array {
  const view = new DataView(new Uint16Array(2 ** 16).map((_, bits) => bits).buffer);
  return new Float32Array(2 ** 16).map((_, bits) => getFloat16(view, 2 * bits, true));
}

/** Stored data as `read` returns it: half precision as Float32Array, all else as it is. */
export function decodeArray(stored: TypedArray, dtype: DType): TypedArray {
  if (dtype === 'bfloat16')
    return new Float32Array(new Uint32Array(stored as Uint16Array).map((bits) => bits << 16).buffer);
  if (dtype !== 'float16') return stored;
  const table = (halves ??= tabulateHalves());
  const values = new Float32Array(stored.length);
  for (let i = 0; i < values.length; i++) values[i] = table[stored[i] as number]!;
  return values;
}
