// A float sum drifts when thousands of terms are added to it one by one. So where many updates have one position, all
// but the first are added in blocks, each into a spare row; the spare rows are then updates in their turn.
import type { KernelContext, Tensor } from '@opyard/core';
import { add, atLeast, less, load, mul, op, type FunctionBuilder } from '@opyard/cpu';
import { arrayOf, launchOn } from '../../cpu-tensors.js';
import { BLOCK } from '../scatter-sorted.js';

/** Where the updates of a crowded Scatter go. */
export interface Spill {
  /** For each update, its spare row counted from 1; or 0 if it goes straight to its position. */
  readonly rows: Tensor;
  /** The position of each spare row. */
  readonly owners: Tensor;
}

/** A position's entry in the table holds its present spare row above these bits, and how full that is in them. */
const FILL_BITS = 8;

/** Counts the positions that are equal under `mask` in a byte each, and stops at the first that has too many. */
function emitCensus(fn: FunctionBuilder): void {
  const [at, most] = [fn.let(fn.word('positions')), fn.let(0)];
  const end = fn.let(add(at, mul(fn.word('count'), 4)));
  fn.repeat(() => {
    const address = fn.let(add(fn.word('table'), op('i32.and', load('i32.load', at), fn.word('mask'))));
    fn.set(most, load('i32.load8_u', address));
    fn.store('i32.store8', address, add(most, 1));
    fn.increment(at, 4);
    return op('i32.and', less(at, end), less(most, BLOCK));
  });
  fn.store('i32.store', fn.word('result'), atLeast(most, BLOCK));
}

function emitSpill(fn: FunctionBuilder): void {
  const spares = fn.let(0);
  fn.for(0, mul(fn.word('count'), 4), 4, (at) => {
    const position = fn.let(load('i32.load', add(fn.word('positions'), at)));
    const address = fn.let(add(fn.word('table'), mul(position, 4)));
    const entry = fn.let(load('i32.load', address));
    fn.if(op('i32.and', entry, BLOCK), () => {
      fn.store('i32.store', add(fn.word('owners'), mul(spares, 4)), position);
      fn.increment(spares, 1);
      fn.set(entry, op('i32.shl', spares, FILL_BITS));
    });
    fn.store('i32.store', address, add(entry, 1));
    fn.store('i32.store', add(fn.word('rows'), at), op('i32.shr_u', entry, FILL_BITS));
  });
  fn.store('i32.store', fn.word('result'), spares);
}

/** The spare rows that some positions along an axis need, if they need any. */
export function spillOf(
  positions: Tensor,
  length: number,
  { device, empty }: Pick<KernelContext, 'device' | 'empty'>,
): Spill | undefined {
  const count = positions.size;
  if (count <= BLOCK) return undefined;
  // The census's table is never much larger than the indices, however long the axis. A false alarm costs only time.
  const entries = 2 ** Math.ceil(Math.log2(Math.min(length, count)));
  const result = empty([1], 'int32');
  const run = (emit: typeof emitSpill, given: Record<string, Tensor>) => {
    launchOn(
      device,
      { positions, result, ...given },
      { emit, words: { count, mask: entries - 1 }, tasks: 1, work: count },
    );
    return arrayOf(result)[0]!;
  };
  if (!run(emitCensus, { table: empty([entries], 'uint8') })) return undefined;
  const [rows, owners] = [empty([count], 'int32'), empty([Math.floor(count / BLOCK)], 'int32')];
  const spares = run(emitSpill, { table: empty([length], 'int32'), rows, owners });
  return spares > 0 ? { rows, owners: owners.slice([0, spares]) } : undefined;
}
