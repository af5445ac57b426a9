import type { DType, Shape } from '@opyard/core';

/** How the chunks of a new array are compressed. */
export type ZarrCompression = 'none' | 'zstd' | 'blosc' | 'gzip';

/** The options of `openZarr`. */
export interface OpenZarrOptions {
  /** Of an OME-Zarr image, the level of its pyramid. 0, the default, is the largest. */
  readonly level?: number | undefined;
  /** How many chunks are read at once, by all reads of the array together; 4 unless told. */
  readonly concurrency?: number | undefined;
  /** How many bytes of decoded chunks are kept for later reads; none unless told. */
  readonly cache?: number | undefined;
}

/** The options of `createZarr`. */
export interface CreateZarrOptions {
  readonly shape: Shape;
  readonly dtype: DType;
  /** The shape of one chunk; about 4 MiB unless told. */
  readonly chunks?: Shape | undefined;
  readonly compression?: ZarrCompression | undefined;
  /** Whether an array that is there may be replaced. It stays whole until `finish`. */
  readonly overwrite?: boolean | undefined;
  /** Names the work. An unfinished array of the same job keeps its chunks; any other starts again. */
  readonly job?: string | undefined;
}

/** A Zarr array, of which any box can be read. */
export interface ZarrArray {
  /** An absolute path, or a URL. */
  readonly location: string;
  readonly shape: Shape;
  readonly dtype: DType;
  /** The shape of the least that can be decoded: in a sharded array, of an inner chunk. */
  readonly chunks: Shape;
  /** A short text for its shape, dtype and storage. It differs for an array that opyard has put in its place. */
  readonly stamp: string;
  /** The most bytes that all reads of this array hold at once, beside their results. */
  readonly overhead: number;
  /** The elements of a box, row-major, as the dtype stores them. They go to the start of `into`, if it is given. */
  read(corner: readonly number[], shape: Shape, into?: Uint8Array): Promise<Uint8Array>;
  /** A text that changes when the array does. From a web server that gives no versions, it is new each time. */
  fingerprint(): Promise<string>;
}

/** An array that is being written. No reader takes it for a whole one until `finish`. */
export interface ZarrDraft extends ZarrArray {
  readonly job: string;
  /** The most bytes that one `writeChunk` holds, beside those that it is given. */
  readonly writeOverhead: number;
  /** Stores a chunk, whole or not at all. `bytes` cover its part of the array, and must stay as they are until it ends. */
  writeChunk(index: readonly number[], bytes: Uint8Array): Promise<void>;
  hasChunk(index: readonly number[]): Promise<boolean>;
  /** Checks that every chunk is there, and makes the array the one that readers find. */
  finish(): Promise<void>;
  /** Deletes what was written. An array that it was to replace stays. */
  remove(): Promise<void>;
}
