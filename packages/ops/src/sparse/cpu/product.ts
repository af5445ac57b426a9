// A sparse matrix times a dense one: each row of the result is a weighted sum of dense rows, held in registers.
import { kernel, type DType } from '@opyard/core';
import { add, addressOf, floatOf, less, load, min, mul, multiplyAdd, op, prepare, v128 } from '@opyard/cpu';
import type { CpuDevice, Expr, FunctionBuilder } from '@opyard/cpu';
import { MatMul } from '../../products/functions.js';
import { BLOCK } from '../lines.js';
import { byRows, oneIsSparse, type RowProduct } from '../product.js';
import { givesFloats, indexAt } from './operands.js';

/** The widths, in vectors, of the strips that cover a row. The widest leaves registers for a weight and a load. */
const STRIPS = [8, 4, 2, 1];

function emit(fn: FunctionBuilder, { dtype, ordered }: { dtype: DType; ordered: boolean }): void {
  const { bytes, vector, splat, store } = floatOf(dtype);
  const pitch = fn.word('pitch');

  /** Adds the entries from `from` to `to` to some vectors of the row at `y`, or with `single` to one element. */
  function strip(from: Expr, to: Expr, y: Expr, column: Expr, vectors: number, single = false): void {
    const sums = Array.from({ length: vectors }, () => fn.let(v128(new Uint8Array(16))));
    const cells = (address: Expr, i: number) => load(single ? splat : 'v128.load', address, 16 * i);
    const dense = fn.let(add(fn.word('dense'), column));
    fn.for(from, to, 1, (entry) => {
      const place = ordered ? indexAt(fn, 'order', entry, 'lastEntry') : entry;
      const weight = fn.let(load(splat, add(fn.word('values'), mul(place, bytes))));
      const row = fn.let(add(dense, mul(indexAt(fn, 'indices', entry, 'lastRow'), pitch)));
      sums.forEach((sum, i) => fn.set(sum, multiplyAdd(vector, weight, cells(row, i), sum)));
    });
    const target = fn.let(add(y, column));
    sums.forEach((sum, i) => {
      const total = op(`${vector}.add`, cells(target, i), sum);
      fn.store(single ? store : 'v128.store', target, total, 16 * i, single ? 0 : undefined);
    });
  }

  fn.for(fn.from, fn.to, 1, (line) => {
    const end = indexAt(fn, 'indptr', add(line, 1), 'entries');
    const y = fn.let(add(fn.word('y'), mul(line, pitch)));
    fn.for(indexAt(fn, 'indptr', line, 'entries'), end, BLOCK, (from) => {
      const [to, column] = [fn.let(min(add(from, BLOCK), end)), fn.let(0)];
      for (const vectors of STRIPS) {
        fn.while(less(add(column, 16 * vectors - 1), pitch), () => {
          strip(from, to, y, column, vectors);
          fn.increment(column, 16 * vectors);
        });
      }
      fn.for(column, pitch, bytes, (rest) => strip(from, to, y, rest, 1, true));
    });
  });
}

function multiply(device: CpuDevice, { lines, values, dense, y }: RowProduct): void {
  const { indptr, indices, order } = lines;
  const [height, width] = y.shape as [number, number];
  const float = floatOf(y.dtype);
  const run = prepare(device, {
    addresses: ['indptr', 'indices', 'order', 'values', 'dense', 'y'],
    words: {
      pitch: width * float.bytes,
      entries: values.size,
      lastEntry: values.size - 1,
      lastRow: dense.shape[0]! - 1,
    },
    tasks: height,
    work: values.size * (width + 16),
    emit,
    variant: { dtype: y.dtype, ordered: Boolean(order) },
  });
  run(...[indptr, indices, order ?? indices, values, dense, y.tensor].map(addressOf));
}

/** MatMul with one sparse factor, in float32 or float64. */
export const sparseProduct = kernel(MatMul, 'cpu', {
  name: 'wasm-sparse',
  priority: -1,
  handles: { sparse: true, strided: true, add: true },
  accepts: (inputs) => (oneIsSparse(inputs) === true ? givesFloats(inputs) : oneIsSparse(inputs)),
  calc: (inputs, outputs, context) =>
    byRows(inputs, outputs, context, (product) => multiply(context.device as CpuDevice, product)),
});
