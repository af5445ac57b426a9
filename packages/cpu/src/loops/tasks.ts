import { atLeast, min, mul, sub, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import { Cursor, advance, type Axis } from './cursor.js';
import type { Plan } from './plan.js';

/** Emits the loop over a kernel's tasks. `body` gets cursors at the tile's first point, and its length along each axis. */
export function eachTile(
  fn: FunctionBuilder,
  { loop }: Plan,
  body: (cursors: Cursor[], lengths: Local[]) => void,
): void {
  fn.for(fn.from, fn.to, 1, (task) => {
    const cursors = loop.operands.map((operand, i) => new Cursor(fn, operand, i));
    const lengths = fn
      .unravel(
        task,
        loop.shape.map((_, axis) => fn.word(`grid${axis}`)),
      )
      .map((index, axis) => {
        const tile = fn.word(`tile${axis}`);
        const first = fn.let(mul(index, tile));
        advance(cursors, axis, first);
        return fn.let(min(tile, sub(fn.word(`length${axis}`), first)));
      });
    body(cursors, lengths);
  });
}

/** Emits a loop that runs `body` while `step` more of `remaining` are left, and moves the cursors on by as many. */
export function inSteps(
  fn: FunctionBuilder,
  cursors: readonly Cursor[],
  { axis, remaining, step }: { axis: Axis; remaining: Local; step: number },
  body: () => void,
): void {
  fn.while(atLeast(remaining, step), () => {
    body();
    advance(cursors, axis, step);
    fn.set(remaining, sub(remaining, step));
  });
}

/**
 * Emits the walk along a row: `unroll` whole vectors at a time, then fewer, and a partial one.
 * With `compact`, the code for a partial vector does all that is left, which saves a copy of the body.
 */
export function alongRow(
  fn: FunctionBuilder,
  cursors: readonly Cursor[],
  { axis, length, unroll, compact }: { axis: number; length: Expr; unroll: number; compact?: boolean },
  body: (vectors: number, count?: Expr) => void,
): void {
  const remaining = fn.let(length);
  for (const vectors of new Set(compact ? [unroll] : [unroll, Math.min(unroll, 4), 1]))
    inSteps(fn, cursors, { axis, remaining, step: 4 * vectors }, () => body(vectors));
  if (!compact) return fn.if(remaining, () => body(1, remaining));
  fn.while(remaining, () => {
    const count = fn.let(min(remaining, 4));
    body(1, count);
    advance(cursors, axis, count);
    fn.set(remaining, sub(remaining, count));
  });
}
