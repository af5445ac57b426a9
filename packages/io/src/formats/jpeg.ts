import { jpegHeaderOf, openJpeg } from '../codecs/jpeg.js';
import type { Format } from '../format.js';
import { calibrated, pictureOf } from '../outline.js';
import { sourceOf } from '../source.js';

const UNITS = [undefined, 'inch', 'cm'];

/** JPEG, as `[height, width]` when grey and `[height, width, 3]` otherwise. Writing it would lose values. */
export const jpeg: Format = {
  outline(source) {
    const { width, height, samples, density } = jpegHeaderOf(source);
    const unit = density && UNITS[density.unit];
    const sizes = unit && calibrated({ Y: [1 / density.y, unit], X: [1 / density.x, unit] });
    return { dtype: 'uint8', ...pictureOf(height, width, samples), ...sizes };
  },

  async read(bytes) {
    // The caller may use its bytes again while the decoder loads.
    const own = new Uint8Array(bytes);
    const header = jpegHeaderOf(sourceOf(own));
    const { shape } = pictureOf(header.height, header.width, header.samples);
    return { dtype: 'uint8', shape, data: (await openJpeg())(own, header) };
  },
};
