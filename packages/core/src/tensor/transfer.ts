import { OpyardError, bytesOf, bytesOfArray, decodeArray, describeValue, dtypeOfArray, isHalf } from '@opyard/compiler';
import { encodeArray, formatSpec, partsOf, sameShape, storageArrayOf } from '@opyard/compiler';
import type { DType, TypedArray } from '@opyard/compiler';
import type { PendingFailure } from '../memory/pending-failure.js';
import { checkNotTransferred, encode, type HostData } from './host-data.js';
import { expectDType } from './known-dtype.js';
import type { Tensor } from './tensor.js';

const countOf = (tensor: Tensor) => tensor.size * partsOf(tensor.dtype);
const byteOffsetOf = (tensor: Tensor) => tensor.offset * bytesOf(tensor.dtype);

function checkCount(tensor: Tensor, count: number): void {
  if (count === countOf(tensor)) return;
  throw new OpyardError('SHAPE_MISMATCH', `${formatSpec(tensor)} holds ${countOf(tensor)} values, not ${count}.`);
}

/** Refuses a host array whose buffer has been transferred or shrunk since a transfer of `length` values began. */
export function checkAttached(array: TypedArray, length: number): void {
  if (array.length >= length) return;
  const reason = "The array's buffer was transferred or shrunk while it was being copied to or from a device.";
  throw new OpyardError('BAD_ARGUMENT', `${reason} Await the read or the write first.`);
}

function checkNotRecording({ home }: Tensor, action: string): void {
  if (!home.recorder) return;
  throw new OpyardError('BAD_ARGUMENT', `${action} cannot be replayed. Do it before or after rt.record().`);
}

function hostArrayFor(tensor: Tensor): TypedArray {
  try {
    return new (storageArrayOf(tensor.dtype))(countOf(tensor));
  } catch (cause) {
    const reason = `No typed array for ${formatSpec(tensor)} could be had. Read it in slices.`;
    throw new OpyardError('OUT_OF_MEMORY', reason, { cause });
  }
}

/** The tensor's stored bytes in row-major order, as of this call. */
async function readStored(tensor: Tensor, into?: TypedArray): Promise<TypedArray> {
  checkNotRecording(tensor, 'A read');
  const packed = tensor.layout.contiguous ? tensor : tensor.copy();
  let stored, done;
  try {
    const { storage } = packed;
    stored = into ?? hostArrayFor(tensor);
    done = storage.place.device.read(storage.memory, byteOffsetOf(packed), bytesOfArray(stored));
    const { pending } = storage;
    if (pending && !pending.passed) done = unlessFailed(done, pending);
  } finally {
    if (packed !== tensor) packed.dispose();
  }
  await done;
  return stored;
}

const LATE =
  'This tensor depends on that call, whose failure the device could report only now. ' +
  'Overwrite all of the tensor to clear the failure, or dispose it.';

/** The failure of a call says more than that of the read which follows it, so it comes first. */
async function unlessFailed(read: Promise<void>, pending: PendingFailure): Promise<void> {
  read.catch(() => {});
  const failure = await pending.failure;
  if (!failure) return read;
  if (failure.code === 'DEVICE_LOST') throw failure;
  const { code, reason, call, line, column, cause } = failure;
  throw new OpyardError(code, `${reason}\n${LATE}`, { call, line, column, cause });
}

/** Copies a tensor to a device. Where the host can address either side, the bytes move only once. */
export async function copyTo(tensor: Tensor, type: string): Promise<Tensor> {
  checkNotRecording(tensor, 'A transfer');
  const { home, storage, shape, dtype } = tensor;
  if (type === tensor.device) return tensor.copy();
  // It belongs to no scope while it fills, since one that ended would free memory that is still being written.
  const copy = home.root.zeros(shape, { dtype, device: type });
  try {
    const { device } = copy.storage.place;
    const source = tensor.layout.contiguous && !storage.pending && storage.place.device.bytes?.(storage.memory);
    copy.storage.blank = false;
    const target = device.bytes?.(copy.memory);
    if (source) writeStored(copy, source.subarray(byteOffsetOf(tensor), byteOffsetOf(tensor) + tensor.layout.bytes));
    else if (target) await readStored(tensor, target.subarray(0, tensor.layout.bytes));
    else writeStored(copy, bytesOfArray(await readStored(tensor)));
  } catch (error) {
    copy.dispose();
    throw error;
  }
  copy.home = home;
  home.adopt(copy);
  return copy;
}

/** What {@link Tensor.read} does. */
export async function read(tensor: Tensor, into?: TypedArray | DType): Promise<TypedArray> {
  const { dtype } = tensor;
  if (typeof into === 'string') expectDType(tensor, into);
  if (into === undefined || typeof into === 'string') return decodeArray(await readStored(tensor), dtype);
  const wanted = dtypeOfArray(into);
  if (!wanted) throw new OpyardError('BAD_ARGUMENT', `read fills a typed array, not ${describeValue(into)}.`);
  checkNotTransferred(into);
  checkCount(tensor, into.length);
  const same = isHalf(dtype) ? wanted === dtype : into instanceof storageArrayOf(dtype);
  const sound = tensor.storage.pending?.passed ?? true;
  if (same && sound) return readStored(tensor, into);
  // A read that may yet fail goes through a copy too, so that a failure leaves `into` as it was.
  const stored = await readStored(tensor);
  checkAttached(into, countOf(tensor));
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
  const { device } = storage.place;
  const offset = byteOffsetOf(tensor);
  const aligned = device.alignment === 1 || (offset % 4 === 0 && bytes.length % 4 === 0);
  if (tensor.layout.contiguous && (tensor.whole || aligned)) {
    const { recorder } = tensor.home;
    if (recorder?.sketch) return recorder.sketch.write(tensor, bytes);
    if (tensor.whole) {
      storage.blank = false;
      storage.pending = undefined;
    }
    device.write(storage.memory, offset, bytes);
    recorder?.wrote(tensor, bytes);
  } else {
    using packed = tensor.home.zeros(tensor.shape, { dtype: tensor.dtype, device: tensor.device });
    writeStored(packed, bytes);
    tensor.home.copy(packed, tensor);
  }
}

/** What {@link Tensor.write} does. */
export function write(tensor: Tensor, data: HostData): void {
  writeStored(tensor, bytesFor(tensor, data));
}

/** What {@link Tensor.writeAsync} does. */
export async function writeAsync(tensor: Tensor, data: HostData): Promise<void> {
  checkNotRecording(tensor, 'writeAsync');
  const bytes = bytesFor(tensor, data);
  const { device } = tensor.storage.place;
  if (!device.writeAsync) return writeStored(tensor, bytes);
  // The upload goes to a tensor of its own, so calls made meanwhile never see half of it.
  using arriving = tensor.home.root.zeros(tensor.shape, { dtype: tensor.dtype, device: tensor.device });
  arriving.storage.blank = false;
  await device.writeAsync(arriving.storage.memory, 0, bytes);
  tensor.home.copy(arriving, tensor);
}
