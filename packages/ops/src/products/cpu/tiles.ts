// The inner loops of a contraction: the product of two packed blocks, one tile of registers at a time.
import { bytesOf } from '@opyard/core';
import {
  LANES,
  add,
  gather,
  inLocals,
  less,
  load,
  loadDense,
  mul,
  multiplyAdd,
  op,
  scatter,
  vectorShapeOf,
} from '@opyard/cpu';
import { storeDense, v128 } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Lanes, Local } from '@opyard/cpu';
import { TILE_ROWS, tileColumns, type Element } from './contraction.js';
import { ENTRY_BYTES, entryAt, fourOffsets, isRun } from './offsets.js';

/** A block of the result, and the panels that it is the product of. */
export interface Product {
  readonly target: Expr;
  readonly rowTable: Expr;
  readonly rows: Expr;
  readonly columnTable: Expr;
  readonly columns: Expr;
  readonly depth: Expr;
  /** The depth that the panels have room for. */
  readonly panelDepth: Expr;
  readonly left: Expr;
  readonly right: Expr;
  /** Whether the product is combined with what the target holds. */
  readonly accumulates: Expr;
  readonly combine: 'add' | 'sub';
}

/** Emits the product. Tiles advance along the rows, so that the result is written in long runs. */
export function multiplyBlocks(fn: FunctionBuilder, element: Element, product: Product): void {
  const { target, rowTable, rows, columnTable, columns, depth, panelDepth, accumulates, combine } = product;
  const [bytes, shape, width] = [bytesOf(element), vectorShapeOf(element), tileColumns(element)];

  /** The loop is not unrolled: engines then issue all its loads first, and run out of registers. */
  function tile(row: Expr, column: Expr): Local[][] {
    const left = fn.let(add(product.left, mul(mul(row, panelDepth), bytes)));
    const right = fn.let(add(product.right, mul(mul(column, panelDepth), bytes)));
    const end = fn.let(add(left, mul(depth, TILE_ROWS * bytes)));
    const zero = v128(new Int32Array(LANES));
    const sums = Array.from({ length: TILE_ROWS }, () => inLocals(fn, [zero, zero]));
    fn.repeat(() => {
      const vectors = inLocals(fn, [load('v128.load', right), load('v128.load', right, 16)]);
      sums.forEach((pair, i) => {
        const factor = fn.let(load(bytes === 4 ? 'v128.load32_splat' : 'v128.load64_splat', left, i * bytes));
        pair.forEach((sum, j) => fn.set(sum, multiplyAdd(shape, factor, vectors[j]!, sum)));
      });
      fn.increment(left, TILE_ROWS * bytes);
      fn.increment(right, width * bytes);
      return op('i32.ne', left, end);
    });
    return sums;
  }

  /** Writes four columns of a tile. Spare columns repeat the last one, and so store what it does. */
  function write(row: Expr, entry: Expr, values: readonly Lanes[]): void {
    const eachRow = (read: (start: Expr) => Lanes, store: (start: Expr, value: Lanes) => void, origin: Expr) => {
      const start = (i: number) => fn.let(add(origin, load('i32.load', entryAt(rowTable, row), i * ENTRY_BYTES)));
      fn.if(
        accumulates,
        () =>
          values.forEach((value, i) =>
            fn.if(less(add(row, i), rows), () => {
              const at = start(i);
              const combined = read(at).map((old, j) => op(`${shape}.${combine}`, old, value[j]!));
              store(at, inLocals(fn, combined));
            }),
          ),
        () => values.forEach((value, i) => store(start(i), value)),
      );
    };
    const dense = () =>
      eachRow(
        (start) => loadDense(fn, element, start),
        (start, value) => storeDense(fn, element, value, start),
        fn.let(add(target, load('i32.load', entry))),
      );
    const apart = () => {
      const offsets = inLocals(fn, fourOffsets(entry));
      const addresses = (start: Expr) => offsets.map((offset) => add(start, offset));
      eachRow(
        (start) => gather(fn, element, addresses(start)),
        (start, value) => scatter(fn, element, value, addresses(start)),
        target,
      );
    };
    fn.if(isRun(entry, bytes), dense, apart);
  }

  fn.for(0, rows, TILE_ROWS, (row) =>
    fn.for(0, columns, width, (column) => {
      const sums = tile(row, column);
      const entry = fn.let(entryAt(columnTable, column));
      if (width === LANES) return write(row, entry, sums);
      const half = (j: number) => sums.map((pair) => [pair[j]!]);
      write(row, entry, half(0));
      fn.if(less(add(column, LANES), columns), () => write(row, fn.let(entryAt(entry, LANES)), half(1)));
    }),
  );
}
