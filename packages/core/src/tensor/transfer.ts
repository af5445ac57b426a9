import { bytesOfArray, decodeArray, dtypeOfArray, encodeArray } from '../dtype/host-arrays.js';
import { bytesOf, partsOf, storageArrayOf, type TypedArray } from '../dtype/table.js';
import { OpyardError, describeValue } from '../errors.js';
import { encode, type HostData } from './host-data.js';
import { formatSpec, sameShape } from './shapes.js';
import type { Tensor } from './tensor.js';

const countOf = (tensor: Tensor) => tensor.size * partsOf(tensor.dtype);
const byteOffsetOf = (tensor: Tensor) => tensor.offset * bytesOf(tensor.dtype);

function checkCount(tensor: Tensor, count: number): void {
  if (count === countOf(tensor)) return;
  throw new OpyardError('SHAPE_MISMATCH', `${formatSpec(tensor)} holds ${countOf(tensor)} values, not ${count}.`);
}

/** The tensor's stored bytes in row-major order, as of this call. */
export async function readStored(tensor: Tensor, into?: TypedArray): Promise<TypedArray> {
  const packed = tensor.layout.contiguous ? tensor : tensor.copy();
  try {
    const { storage } = packed;
    const stored = into ?? new (storageArrayOf(tensor.dtype))(countOf(tensor));
    const read = storage.residence.device.read(storage.memory, byteOffsetOf(packed), bytesOfArray(stored));
    const [failure] = await Promise.all([storage.verdict?.failure, read]);
    if (failure) throw failure;
    return stored;
  } finally {
    if (packed !== tensor) packed.dispose();
  }
}

export async function read(tensor: Tensor, into?: TypedArray): Promise<TypedArray> {
  const { dtype } = tensor;
  if (into === undefined) return decodeArray(await readStored(tensor), dtype);
  const wanted = dtypeOfArray(into);
  if (!wanted) throw new OpyardError('BAD_ARGUMENT', `read fills a typed array, not ${describeValue(into)}.`);
  checkCount(tensor, into.length);
  const same = dtype === 'float16' ? wanted === dtype : into instanceof storageArrayOf(dtype);
  if (same && !tensor.storage.verdict) return readStored(tensor, into);
  // A read that may yet fail goes through a copy too, so that a failure leaves `into` as it was.
  const stored = await readStored(tensor);
  bytesOfArray(into).set(bytesOfArray(same ? stored : encodeArray(decodeArray(stored, dtype), wanted)));
  return into;
}

function bytesFor(tensor: Tensor, data: HostData): Uint8Array {
  const { stored, shape } = encode(data, tensor.dtype);
  checkCount(tensor, stored.length);
  if (shape.length > 1 && !sameShape(shape.slice(0, shape.length + 1 - partsOf(tensor.dtype)), tensor.shape)) {
    throw new OpyardError('SHAPE_MISMATCH', `Data of shape [${shape.join(',')}] does not fit ${formatSpec(tensor)}.`);
  }
  return bytesOfArray(stored);
}

/** Overwrites a tensor with stored bytes in row-major order. */
export function writeStored(tensor: Tensor, bytes: Uint8Array): void {
  const { storage } = tensor;
  const { device } = storage.residence;
  const offset = byteOffsetOf(tensor);
  const aligned = device.alignment === 1 || (offset % 4 === 0 && bytes.length % 4 === 0);
  if (tensor.layout.contiguous && (tensor.whole || aligned)) {
    if (tensor.whole) Object.assign(storage, { blank: false, verdict: undefined });
    device.write(storage.memory, offset, bytes);
  } else {
    using packed = tensor.workspace.zeros(tensor.shape, { dtype: tensor.dtype, device: tensor.device });
    writeStored(packed, bytes);
    tensor.workspace.calc('Copy', [packed], [tensor]);
  }
}

export function write(tensor: Tensor, data: HostData): void {
  writeStored(tensor, bytesFor(tensor, data));
}

export async function writeAsync(tensor: Tensor, data: HostData): Promise<void> {
  const bytes = bytesFor(tensor, data);
  const { device } = tensor.storage.residence;
  if (!device.writeAsync) return writeStored(tensor, bytes);
  // The upload goes to a tensor of its own, so calls made meanwhile never see half of it.
  using arriving = tensor.workspace.root.zeros(tensor.shape, { dtype: tensor.dtype, device: tensor.device });
  arriving.storage.blank = false;
  await device.writeAsync(arriving.storage.memory, 0, bytes);
  tensor.workspace.calc('Copy', [arriving], [tensor]);
}
