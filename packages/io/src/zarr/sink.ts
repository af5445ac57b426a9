import { bytesOf, sizeOf, type Shape } from '@opyard/core';
import { copyBox, stridesOf, withScratch } from './copy.js';
import { chunksIn, partIn, type Box } from './grid.js';
import { inLanes } from './lanes.js';
import type { ZarrDraft } from './types.js';

/** Where an array goes, a box at a time. All boxes have one shape, but for those that the array's edges cut. */
export interface Sink {
  /** A box is made of whole steps. */
  readonly steps: Shape;
  /** The bytes that it holds beside a box. */
  readonly overhead: number;
  /** Whether a box is there from an earlier run. */
  has?(box: Box): Promise<boolean>;
  write(box: Box, bytes: Uint8Array): Promise<void>;
  finish(): Promise<void>;
}

/** How many chunks, or runs of a file, are written at once. */
export const LANES = 4;

/** The chunks of a Zarr array. */
export function zarrSink(draft: ZarrDraft): Sink {
  const [{ chunks }, width] = [draft, bytesOf(draft.dtype)];
  return {
    steps: chunks,
    overhead: LANES * (sizeOf(chunks) * width + draft.writeOverhead),
    async has(box) {
      for (const index of chunksIn(box, chunks)) if (!(await draft.hasChunk(index))) return false;
      return true;
    },
    write: (box, bytes) =>
      inLanes(chunksIn(box, chunks), LANES, async (index) => {
        const [{ corner, shape }, strides] = [partIn(box, index, chunks), stridesOf(box.shape, width)];
        const start = corner.reduce((sum, at, axis) => sum + (at - box.corner[axis]!) * strides[axis]!, 0);
        await withScratch(sizeOf(shape) * width, (chunk) => {
          copyBox(
            { bytes: bytes.subarray(start), strides },
            { bytes: chunk, strides: stridesOf(shape, width) },
            shape,
            width,
          );
          return draft.writeChunk(index, chunk);
        });
      }),
    finish: () => draft.finish(),
  };
}
