import { operandsWith, type MapLoop } from '@opyard/core';
import type { Expr } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import { forked, walkOf, type Cursor, type Span } from './cursor.js';
import { EACH_LANE, LANES, transposed, type Lanes } from './lanes.js';
import type { Plan } from './plan.js';
import { RoutineEmitter } from './routine.js';
import { alongRow, eachTile, inSteps } from './tasks.js';

/** Emits a Map or a Generate. */
export function emitMap(fn: FunctionBuilder, plan: Plan<MapLoop>): void {
  const { loop, unroll } = plan;
  const [down, axis] = [loop.shape.length - 2, loop.shape.length - 1];
  const routines = new RoutineEmitter(fn, new Map(loop.lookups.map(({ input, cell }) => [input, cell])));

  function apply(
    cursors: readonly Cursor[],
    span: Span,
    load = (cursor: Cursor, _input: number) => cursor.load(span),
  ): void {
    const results = routines.call(loop.routine, operandsWith('input', cursors).map(load));
    operandsWith('output', cursors).forEach((cursor, i) => cursor.store(span, results[i]!));
  }

  /** Loads a block of four by four down its columns, and gives it as rows. */
  const turned = (cursor: Cursor): Lanes[] =>
    transposed(
      fn,
      EACH_LANE.map((column) => cursor.fork(axis, column).load({ axis: down })),
    );

  function block(cursors: readonly Cursor[], count: Expr | undefined): void {
    const turns = ({ operand }: Cursor) =>
      !count && walkOf(operand, down) === 'dense' && walkOf(operand, axis) === 'strided';
    const blocks = operandsWith('input', cursors).map((cursor) => (turns(cursor) ? turned(cursor) : undefined));
    const span = { axis, count };
    for (const row of EACH_LANE)
      apply(forked(cursors, down, row), span, (cursor, i) => blocks[i]?.[row] ?? cursor.load(span));
  }

  eachTile(fn, plan, (rows, lengths) => {
    const [remaining, length] = [lengths[down]!, lengths[axis]!];
    if (plan.strategy === 'blocks') {
      inSteps(fn, rows, { axis: down, remaining, step: LANES }, () => {
        const cursors = forked(rows);
        alongRow(fn, cursors, { axis, length, unroll }, (_, count) => block(cursors, count));
      });
    }
    inSteps(fn, rows, { axis: down, remaining, step: 1 }, () => {
      const cursors = forked(rows);
      alongRow(fn, cursors, { axis, length, unroll }, (vectors, count) => {
        for (let vector = 0; vector < vectors; vector++) apply(cursors, { axis, vector, count });
      });
    });
  });
}
