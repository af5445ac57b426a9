import { OpyardError, describeValue, suggestion } from '../errors.js';

const TABLE = {
  bool: { kind: 'bool', bytes: 1, array: Uint8Array },
  int8: { kind: 'int', bytes: 1, array: Int8Array },
  int16: { kind: 'int', bytes: 2, array: Int16Array },
  int32: { kind: 'int', bytes: 4, array: Int32Array },
  int64: { kind: 'int', bytes: 8, array: BigInt64Array },
  uint8: { kind: 'uint', bytes: 1, array: Uint8Array },
  uint16: { kind: 'uint', bytes: 2, array: Uint16Array },
  uint32: { kind: 'uint', bytes: 4, array: Uint32Array },
  uint64: { kind: 'uint', bytes: 8, array: BigUint64Array },
  float16: { kind: 'float', bytes: 2, array: Uint16Array },
  float32: { kind: 'float', bytes: 4, array: Float32Array },
  float64: { kind: 'float', bytes: 8, array: Float64Array },
  complex64: { kind: 'complex', bytes: 8, array: Float32Array },
  complex128: { kind: 'complex', bytes: 16, array: Float64Array },
  // Last, so that a search for a float of two bytes finds float16.
  bfloat16: { kind: 'float', bytes: 2, array: Uint16Array },
} as const;

/** The type of a tensor's elements, named as in NumPy. */
export type DType = keyof typeof TABLE;
/** A family of dtypes that differ only in width. */
export type DTypeKind = (typeof TABLE)[DType]['kind'];
/** A JavaScript value that stands for one element. */
export type Scalar = number | bigint | boolean;

/** A typed array that holds tensor data on the host. */
export type TypedArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** The constructor of a {@link TypedArray}. */
export interface TypedArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
}

/** NumPy's 14 dtypes, and bfloat16. */
export const DTYPES = Object.keys(TABLE) as readonly DType[];

/** The family of a dtype. */
export const kindOf = (dtype: DType): DTypeKind => TABLE[dtype].kind;
/** The bytes that one element takes. */
export const bytesOf = (dtype: DType): number => TABLE[dtype].bytes;
/** True for signed and unsigned integers, false for bool. */
export const isInteger = (dtype: DType): boolean => kindOf(dtype) === 'int' || kindOf(dtype) === 'uint';
/** True for floats and complex numbers. */
export const isInexact = (dtype: DType): boolean => kindOf(dtype) === 'float' || kindOf(dtype) === 'complex';
/** True for float16 and bfloat16. They are stored as bits, and computed and read as float32. */
export const isHalf = (dtype: string): dtype is 'float16' | 'bfloat16' => dtype === 'float16' || dtype === 'bfloat16';
/** How many numbers make one element: 2 for complex, else 1. */
export const partsOf = (dtype: DType): number => (kindOf(dtype) === 'complex' ? 2 : 1);
/** The dtype of a complex dtype's parts; any other dtype itself. */
export const realOf = (dtype: DType): DType =>
  dtype === 'complex64' ? 'float32' : dtype === 'complex128' ? 'float64' : dtype;
/** The typed array with a dtype's bytes: the raw bits for half precision, interleaved parts for complex. */
export const storageArrayOf = (dtype: DType): TypedArrayClass => TABLE[dtype].array;

/** The dtypes of the given families. */
export function dtypesOfKind(...kinds: DTypeKind[]): DType[] {
  return DTYPES.filter((dtype) => kinds.includes(kindOf(dtype)));
}

/** The narrowest dtype of a family that has at least `bytes` bytes, if there is one. */
export function dtypeWith(kind: DTypeKind, bytes: number): DType | undefined {
  return DTYPES.find((dtype) => kindOf(dtype) === kind && bytesOf(dtype) >= bytes);
}

const RANGES = new Map<DType, readonly [bigint, bigint]>(
  dtypesOfKind('int', 'uint').map((dtype) => {
    const count = 1n << BigInt(8 * bytesOf(dtype));
    return [dtype, kindOf(dtype) === 'int' ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n]] as const;
  }),
);

/** The least and the greatest value of an integer dtype. */
export const rangeOf = (dtype: DType): readonly [bigint, bigint] => RANGES.get(dtype)!;

/** True for the name of a dtype. */
export const isDType = (name: unknown): name is DType => typeof name === 'string' && Object.hasOwn(TABLE, name);

/** Returns a dtype given by a user, or says what is wrong with it. */
export function checkDType(name: unknown): DType {
  if (isDType(name)) return name;
  const hint = suggestion(String(name), DTYPES) || ` There are ${DTYPES.join(', ')}.`;
  throw new OpyardError('BAD_ARGUMENT', `${describeValue(name)} is not a dtype.${hint}`);
}
