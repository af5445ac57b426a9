// The TIFF readers on npm either lack 32-bit and signed integers or bring workers and wasm codecs, none checks a
// file's claims before allocating, and none writes compressed stacks. So only codecs come from libraries.
import { elementsOf } from '../../bytes.js';
import type { Format, StoredArray } from '../../format.js';
import { sourceOf } from '../../source.js';
import type { Expand } from './compression.js';
import { bytesIn } from './page.js';
import { pixelSizesOf } from './pixel-sizes.js';
import { readPage } from './pixels.js';
import { ownAxesOf, stackOf } from './stack.js';
import { writeTiff } from './write.js';

/** TIFF and BigTIFF. Several pages make a stack. */
export const tiff: Format = {
  outline(source, options) {
    const stack = stackOf(source, options);
    const { pages, shape, axes } = stack;
    const own = ownAxesOf(stack);
    const withAxes = own && own.axes !== axes ? { withAxes: { shape: own.shape, axes: own.axes } } : {};
    return { dtype: pages[0]!.dtype, shape, axes, ...pixelSizesOf(source, stack), ...withAxes };
  },

  read(bytes, options) {
    const { littleEndian, pages, shape } = stackOf(sourceOf(bytes), options);
    const codecs = [...new Set(pages.map(({ codec }) => codec))];

    function decode(file: Uint8Array, expands: readonly Expand[]): StoredArray {
      const [{ dtype }, length] = [pages[0]!, bytesIn(pages[0]!)];
      const stack = new Uint8Array(pages.length * length);
      pages.forEach((page, index) => {
        const into = stack.subarray(index * length, (index + 1) * length);
        readPage(sourceOf(file), page, littleEndian, expands[codecs.indexOf(page.codec)]!, into);
      });
      return { dtype, shape, data: elementsOf(stack, dtype, true) };
    }

    const opened = codecs.map((codec) => codec.open());
    if (opened.every((expand) => typeof expand === 'function')) return decode(bytes, opened);
    // The caller may use its bytes again while a codec loads.
    const own = new Uint8Array(bytes);
    return Promise.all(opened.map(async (expand) => expand)).then((expands) => decode(own, expands));
  },

  write: writeTiff,
};
