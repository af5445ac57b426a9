// The matrix of patches (im2col): a row for each tap of each channel, and a column for each result of a block.
import type { Device, DType } from '@opyard/core';
import { add, floatOf, less, load, min, mul, op, prepare, select, splat, sub } from '@opyard/cpu';
import type { Arg, Expr, FunctionBuilder } from '@opyard/cpu';
import { rangesOf, type Geometry, type Range } from './geometry.js';

/** A block's patches have about this many elements, to stay in the caches, but enough columns to pay for packing the filters. */
const BLOCK = { elements: 2 ** 20, columns: 1024 };

/** Some of the results: whole images, whole rows of one image, or a part of one row. */
export type Block = readonly [images: Range, rows: Range, columns: Range];

/** How many pixels a block has. */
export const pixelsOf = (block: Block): number => block.reduce((size, [start, end]) => size * (end - start), 1);

/** The most pixels that a block of this convolution may have. */
export const blockSizeOf = ({ depth, groups }: Geometry): number =>
  Math.max(BLOCK.columns, BLOCK.elements / (depth * groups));

/** Divides the results into blocks. None is larger than the first. */
export function blocksOf(g: Geometry): Block[] {
  const [{ outHeight, outWidth }, most] = [g.window, blockSizeOf(g)];
  const [rows, columns] = [rangesOf(outHeight, most / outWidth), rangesOf(outWidth, most)];
  // A block of several images needs a copy of its results, which large ones can do without.
  const together = outHeight * outWidth < BLOCK.columns / 2 ? most / (outHeight * outWidth) : 1;
  return rangesOf(g.batch, together).flatMap((images) =>
    rows.flatMap((down) => columns.map((across): Block => [images, down, across])),
  );
}

/** `gather` copies images to patches. `scatter` adds each element of the patches to the pixel that it stands for. */
export type Direction = 'gather' | 'scatter';

interface Variant {
  readonly dtype: DType;
  readonly direction: Direction;
  /** Whether neighbours in a row of the patches are neighbours in the image. */
  readonly isDense: boolean;
}

/** A task is a channel, so no two add to one pixel. */
function emit(fn: FunctionBuilder, { dtype, direction, isDense }: Variant): void {
  const { bytes, scalar, vector, splat: loadOne, store: storeOne } = floatOf(dtype);
  const word = (name: string) => fn.word(name);
  const [columns, stride] = [fn.let(sub(word('right'), word('left'))), word('strideX')];
  const lineBytes = fn.let(mul(columns, bytes));
  /** How many steps along a row it takes to cover a distance. */
  const stepsFor = (distance: Expr) =>
    min(columns, select(op('i32.gt_s', distance, 0), add(op('i32.div_u', sub(distance, 1), stride), 1), 0));

  function clear(line: Expr, from: Arg, to: Arg): void {
    if (direction === 'gather') fn.for(from, to, bytes, (at) => fn.store(storeOne, add(line, at), splat(fn, 0), 0, 0));
  }

  function move(line: Expr, source: Expr, from: Expr, to: Expr): void {
    const [cell, pixel, end] = [fn.let(add(line, from)), fn.let(source), fn.let(add(line, to))];
    const advance = (cells: number) => (fn.increment(cell, cells), fn.increment(pixel, mul(stride, cells)));
    if (isDense) {
      fn.while(less(add(cell, 15), end), () => {
        if (direction === 'gather') fn.store('v128.store', cell, load('v128.load', pixel));
        else fn.store('v128.store', pixel, op(`${vector}.add`, load('v128.load', pixel), load('v128.load', cell)));
        advance(16);
      });
    }
    fn.while(less(cell, end), () => {
      const [own, other] = [load(`${scalar}.load`, cell), load(`${scalar}.load`, pixel)];
      if (direction === 'gather') fn.store(storeOne, cell, load(loadOne, pixel), 0, 0);
      else fn.store(`${scalar}.store`, pixel, op(`${scalar}.add`, other, own));
      advance(bytes);
    });
  }

  const size = mul(mul(sub(word('last'), word('first')), sub(word('bottom'), word('top'))), lineBytes);
  fn.for(fn.from, fn.to, 1, (channel) => {
    const line = fn.let(add(word('patches'), mul(mul(channel, mul(word('filterHeight'), word('filterWidth'))), size)));
    fn.for(0, word('filterHeight'), 1, (i) => {
      fn.for(0, word('filterWidth'), 1, (j) => {
        // Of each line, the columns from `start` to before `end` are inside the image.
        const shift = fn.let(sub(add(mul(word('left'), stride), mul(j, word('dilationX'))), word('padLeft')));
        const start = fn.let(mul(stepsFor(sub(0, shift)), bytes));
        const end = fn.let(mul(stepsFor(sub(word('width'), shift)), bytes));
        const corner = fn.let(add(word('images'), add(mul(shift, bytes), mul(start, stride))));
        fn.for(word('first'), word('last'), 1, (image) => {
          const plane = fn.let(mul(add(mul(image, word('channels')), channel), word('height')));
          fn.for(word('top'), word('bottom'), 1, (result) => {
            const row = fn.let(sub(add(mul(result, word('strideY')), mul(i, word('dilationY'))), word('padTop')));
            const inside = () => {
              clear(line, 0, start);
              move(line, add(corner, mul(mul(add(plane, row), word('width')), bytes)), start, end);
              clear(line, end, lineBytes);
            };
            fn.if(less(row, word('height')), inside, () => clear(line, 0, lineBytes));
            fn.increment(line, lineBytes);
          });
        });
      });
    });
  });
}

/** Moves one block between the images and the patches at two addresses. */
export type Mover = (images: number, patches: number, block: Block) => void;

export function prepareMover(device: Device, dtype: DType, direction: Direction, g: Geometry, largest: Block): Mover {
  const run = prepare(device, {
    emit,
    variant: { dtype, direction, isDense: g.window.strideX === 1 },
    addresses: ['images', 'patches', 'first', 'last', 'top', 'bottom', 'left', 'right'],
    words: { ...g.window, channels: g.channels },
    tasks: g.channels,
    work: g.groups * g.depth * pixelsOf(largest),
  });
  return (images, patches, block) => run(images, patches, ...block.flat());
}
