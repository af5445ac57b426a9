// Between Zarr arrays and CPU tensors, whose memory is read into and written from in place.
import { OpyardError, bytesOf, type Runtime, type Tensor, type TensorSpec, type Workspace } from '@opyard/core';
import { openDraft, openZarr, type ZarrArray, type ZarrDraft } from '@opyard/io';
import { byteSizeOf, cellsIn, slicesOf, type Box } from '../boxes.js';
import type { Place } from './task.js';

/** How many of a box's chunks are being written at once. */
export const WRITES_AT_ONCE = 2;

/** The bytes of a CPU tensor that is row-major. */
export function bytesIn(rt: Runtime, { memory, offset, dtype, size }: Tensor): Uint8Array {
  return rt.device('cpu').bytes!(memory).subarray(offset * bytesOf(dtype), (offset + size) * bytesOf(dtype));
}

/** A CPU tensor that is about to be filled, and so is not cleared first. */
export function unfilled(workspace: Workspace, rt: Runtime, { shape, dtype }: TensorSpec): Tensor {
  return workspace.wrap(rt.device('cpu').allocate(byteSizeOf({ shape, dtype })), shape, { dtype, device: 'cpu' });
}

/** Waits for all of them, so that none still uses a tensor when the first failure is thrown. */
export async function allEnded<Value>(promises: readonly Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Fills a CPU tensor from the box of its shape at `corner`. */
export async function readInto(rt: Runtime, array: ZarrArray, corner: Box['corner'], tensor: Tensor): Promise<void> {
  if (array.dtype !== tensor.dtype)
    throw new OpyardError('BAD_FILE', `${array.location} was ${tensor.dtype} when it was opened, but has changed.`);
  await array.read(corner, tensor.shape, bytesIn(rt, tensor));
}

/** Writes a CPU tensor that covers whole chunks. */
export async function writeBox(rt: Runtime, draft: ZarrDraft, corner: Box['corner'], tensor: Tensor): Promise<void> {
  const box = { corner, shape: tensor.shape };
  const cells = cellsIn(box, draft.chunks);
  async function writeSome(): Promise<void> {
    for (const { index, part } of cells) {
      const view = tensor.slice(...slicesOf(part, box));
      using copy = view.layout.contiguous ? undefined : view.copy();
      await draft.writeChunk(index, bytesIn(rt, copy ?? view));
    }
  }
  await allEnded(Array.from({ length: WRITES_AT_ONCE }, writeSome));
}

/** Opens an input again. It must still be the array that the job was planned for. */
export async function openInput({ location, level, stamp, concurrency }: Place): Promise<ZarrArray> {
  const array = await openZarr(location, { level, concurrency });
  if (stamp === undefined || stamp === array.stamp) return array;
  const reason = "It was replaced after it was opened. Open it again, or go on from what 'save' gave.";
  // A URL's query may be a secret.
  throw new OpyardError('BAD_FILE', reason, { call: location.replace(/^(https?:[^?]*).*/s, '$1') });
}

/** The arrays that some tasks use, each opened once. */
export class OpenArrays {
  readonly #opened = new Map<string, Promise<ZarrArray>>();

  /** An input, or with `job` a draft. */
  open(place: Place): Promise<ZarrArray> {
    const { location, job, level, stamp } = place;
    const key = JSON.stringify([location, job, level, stamp]);
    if (!this.#opened.has(key))
      this.#opened.set(key, job === undefined ? openInput(place) : openDraft(location, { job }));
    return this.#opened.get(key)!;
  }

  draft({ location, job }: { readonly location: string; readonly job: string }): Promise<ZarrDraft> {
    return this.open({ location, job }) as Promise<ZarrDraft>;
  }
}
