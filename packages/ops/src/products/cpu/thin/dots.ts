// What the products with weights [n, k] share: a task takes a few of their lines, and sums each with every row of x.
import { add, inLocals, lane, less, mul, op, select, shuffle, zeros } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Local } from '@opyard/cpu';
import { upTo } from './weights.js';

/** The rows of x in passes of at most four, whose sums fill half of an x86 processor's registers. */
export function passesOf(rows: number): { first: number; count: number }[] {
  const most = Math.ceil(rows / Math.ceil(rows / 4));
  return upTo(Math.ceil(rows / most)).map((i) => ({ first: i * most, count: Math.min(most, rows - i * most) }));
}

/** How many lines of the weights a task takes. */
export const linesFor = (rows: number): number => (rows <= 2 ? 4 : 2);

/** A vector of partial sums for each line of the weights and each row of x. */
export type Sums = Local[][];

/** Sums that start at zero. */
export const newSums = (fn: FunctionBuilder, lines: number, rows: number): Sums =>
  upTo(lines).map(() => upTo(rows).flatMap(() => inLocals(fn, zeros('float32'))));

/** Gives each sum a new value. */
export function update(fn: FunctionBuilder, sums: Sums, next: (sum: Local, line: number, row: number) => Expr): void {
  sums.forEach((ofLine, line) => ofLine.forEach((sum, row) => fn.set(sum, next(sum, line, row))));
}

/** Emits the tasks. `body` gets the numbers of a task's lines. It needs the words `tasks`, `n` and `y`, which is [rows, n]. */
export function eachTask(fn: FunctionBuilder, lines: number, body: (indices: Local[]) => Sums): void {
  fn.for(fn.from, fn.to, 1, (task) => {
    // The lines are far apart, so that each runs on into that of the next task. Past the last, the task's first repeats.
    const indices = upTo(lines).map((i) => {
      const index = add(task, mul(fn.word('tasks'), i));
      return fn.let(select(less(index, fn.word('n')), index, task));
    });
    body(indices).forEach((ofLine, line) =>
      ofLine.forEach((sum, row) => {
        const pairs = fn.let(op('f32x4.add', sum, shuffle(sum, sum, [2, 3, 0, 1])));
        const total = op('f32.add', lane('f32x4.extract_lane', 0, pairs), lane('f32x4.extract_lane', 1, pairs));
        fn.store('f32.store', add(fn.word('y'), mul(add(mul(fn.word('n'), row), indices[line]!), 4)), total);
      }),
    );
  });
}
