// A product whose factors must be converted first, on a CPU. MatMul's own kernel is twice as fast there as one in Tiles, so
// it gets them a slab at a time, while that is still in the cache.
import { BufferArg, type Device, type KernelContext, type Tensor } from '@opyard/core';
import { copyInto } from '../movement/parts.js';
import { MatMul } from './matmul.js';

/** A slab has about this many elements, or else this many lines: with fewer, a slab of columns is read in pieces too short. */
const SLAB = { elements: 2 ** 18, lines: 512 };

/** The rows of a product's first factor, or the columns of its second. */
export interface Lines {
  /** How many elements converting one makes: 0 if they are used as they are. */
  readonly converted: number;
  /** Runs `use` on some of them, in the dtype of the sums. */
  readonly lend: (range: readonly [number, number], use: (slab: Tensor) => void) => void;
}

/** Whether a device should multiply in slabs. */
export const prefersSlabs = ({ info }: Device): boolean => info.type === 'cpu';

function eachSlab(
  { converted, lend }: Lines,
  count: number,
  use: (slab: Tensor, range: readonly [number, number]) => void,
): void {
  const step = Math.min(count, Math.max(SLAB.lines, Math.floor(SLAB.elements / converted)));
  for (let first = 0; first < count; first += step) {
    const range = [first, Math.min(first + step, count)] as const;
    lend(range, (slab) => use(slab, range));
  }
}

/** Writes the product of `rows` and `columns` to `y`, which is [..., m, n]. */
export function multiplyInSlabs(
  rows: Lines,
  columns: Lines,
  y: BufferArg,
  { call, calc }: Pick<KernelContext, 'call' | 'calc'>,
): void {
  const batch = y.shape.slice(2).map(() => null);
  eachSlab(columns, y.shape.at(-1)!, (b, across) =>
    eachSlab(rows, y.shape.at(-2)!, (a, down) => {
      const part = new BufferArg(y.tensor.slice(...batch, down, across), y.mode);
      if (a.dtype === y.dtype) return calc(MatMul, [a, b], [part]);
      using sums = call(MatMul, [a, b])[0];
      copyInto(calc, sums, part);
    }),
  );
}

/** The lines of a stack of matrices along `axis`, -2 or -1, cast to `dtype`. */
export function linesOf(x: Tensor, axis: -2 | -1, dtype: Tensor['dtype'], call: KernelContext['call']): Lines {
  // Batches that only repeat are cast once.
  const distinct = x.strides.slice(0, -2).map((stride) => (stride === 0 ? ([0, 1] as const) : null));
  return {
    converted: x.dtype === dtype ? 0 : x.slice(...distinct).size / x.shape.at(axis)!,
    lend(range, use) {
      const slab = x.slice(...x.shape.slice(0, axis).map(() => null), range);
      if (x.dtype === dtype) return use(slab);
      // Casting is fastest in the order that the elements have in memory.
      const axes = [...x.shape.keys()];
      const order = Math.abs(x.strides.at(-2)!) < Math.abs(x.strides.at(-1)!) ? [...axes.slice(0, -2), -1, -2] : axes;
      using cast = call('Cast', [slab.slice(...distinct).transpose(order)], { dtype })[0];
      use(cast.transpose(order).broadcastTo(slab.shape));
    },
  };
}
