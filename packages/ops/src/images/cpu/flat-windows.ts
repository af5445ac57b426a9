// An average of equal pixels is that pixel, which a weighted sum may miss by a rounding. Most windows are not flat,
// and the time goes into finding that out early.
import {
  add,
  less,
  load,
  min,
  mul,
  op,
  sub,
  type Expr,
  type Float,
  type FunctionBuilder,
  type Local,
} from '@opyard/cpu';
import { VECTOR } from './vectors.js';

/**
 * False if no window of a tile is flat. The tile is in the scratch, up to `end`, in rows of `step` bytes. Each window
 * holds one of the pairs of rows that are compared. The margins, which may be copies of an edge, are left out.
 */
export function mayBeFlat(fn: FunctionBuilder, step: Expr, end: Expr, shape: Float['vector']): Local {
  const margin = fn.let(mul(fn.word('radius'), step));
  // Where a row is one pixel, a vector spans four. Its pair must not overlap it, or both might lie in the margin.
  const apart = fn.let(min(margin, mul(step, 4)));
  const spacing = fn.let(sub(add(mul(margin, 2), step), apart));
  const first = fn.let(add(fn.scratch, margin));
  const lastPair = fn.let(sub(sub(sub(end, margin), step), apart));
  const equal = fn.let(op('i32x4.splat', less(lastPair, first)));
  const compare = (row: Expr) => {
    const same = op(`${shape}.eq`, load('v128.load', row), load('v128.load', add(row, apart)));
    fn.set(equal, op('v128.or', equal, same));
  };
  fn.for(0, step, VECTOR, (column) => {
    const last = fn.let(add(lastPair, column));
    fn.for(add(first, column), last, spacing, compare);
    compare(last);
  });
  return fn.let(op('v128.any_true', equal));
}

/**
 * Gives each lane whose taps are all equal that value. It looks at no more taps than it takes to rule out every lane,
 * and in a busy image that is the two at the ends.
 */
export function keepFlat(
  fn: FunctionBuilder,
  totals: readonly Local[],
  { first, last, step, shape }: Record<'first' | 'last' | 'step', Expr> & { shape: Float['vector'] },
): void {
  const value = (address: Expr, i: number) => load('v128.load', address, VECTOR * i);
  const equal = (address: Expr, i: number) => op(`${shape}.eq`, value(first, i), value(address, i));
  const some = (masks: readonly Expr[]) =>
    op(
      'v128.any_true',
      masks.reduce((a, b) => op('v128.or', a, b)),
    );
  fn.if(some(totals.map((_, i) => equal(last, i))), () => {
    const flat = totals.map((total, i) =>
      fn.let(op('v128.and', equal(last, i), op(`${shape}.ne`, total, value(first, i)))),
    );
    const tap = fn.let(add(first, step));
    fn.while(op('i32.and', some(flat), less(tap, last)), () => {
      flat.forEach((mask, i) => fn.set(mask, op('v128.and', mask, equal(tap, i))));
      fn.increment(tap, step);
    });
    totals.forEach((total, i) => fn.set(total, op('v128.bitselect', value(first, i), total, flat[i]!)));
  });
}
