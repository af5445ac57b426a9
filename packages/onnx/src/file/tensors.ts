// ONNX's element types, and the tensors in a model's file.
import { OpyardError, bytesOf, bytesOfArray, formatSpec, isDType, sizeOf, storageArrayOf } from '@opyard/core';
import type { DType, TensorSpec } from '@opyard/core';
import { badFile } from '../errors.js';
import type { Message } from './messages.js';

/** By their numbers in onnx.proto. */
const ELEMENT_TYPES = `undefined float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64
  complex64 complex128 bfloat16 float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz uint4 int4 float4e2m1 float8e8m0
  uint2 int2`.split(/\s+/);

/** The dtype for the number of an element type. */
export function dtypeOf(element = 0): DType {
  const name = ELEMENT_TYPES[element];
  if (!name || element === 0) throw badFile(`${element} is not the number of an element type.`);
  if (!isDType(name)) throw new OpyardError('DTYPE_MISMATCH', `The element type ${name} is not supported.`);
  return name;
}

/** A part of a file beside the model. */
export interface Extent {
  readonly location: string;
  readonly offset: number;
  readonly length: number;
}

/** A tensor of the model, with its bytes in row-major order or the place of those. */
export interface Stored extends TensorSpec {
  readonly data: Uint8Array | Extent;
}

/** The field that has the values of a dtype when they are not raw bytes. All others are in `int32s`, as their bits. */
const LISTS: Partial<Record<DType, 'floats' | 'doubles' | 'int64s' | 'uint64s'>> = {
  float32: 'floats',
  complex64: 'floats',
  float64: 'doubles',
  complex128: 'doubles',
  int64: 'int64s',
  uint32: 'uint64s',
  uint64: 'uint64s',
};

function listed(tensor: Message<'tensor'>, dtype: DType): Uint8Array {
  const list: readonly (number | bigint)[] = tensor[LISTS[dtype] ?? 'int32s'];
  const cells = new (storageArrayOf(dtype))(list.length);
  cells.set((dtype === 'uint32' ? list.map(Number) : list) as never);
  return bytesOfArray(cells);
}

function extentOf({ external, name }: Message<'tensor'>, needed: number): Extent {
  const entries = new Map(external.map(({ key, value }) => [key, value]));
  const [location, offset = '0', length = `${needed}`] = ['location', 'offset', 'length'].map((key) =>
    entries.get(key),
  );
  if (!location || ![offset, length].every((text) => /^\d{1,15}$/.test(text)))
    throw badFile(`The tensor '${name}' does not say where its external data is.`);
  if (/^[\\/]|^[a-z][\w+.-]*:|\0/i.test(location) || location.split(/[\\/]/).includes('..'))
    throw badFile(`The external data '${location}' is outside the model's folder.`);
  return { location, offset: Number(offset), length: Number(length) };
}

/** A tensor's message, checked against the data that comes with it. Nothing of the size that it claims is allocated. */
export function storedOf(tensor: Message<'tensor'>): Stored {
  const { name = '', shape, raw, location } = tensor;
  const dtype = dtypeOf(tensor.type);
  if (!shape.every((length) => Number.isSafeInteger(length) && length >= 0))
    throw badFile(`The tensor '${name}' has the shape [${shape.join(',')}].`);
  const needed = sizeOf(shape) * bytesOf(dtype);
  const data = location === 1 ? extentOf(tensor, needed) : raw?.length ? raw : listed(tensor, dtype);
  if (data.length === needed) return { dtype, shape, data };
  throw badFile(`The tensor '${name}' is ${formatSpec({ dtype, shape })}, of ${needed} bytes, but has ${data.length}.`);
}

/** The error for external data that a file is too short to hold. */
export const cutShort = ({ location, offset, length }: Extent, size: number) =>
  badFile(`The external data '${location}' has ${size} bytes, but a tensor claims ${length} from byte ${offset}.`);

/** An extent's bytes, from all those of its file. */
export function partOf(file: Uint8Array, extent: Extent): Uint8Array {
  if (extent.offset + extent.length > file.length) throw cutShort(extent, file.length);
  return file.subarray(extent.offset, extent.offset + extent.length);
}

/** A model's bytes, and the way to those in the files beside it. */
export interface ModelFiles {
  readonly bytes: Uint8Array;
  readonly readExtent: (extent: Extent) => Promise<Uint8Array>;
}
