import { POSITION, bytesOf, operandsWith, type MapLoop } from '@opyard/core';
import { load, min, sub, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import { forked, isPacked, walkOf, type Cursor, type Span } from './cursor.js';
import { EACH_LANE, LANES, inLocals, pick, type Lanes } from './lanes.js';
import { isLong } from './map-plan.js';
import { CACHE_LINE, type Plan } from './plan.js';
import { RoutineEmitter } from './routine.js';
import { FETCHED_RUNS, fetchRows, withTransposed } from './transpose.js';
import { alongRow, eachTile, inSteps } from './tasks.js';

/** Whether a loop stores its one input as it is. */
function onlyMoves({ routine: { inputs, body, outputs }, operands }: MapLoop): boolean {
  const [from, to] = operands;
  const unchanged = body.length === 0 && outputs[0] === inputs[0] && from!.cell === to?.cell;
  return unchanged && operands.length === 2 && from!.slot !== POSITION;
}

/** Emits a Map or a Generate. */
export function emitMap(fn: FunctionBuilder, plan: Plan<MapLoop>): void {
  const { loop, unroll } = plan;
  const [down, axis] = [loop.shape.length - 2, loop.shape.length - 1];
  const reads = loop.lookups.length > 0;
  const long = unroll > 1 && isLong(loop);
  const routines = new RoutineEmitter(fn, new Map(loop.lookups.map(({ input, cell }) => [input, cell])));

  /** Runs the routine on `count` vectors in step, from the span's on. */
  function apply(cursors: readonly Cursor[], span: Span, count: number): void {
    const inputs = operandsWith('input', cursors).map((cursor) => cursor.value(span, count));
    const results = routines.callOnGroups(loop.routine, inputs, count);
    operandsWith('output', cursors).forEach((cursor, i) =>
      results[i]!.forEach((lanes, group) => cursor.store({ ...span, vector: span.vector! + group }, lanes)),
    );
  }

  /** Short rows, four at a time: `width` vectors, whose lanes run on from one row into the next. */
  function packedRows(cursors: readonly Cursor[], remaining: Local): void {
    const width = loop.shape[axis]!;
    const pointsOf = (vector: number) =>
      EACH_LANE.map((lane) => [Math.floor((LANES * vector + lane) / width), (LANES * vector + lane) % width] as const);
    const vectors = Array.from({ length: width }, (_, vector) => vector);
    const repeated = operandsWith('input', cursors).map((cursor) =>
      walkOf(cursor.operand, down) === 'same'
        ? vectors.map((vector) => inLocals(fn, cursor.loadAt([down, axis], pointsOf(vector))))
        : undefined,
    );
    function lanesOf(cursor: Cursor, vector: number): Lanes {
      if (cursor.operand.slot !== POSITION && isPacked(cursor.operand, loop)) return cursor.load({ axis, vector });
      if (walkOf(cursor.operand, axis) !== 'same') return cursor.loadAt([down, axis], pointsOf(vector));
      const column = inLocals(fn, cursor.load({ axis: down }));
      return pick(column, column, pointsOf(vector).map(([row]) => row) as [number, number, number, number]);
    }
    inSteps(fn, cursors, { axis: down, remaining, step: LANES }, () => {
      for (const vector of vectors) {
        const inputs = operandsWith('input', cursors).map(
          (cursor, i) => repeated[i]?.[vector] ?? lanesOf(cursor, vector),
        );
        const results = routines.call(loop.routine, inputs);
        operandsWith('output', cursors).forEach((cursor, i) => cursor.store({ axis, vector }, results[i]!));
      }
    });
  }

  /** Copies whole lines of a row as bytes. Through the lanes, narrow cells would go only four at a time. */
  function moveLines(cursors: readonly Cursor[], remaining: Local): void {
    const [from, to] = cursors as [Cursor, Cursor];
    inSteps(fn, cursors, { axis, remaining, step: CACHE_LINE / bytesOf(to.operand.cell) }, () => {
      for (let at = 0; at < CACHE_LINE; at += 16)
        fn.store('v128.store', to.address, load('v128.load', from.address, at), at);
    });
  }

  function plainRows(rows: readonly Cursor[], remaining: Local, length: Expr): void {
    inSteps(fn, rows, { axis: down, remaining, step: 1 }, () => {
      const cursors = forked(rows);
      const left = fn.let(length);
      if (onlyMoves(loop) && cursors.every(({ operand }) => walkOf(operand, axis) === 'dense'))
        moveLines(cursors, left);
      alongRow(fn, cursors, { axis, length: left, unroll, compact: !reads && long }, (vectors, count) => {
        // In step, reads share their index arithmetic, and long chains of operations overlap. Short ones need not.
        const together = reads || long ? vectors : 1;
        for (let vector = 0; vector < vectors; vector += together) apply(cursors, { axis, vector, count }, together);
      });
    });
  }

  eachTile(fn, plan, (first, lengths) => {
    const [height, across] = [lengths[down]!, { axis, length: lengths[axis]! }];
    if (plan.strategy === 'packed') packedRows(first, height);
    if (plan.viaScratch.length === 0) return plainRows(first, height, across.length);
    withTransposed(fn, plan, first, { down: { axis: down, length: height }, across }, (rows) =>
      fn.for(0, height, FETCHED_RUNS, (done) => {
        const some = fn.let(min(FETCHED_RUNS, sub(height, done)));
        fetchRows(fn, plan, rows, across, { axis: down, length: some });
        plainRows(rows, some, across.length);
      }),
    );
  });
}
