import type { DType, Shape } from '@opyard/core';

/** The distance from one pixel to the next along an axis. */
export interface PixelSize {
  readonly size: number;
  readonly unit?: string;
}

/** A column of a table. */
export interface Column {
  /** Its place in the file, from 0, as the option `columns` takes it. */
  readonly position: number;
  readonly name?: string;
  /** A column of text cannot be loaded. */
  readonly holds: 'numbers' | 'text';
  /** How many of its cells are empty, or hold a word such as NA. */
  readonly missing: number;
}

/** What a file says of its array. */
export interface Outline {
  readonly dtype: DType;
  readonly shape: Shape;
  /** In a .npz or .safetensors file, the array's name. */
  readonly name?: string;
  /** The notes of a .safetensors file, the same for each of its arrays. */
  readonly metadata?: Readonly<Record<string, string>>;
  /** Of an image, a letter for each axis, such as 'ZCYX'. S is a pixel's samples, I pages, and Q unknown. */
  readonly axes?: string;
  /** By the letter of an axis. */
  readonly pixelSizes?: Readonly<Record<string, PixelSize>>;
  /** What the option `axes` would give, where that differs. */
  readonly withAxes?: { readonly shape: Shape; readonly axes: string };
  readonly columns?: readonly Column[];
  /** Of a Zarr array, the shape of a chunk. */
  readonly chunks?: Shape;
  /** Of an OME-Zarr image, how many levels its pyramid has. */
  readonly levels?: number;
}

/** The part of an outline that gives pixel sizes, without those that are unknown or senseless. */
export function calibrated(sizes: Record<string, readonly [size: number, unit?: string]>): Pick<Outline, 'pixelSizes'> {
  const known = Object.entries(sizes).filter(([, [size]]) => size > 0 && size < Infinity);
  const entries = known.map(([axis, [size, unit]]) => [axis, unit ? { size, unit } : { size }] as const);
  return entries.length > 0 ? { pixelSizes: Object.fromEntries(entries) } : {};
}

/** The shape and axes of one picture. */
export function pictureOf(height: number, width: number, samples: number): { shape: Shape; axes: string } {
  return samples === 1 ? { shape: [height, width], axes: 'YX' } : { shape: [height, width, samples], axes: 'YXS' };
}
