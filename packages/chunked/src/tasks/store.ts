// Between Zarr arrays and CPU tensors, whose memory is read into and written from in place.
import { OpyardError, sameShape, type Runtime, type Tensor } from '@opyard/core';
import { openDraft, openZarr, type ZarrArray, type ZarrDraft } from '@opyard/io';
import { cellsIn, slicesOf, type Box } from '../boxes.js';
import type { Place } from './task.js';

/** How many of a box's chunks are being written at once. */
export const WRITES_AT_ONCE = 2;

/** The bytes of a CPU tensor that is row-major and has all of its storage. */
export const bytesIn = (rt: Runtime, tensor: Tensor): Uint8Array => rt.device('cpu').bytes!(tensor.memory);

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
      using copy = sameShape(part.shape, box.shape) ? undefined : tensor.slice(...slicesOf(part, box)).copy();
      await draft.writeChunk(index, bytesIn(rt, copy ?? tensor));
    }
  }
  await allEnded(Array.from({ length: WRITES_AT_ONCE }, writeSome));
}

/** The arrays that some tasks use, each opened once. */
export class OpenArrays {
  readonly #opened = new Map<string, Promise<ZarrArray>>();

  /** An input, or with `job` a draft. */
  open({ location, job, level, concurrency }: Place): Promise<ZarrArray> {
    const key = JSON.stringify([location, job, level]);
    if (!this.#opened.has(key))
      this.#opened.set(
        key,
        job === undefined ? openZarr(location, { level, concurrency }) : openDraft(location, { job }),
      );
    return this.#opened.get(key)!;
  }

  draft({ location, job }: { readonly location: string; readonly job: string }): Promise<ZarrDraft> {
    return this.open({ location, job }) as Promise<ZarrDraft>;
  }
}
