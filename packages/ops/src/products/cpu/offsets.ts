// Tables of byte offsets, one entry for each index of a block. They hide how many axes an index runs over.
import { EACH_LANE, LANES, add, laneNumbers, less, load, min, mul, op, sub, v128 } from '@opyard/cpu';
import type { Arg, Expr, FunctionBuilder } from '@opyard/cpu';

/** An entry is an i32. */
export const ENTRY_BYTES = 4;
/** A table goes on for this many entries that repeat its last, so that a partial tile touches only real cells. */
export const SPARE_ENTRIES = 8;

/** A list of axes. The kernel has the words `<name><n>` for each length, and `<name><n><side>` for each stride. */
export interface Axes {
  readonly name: string;
  readonly rank: number;
}

/** Where a flat index over some axes leads in each of `sides`, and its index along the last axis. */
export function locate(fn: FunctionBuilder, { name, rank }: Axes, flat: Expr, sides: readonly string[]) {
  const lengths = Array.from({ length: rank }, (_, axis) => fn.word(`${name}${axis}`));
  const indices = fn.unravel(flat, lengths);
  const offsets = sides.map((side) =>
    indices.map((index, axis) => mul(index, fn.word(`${name}${axis}${side}`))).reduce(add),
  );
  return { offsets, last: indices.at(-1)! };
}

/** Fills the table of each side with the offsets of `count` indices from `first`. */
export function fillTables(
  fn: FunctionBuilder,
  axes: Axes,
  { first, count }: { first: Expr; count: Expr },
  tables: Readonly<Record<string, Expr>>,
): void {
  const inner = `${axes.name}${axes.rank - 1}`;
  const done = fn.let(0);
  fn.repeat(() => {
    const { offsets, last } = locate(fn, axes, add(first, done), Object.keys(tables));
    const end = fn.let(add(done, min(sub(fn.word(inner), last), sub(count, done))));
    Object.entries(tables).forEach(([side, table], i) => {
      const stride = fn.let(op('i32x4.splat', fn.word(`${inner}${side}`)));
      const entries = fn.let(op('i32x4.add', op('i32x4.splat', offsets[i]!), op('i32x4.mul', laneNumbers(fn), stride)));
      fn.for(done, end, LANES, (at) => {
        fn.store('v128.store', entryAt(table, at), entries);
        fn.set(entries, op('i32x4.add', entries, op('i32x4.shl', stride, 2)));
      });
    });
    fn.set(done, end);
    return less(done, count);
  });
  for (const table of Object.values(tables)) {
    const last = fn.let(entryAt(table, sub(count, 1)));
    const repeated = fn.let(load('v128.load32_splat', last));
    for (let entry = 0; entry < SPARE_ENTRIES; entry += LANES)
      fn.store('v128.store', last, repeated, (1 + entry) * ENTRY_BYTES);
  }
}

/** The address of a table's entry. */
export const entryAt = (table: Expr, index: Arg): Expr => add(table, mul(index, ENTRY_BYTES));

/** The four offsets from an entry on. */
export const fourOffsets = (entry: Expr): Expr[] => EACH_LANE.map((i) => load('i32.load', entry, i * ENTRY_BYTES));

/** Whether the four offsets from an entry on lead to cells of `bytes` that follow each other. */
export function isRun(entry: Expr, bytes: number): Expr {
  const gaps = op('i32x4.sub', load('v128.load', entry), load('v128.load32_splat', entry));
  return op('i32x4.all_true', op('i32x4.eq', gaps, v128(Int32Array.from(EACH_LANE, (i) => i * bytes))));
}
