// Moves a tile's lines between a tensor and vectors.
import { add, mul, op, type Arg, type Expr, type FunctionBuilder } from '@opyard/cpu';
import type { Complex } from '../butterfly.js';
import type { ComplexLanes } from './lanes.js';
import type { Adjacency, Tile } from './plan.js';

const LONGEST_RUN = 8;

/** How many points of a line one turn of a loop takes. */
export function runOf(length: number): number {
  let run = LONGEST_RUN;
  while (length % run !== 0) run--;
  return run;
}

/** One point of one group's lines in a tensor. */
export interface Place {
  /** Its position within the run. */
  readonly m: number;
  readonly group: number;
  readonly read: () => Complex<Expr>;
  readonly write: (point: Complex<Expr>) => void;
}

/** One side of a step. Point p of a line is `p * columns` elements from its first. */
export interface Side {
  readonly base: Expr;
  readonly lie: Adjacency;
  readonly columns: Expr;
  readonly real: boolean;
}

/** Visits each point of each group of `lines`, in unrolled runs. `start` gets a run's first point. */
export function walk(
  fn: FunctionBuilder,
  lanes: ComplexLanes,
  { length, bytes }: Tile,
  lines: readonly (readonly Expr[])[],
  { base, lie, columns, real }: Side,
  start: (first: Expr) => (place: Place) => void,
): void {
  const unit = real ? bytes : 2 * bytes;
  const firstOf = (line: Expr) =>
    lie === 'along' ? mul(line, length) : add(line, mul(mul(op('i32.div_u', line, columns), length - 1), columns));
  const cursors = (lie === 'adjacent' ? [[lines[0]![0]!]] : lines).map((group) =>
    group.map((line) => fn.let(add(base, mul(firstOf(line), unit)))),
  );
  const advance = (by: Arg) => cursors.flat().forEach((cursor) => fn.increment(cursor, by));
  const stride = fn.let(mul(columns, unit));
  const run = runOf(length);

  fn.for(0, length, run, (first) => {
    const visit = start(first);
    for (let m = 0; m < run; m++) {
      lines.forEach((_, group) => {
        const addresses = cursors[lie === 'adjacent' ? 0 : group]!;
        const offset = unit * { along: m, adjacent: group * lanes.count, apart: 0 }[lie];
        visit({
          m,
          group,
          read: () => (real ? lanes.gatherReal(addresses, offset) : lanes.gather(addresses, offset)),
          write: (point) => lanes.scatter(addresses, offset, point),
        });
      });
      if (lie !== 'along') advance(stride);
    }
    if (lie === 'along') advance(run * unit);
  });
}
