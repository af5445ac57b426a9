// Arrays that are small enough to be tensors.
import { OpyardError, bytesOf, bytesOfArray, formatSpec, sizeOf, type Shape } from '@opyard/core';
import { elementsOf } from '../bytes.js';
import type { StoredArray } from '../format.js';
import type { LoadOptions, SaveOptions } from '../options.js';
import { createZarr } from './draft.js';
import { wholeOf } from './grid.js';
import { openZarr } from './open.js';
import { zarrSink } from './sink.js';

/** All of an array. */
export async function readZarr(location: string, { level }: LoadOptions): Promise<StoredArray> {
  const array = await openZarr(location, { level, concurrency: 8 });
  const { shape, dtype } = array;
  if (sizeOf(shape) * bytesOf(dtype) > 2 ** 31) {
    throw new OpyardError('LIMIT', `It is ${formatSpec(array)}, and at most 2 GiB are loaded. Use opyard/chunked.`);
  }
  return { shape, dtype, data: elementsOf(await array.read(wholeOf(shape).corner, shape), dtype, true) };
}

/** Those options of saving that are for Zarr. */
export function zarrOptionsOf({ compression, chunks, overwrite }: SaveOptions, usualChunks?: Shape) {
  if (compression === 'lzw') {
    throw new OpyardError('BAD_ARGUMENT', "Zarr's compression is 'none', 'zstd', 'blosc' or 'gzip'.");
  }
  return {
    chunks: chunks ?? usualChunks,
    overwrite,
    compression: compression === 'deflate' ? 'gzip' : compression,
  } as const;
}

/** Writes a whole array. A failure leaves nothing of it. */
export async function writeZarr(location: string, { shape, dtype, data }: StoredArray, options: SaveOptions) {
  const draft = await createZarr(location, { ...zarrOptionsOf(options), shape, dtype });
  try {
    await zarrSink(draft).write(wholeOf(shape), bytesOfArray(data));
  } catch (error) {
    await draft.remove().catch(() => {});
    throw error;
  }
  await draft.finish();
}
