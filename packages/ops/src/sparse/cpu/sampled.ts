// A product at a sparse pattern: a dot product of two contiguous rows for each entry.
import { kernel, type DType } from '@opyard/core';
import { add, addressOf, floatOf, lane, less, load, min, mul, multiplyAdd, op, prepare, v128 } from '@opyard/cpu';
import type { Expr, FunctionBuilder } from '@opyard/cpu';
import { SampledMatMul } from '../functions.js';
import { BLOCK } from '../lines.js';
import { asRowDots } from '../sampled.js';
import { givesFloats, indexAt } from './operands.js';

/** Separate sums, so that an addition need not wait for the one before. */
const SUMS = 4;

function emit(fn: FunctionBuilder, dtype: DType): void {
  const { bytes, scalar, vector } = floatOf(dtype);
  const pitch = fn.word('pitch');
  const plus = (a: Expr, b: Expr) => op(`${scalar}.add`, a, b);

  /** The dot product of the bytes from `from` to `to` of two rows. */
  function dot(a: Expr, b: Expr, from: Expr, to: Expr): Expr {
    const sums = Array.from({ length: SUMS }, () => fn.let(v128(new Uint8Array(16))));
    const at = fn.let(from);
    for (const used of [sums, sums.slice(0, 1)]) {
      fn.while(less(add(at, 16 * used.length - 1), to), () => {
        const [x, y] = [fn.let(add(a, at)), fn.let(add(b, at))];
        used.forEach((sum, i) =>
          fn.set(sum, multiplyAdd(vector, load('v128.load', x, 16 * i), load('v128.load', y, 16 * i), sum)),
        );
        fn.increment(at, 16 * used.length);
      });
    }
    const lanes = fn.let((sums as Expr[]).reduce((x, y) => op(`${vector}.add`, x, y)));
    const total = fn.let(
      Array.from({ length: 16 / bytes }, (_, i) => lane(`${vector}.extract_lane`, i, lanes)).reduce(plus),
    );
    fn.for(at, to, bytes, (rest) => {
      const [x, y] = [a, b].map((row) => load(`${scalar}.load`, add(row, rest)));
      fn.set(total, plus(total, op(`${scalar}.mul`, x!, y!)));
    });
    return total;
  }

  fn.for(fn.from, fn.to, 1, (line) => {
    const own = fn.let(add(fn.word('own'), mul(line, pitch)));
    fn.for(indexAt(fn, 'indptr', line, 'entries'), indexAt(fn, 'indptr', add(line, 1), 'entries'), 1, (entry) => {
      const other = fn.let(add(fn.word('across'), mul(indexAt(fn, 'indices', entry, 'lastRow'), pitch)));
      const y = fn.let(add(fn.word('y'), mul(entry, bytes)));
      const block = 16 * SUMS * BLOCK;
      fn.for(0, pitch, block, (from) => {
        const sum = dot(own, other, from, fn.let(min(add(from, block), pitch)));
        fn.store(`${scalar}.store`, y, plus(load(`${scalar}.load`, y), sum));
      });
    });
  });
}

/** SampledMatMul in float32 or float64. */
export const sampledMatMul = kernel(SampledMatMul, 'cpu', {
  name: 'wasm-sparse',
  handles: { sparse: true, add: true },
  accepts: givesFloats,
  calc(inputs, outputs, context) {
    const { tensor: y, dtype } = outputs.at(0);
    const { indptr, indices, own, across } = asRowDots(inputs, dtype, context);
    const [lines, depth] = own.shape as [number, number];
    const float = floatOf(dtype);
    const run = prepare(context.device, {
      addresses: ['indptr', 'indices', 'own', 'across', 'y'],
      words: { pitch: depth * float.bytes, entries: y.size, lastRow: across.shape[0]! - 1 },
      tasks: lines,
      work: y.size * (depth + 32),
      emit,
      variant: dtype,
    });
    run(...[indptr, indices, own, across, y].map(addressOf));
  },
});
