import type { StoredArray } from '../format.js';

/** A bool image as black and white uint8, which is how viewers expect a mask; any other image as it is. */
export function visible(image: StoredArray): StoredArray {
  if (image.dtype !== 'bool') return image;
  return { ...image, dtype: 'uint8', data: (image.data as Uint8Array).map((value) => value * 255) };
}
