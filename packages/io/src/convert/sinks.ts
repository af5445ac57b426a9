import type { FileHandle } from 'node:fs/promises';
import { OpyardError, bytesOf, type DType, type Shape } from '@opyard/core';
import { elementsOf } from '../bytes.js';
import type { Format } from '../format.js';
import { npy } from '../formats/npy.js';
import { tiff } from '../formats/tiff/index.js';
import { HEADER_BYTES, tiffPlanOf, type Strip } from '../formats/tiff/write.js';
import type { SaveOptions } from '../options.js';
import type { Box } from '../zarr/grid.js';
import { inLanes } from '../zarr/lanes.js';
import { LANES, type Sink } from '../zarr/sink.js';
import { runsOf } from './flat.js';

interface Spec {
  readonly shape: Shape;
  readonly dtype: DType;
}

async function writeAt(file: FileHandle, position: number, bytes: Uint8Array): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    done += (await file.write(bytes, done, Math.min(bytes.length - done, 2 ** 30), position + done)).bytesWritten;
  }
}

function npySink(file: FileHandle, { shape, dtype }: Spec): Sink {
  const header = npy.write({ shape, dtype, data: new Uint8Array() });
  return {
    steps: shape.map(() => 1),
    overhead: 0,
    write: (box, bytes) =>
      inLanes(runsOf(box, shape, bytesOf(dtype), bytes), LANES, ([start, run]) =>
        writeAt(file, header.length + start, run),
      ),
    finish: () => writeAt(file, 0, header),
  };
}

/** A strip is this large or a little larger, so that a reader need not decode a large page whole. */
const STRIP_BYTES = 2 ** 16;

function tiffSink(file: FileHandle, { shape, dtype }: Spec, options: SaveOptions): Sink {
  if (dtype === 'bfloat16') throw new OpyardError('DTYPE_MISMATCH', 'TIFF has no bfloat16. Cast it to float32 first.');
  const plan = tiffPlanOf({ shape, dtype: dtype === 'bool' ? 'uint8' : dtype }, options, STRIP_BYTES);
  const { pageBytes, stripBytes, stripsPerPage, rowsPerStrip, rowAxis } = plan;
  const compressed = (options.compression ?? 'none') !== 'none';
  const strips: Strip[] = [];
  let end = HEADER_BYTES;

  /** Strips that are not compressed lie in order, so that the stack can be mapped into memory. Others lie as they come. */
  function* piecesOf(box: Box, bytes: Uint8Array) {
    for (const [start, run] of runsOf(box, shape, bytesOf(dtype), bytes)) {
      for (let at = 0; at < run.length;) {
        const [page, inPage] = [Math.floor((start + at) / pageBytes), (start + at) % pageBytes];
        const length = Math.min(stripBytes, pageBytes - inPage);
        const [strip, offset] = [
          plan.compress(run.subarray(at, at + length)),
          compressed ? end : HEADER_BYTES + start + at,
        ];
        strips[page * stripsPerPage + inPage / stripBytes] = [offset, strip.length];
        end += strip.length;
        at += length;
        if (compressed) yield [offset, strip] as const;
      }
      if (!compressed) yield [HEADER_BYTES + start, run] as const;
    }
  }

  return {
    steps: shape.map((length, axis) => (axis < rowAxis ? 1 : axis === rowAxis ? rowsPerStrip : length)),
    overhead: LANES * stripBytes,
    write(box, bytes) {
      if (dtype === 'bool') for (let i = 0; i < bytes.length; i++) bytes[i] &&= 255;
      return inLanes(piecesOf(box, bytes), LANES, ([offset, piece]) => writeAt(file, offset, piece));
    },
    async finish() {
      const { header, directories } = plan.describe(strips, end);
      await writeAt(file, end, directories);
      await writeAt(file, 0, header);
    },
  };
}

/** A format that is made in memory. */
function wholeSink(file: FileHandle, { shape, dtype }: Spec, format: Format, options: SaveOptions): Sink {
  let all: Uint8Array = new Uint8Array();
  return {
    steps: shape.map((length) => Math.max(1, length)),
    overhead: 0,
    write: async (_, bytes) => void (all = bytes),
    finish: () => writeAt(file, 0, format.write!({ shape, dtype, data: elementsOf(all, dtype, true) }, options)),
  };
}

/** An open file of a format. */
export function fileSink(file: FileHandle, spec: Spec, format: Format, options: SaveOptions): Sink {
  if (format === npy) return npySink(file, spec);
  return format === tiff ? tiffSink(file, spec, options) : wholeSink(file, spec, format, options);
}
