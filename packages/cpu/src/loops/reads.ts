// The `read` statement: the cells of a tensor at indices that the routine has computed.
import { bytesOf, type Cell } from '@opyard/core';
import { add, mul, op, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import { gather, loadDense } from './cells.js';
import { allOf, type Ramp, type Value } from './hints.js';
import { EACH_LANE, LANES, blend, extract, laneNumbers, pick, type Lanes } from './lanes.js';

/** A read whose lanes count only where `inside` holds, and are `otherwise` elsewhere. */
export interface Guard {
  readonly inside: Value;
  readonly otherwise: Value;
  /** The index in the lanes that are inside. */
  readonly ramp: Ramp | undefined;
}

/** The address of a cell of the input that `read` statements know by this number. */
export const cellAddress = (fn: FunctionBuilder, input: number, cell: Cell, index: Expr): Expr =>
  add(fn.word(`lookup${input}`), mul(index, bytesOf(cell)));

/** What a read takes its cells from. */
interface Read {
  readonly address: (index: Expr) => Expr;
  readonly cell: Cell;
  readonly index: Value;
  readonly guard: Guard | undefined;
  /** Each lane's address, if that takes more than `address`. */
  readonly addresses?: () => Expr[];
}

/** Emits a read at an index that differs between lanes, in the cheapest way that its hints allow at run time. */
export function emitRead(
  fn: FunctionBuilder,
  { address, cell, index, guard, addresses: given }: Read,
  set: (group: number, lanes: Lanes) => void,
): void {
  const guarded = (group: number, lanes: Lanes) =>
    set(group, guard ? blend(guard.inside.groups[group]![0]!, lanes, guard.otherwise.groups[group]!) : lanes);
  const steps = ({ valid, step }: Ramp, by: number) => allOf(valid, op('i32.eq', step, by));

  function along({ first }: Ramp, step: 1 | 2, give: typeof set): void {
    const start = fn.let(address(first));
    const dense = (i: number) => loadDense(fn, cell, start, i * LANES * bytesOf(cell));
    index.groups.forEach((_, i) => give(i, step === 1 ? dense(i) : pick(dense(2 * i), dense(2 * i + 1), [0, 2, 4, 6])));
  }

  const addresses = (indices: Lanes) => given?.() ?? EACH_LANE.map((lane) => address(extract('int32', indices, lane)));
  const gathered = () => index.groups.forEach((indices, i) => guarded(i, gather(fn, cell, addresses(indices))));

  /** With one lane inside, the others are near enough to the tensor to be loaded and dropped. */
  function partly({ inside, ramp }: Guard): void {
    if (!ramp) return gathered();
    const some = op(
      'v128.any_true',
      inside.groups.map(([mask]) => mask!).reduce((a, b) => op('v128.or', a, b)),
    );
    fn.if(allOf(steps(ramp, 1), some), () => along(ramp, 1, guarded), gathered);
  }

  const { ramp } = index;
  if (ramp) {
    return fn.if(
      steps(ramp, 1),
      () => along(ramp, 1, set),
      () =>
        fn.if(
          steps(ramp, 2),
          () => along(ramp, 2, set),
          () => (guard ? partly(guard) : gathered()),
        ),
    );
  }
  // Even so, neighbouring lanes often read neighbouring cells.
  index.groups.forEach((indices, i) => {
    const first = extract('int32', indices, 0);
    const consecutive = op('i32x4.eq', indices[0]!, op('i32x4.add', op('i32x4.splat', first), laneNumbers(fn)));
    fn.if(
      op('i32x4.all_true', consecutive),
      () => guarded(i, loadDense(fn, cell, address(first))),
      () => guarded(i, gather(fn, cell, addresses(indices))),
    );
  });
}
