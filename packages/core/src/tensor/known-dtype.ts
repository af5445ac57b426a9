// The typed array of a tensor whose dtype the caller knows.
import { OpyardError, checkDType, formatSpec, type DType, type TensorSpec } from '@opyard/compiler';

interface Arrays {
  bool: Uint8Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  float16: Float32Array;
  bfloat16: Float32Array;
  float32: Float32Array;
  float64: Float64Array;
  complex64: Float32Array;
  complex128: Float64Array;
}

/** What `read` gives for a dtype. */
export type ArrayOf<Known extends DType> = Arrays[Known];
/** The array over a dtype's own bytes. */
export type StoredArray<Known extends DType> = Known extends 'float16' | 'bfloat16' ? Uint16Array : Arrays[Known];

/** Refuses a tensor of another dtype. */
export function expectDType(tensor: TensorSpec, dtype: DType): void {
  if (tensor.dtype === checkDType(dtype)) return;
  throw new OpyardError(
    'DTYPE_MISMATCH',
    `This is ${formatSpec(tensor)}, not ${dtype}. Convert it with cast('${dtype}').`,
  );
}
