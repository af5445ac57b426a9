import { lstat, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { OpyardError, blame, bytesOf, sizeOf, type DType, type Shape } from '@opyard/core';
import { draftOf } from '../drafts.js';
import { about } from '../failures.js';
import { isArchive, type Format } from '../format.js';
import { formatOf } from '../formats/index.js';
import { tiff } from '../formats/tiff/index.js';
import { unwritable, withSource } from '../files.js';
import { parseConvertOptions, type ConvertOptions } from '../options.js';
import { allocate } from '../zarr/copy.js';
import { createZarr } from '../zarr/draft.js';
import { chunksIn, defaultChunks, partIn, wholeOf, type Box } from '../zarr/grid.js';
import { isZarr } from '../zarr/names.js';
import { openZarr } from '../zarr/open.js';
import { zarrSink, type Sink } from '../zarr/sink.js';
import { zarrOptionsOf } from '../zarr/whole.js';
import { bandOf } from './bands.js';
import { flatOf, readBox, type Flat } from './flat.js';
import { fileSink } from './sinks.js';
import { flatTiff } from './tiff-rows.js';

/** The array to convert. */
interface Input {
  readonly shape: Shape;
  readonly dtype: DType;
  /** The shape of the boxes that it reads best. */
  readonly preferred: Shape;
  /** The chunks for an output that is given none. */
  readonly chunks: Shape;
  readonly overhead: number;
  /** How many boxes it takes to give one. */
  readonly copies: number;
  read(box: Box, into: Uint8Array): Promise<unknown>;
  fingerprint(): Promise<string>;
}

const MEMORY = 2 ** 28;

/** The shape of the boxes to move, if the memory allows any. */
function planBand(input: Input, sink: Sink, memory = MEMORY): Shape {
  const [{ shape, copies }, width, overhead] = [input, bytesOf(input.dtype), input.overhead + sink.overhead];
  const band = bandOf(shape, sink.steps, input.preferred, width, Math.min(2 ** 31, (memory - overhead) / copies));
  const needed = overhead + copies * sizeOf(band) * width;
  if (needed <= memory) return band;
  const advice = 'Raise memory (--memory), or make the chunks smaller.';
  throw new OpyardError('LIMIT', `It needs ${Math.ceil(needed / 2 ** 20)} MiB of memory. ${advice}`);
}

/** Moves the array a band at a time. */
async function move(input: Input, sink: Sink, { memory, onProgress }: ConvertOptions): Promise<void> {
  const [{ shape }, width, band] = [input, bytesOf(input.dtype), planBand(input, sink, memory)];
  const [buffer, total] = [allocate(sizeOf(band) * width), sizeOf(shape) * width];
  let [done, resumed] = [0, 0];
  for (const index of chunksIn(wholeOf(shape), band)) {
    const box = partIn(wholeOf(shape), index, band);
    const bytes = buffer.subarray(0, sizeOf(box.shape) * width);
    if (await sink.has?.(box)) {
      resumed += bytes.length;
    } else {
      await input.read(box, bytes);
      await sink.write(box, bytes);
    }
    try {
      onProgress?.({ done: (done += bytes.length), resumed, total });
    } catch (error) {
      throw blame(error, 'onProgress', 'BAD_ARGUMENT');
    }
  }
  await sink.finish();
}

function singleFormat(path: string, code: 'BAD_FILE' | 'BAD_ARGUMENT'): Format {
  const format = formatOf(path.replace(/(\.npz|\.safetensors):.*/is, '$1'), code);
  if (!isArchive(format)) return format;
  throw new OpyardError('BAD_ARGUMENT', 'Files of several arrays are not converted. `opyard call Copy` takes those.');
}

async function toZarr(input: Input, to: string, options: ConvertOptions): Promise<void> {
  const { shape, dtype } = input;
  const job = `convert ${await input.fingerprint()}`;
  const draft = await createZarr(to, { ...zarrOptionsOf(options, input.chunks), shape, dtype, job });
  await move(input, zarrSink(draft), options).catch(async (error: unknown) => {
    // What was written is kept for the next run.
    if (!(await draft.hasChunk(wholeOf(shape).corner).catch(() => true))) await draft.remove();
    throw error;
  });
}

async function toFile(input: Input, to: string, options: ConvertOptions): Promise<void> {
  const format = singleFormat(to, 'BAD_ARGUMENT');
  if (!format.write) throw new OpyardError('BAD_ARGUMENT', 'This format is only read. Convert to .tif, .npy or .zarr.');
  if (!options.overwrite && (await lstat(to).catch(() => undefined))) {
    throw new OpyardError('BAD_ARGUMENT', 'It exists. Set overwrite (--overwrite) to replace it.');
  }
  try {
    const draft = await draftOf(resolve(to), (file) => move(input, fileSink(file, input, format, options), options));
    await draft.commit().finally(() => draft.discard());
  } catch (cause) {
    throw cause instanceof OpyardError ? cause : unwritable(to, cause);
  }
}

/** The shape of the fewest whole rows, or planes, that hold some bytes. */
function spanning(shape: Shape, elements: number): number[] {
  return shape.map((length, axis) =>
    Math.max(1, Math.min(length, Math.ceil(elements / sizeOf(shape.slice(axis + 1))) || 1)),
  );
}

function fileInput(path: string, flat: Flat, options: ConvertOptions): Input {
  const { shape, dtype, unit, order } = flat;
  const width = bytesOf(dtype);
  // A band should hold what is decoded in one go, and long runs besides.
  const preferred = order === 'F' ? shape.map(() => 1) : spanning(shape, Math.max(unit, 2 ** 16) / width);
  // Chunks are made thin enough for such a band to fit, or a strip would be decoded again for each chunk across it.
  const chunks = defaultChunks(shape, dtype);
  const bandBytes = () => sizeOf(chunks.map((length, axis) => Math.max(length, preferred[axis]!))) * width;
  for (const axis of chunks.keys()) {
    while (bandBytes() > MEMORY / 2 && chunks[axis]! > preferred[axis]!) chunks[axis] = Math.ceil(chunks[axis]! / 2);
  }
  return {
    shape,
    dtype,
    preferred,
    chunks,
    // A strip is held as it is stored, as it is expanded, and in its place.
    overhead: 3 * unit,
    copies: order === 'F' ? 2 : 1,
    read: (box, into) => about(path, async () => readBox(flat, box, into)),
    async fingerprint() {
      const { size, mtimeMs } = await stat(path);
      return JSON.stringify([resolve(path), size, mtimeMs, { ...options, memory: 0, overwrite: 0 }]);
    },
  };
}

/** Copies an array from one format to another. TIFF, .npy and Zarr are streamed. */
export function convert(from: string, to: string, given: ConvertOptions): Promise<void> {
  return about(from, async () => {
    const options = parseConvertOptions(given);
    const write = (input: Input) => about(to, () => (isZarr(to) ? toZarr : toFile)(input, to, options));
    if (isZarr(from)) {
      const array = await openZarr(from, { level: options.level });
      const read = ({ corner, shape }: Box, into: Uint8Array) => array.read(corner, shape, into);
      return write({ ...array, preferred: array.chunks, copies: 1, read });
    }
    const format = singleFormat(from, 'BAD_FILE');
    return withSource(from, async (source) => {
      const flat = await (format.outline === tiff.outline
        ? flatTiff(source, options)
        : flatOf(format, source, options));
      return write(fileInput(from, flat, options));
    });
  });
}
