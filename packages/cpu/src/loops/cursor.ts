import { POSITION, bytesOf, machineOfCell, type Nest, type Operand } from '@opyard/core';
import { add, min, mul, op, sub, type Arg, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import { gather, loadDense, loadFirst, loadSplat, scatter, storeDense, storeFirst } from './cells.js';
import type { Value } from './hints.js';
import { LANES, assemble, extract, inLocals, laneNumbers, type Lanes } from './lanes.js';

/** An axis of a loop nest, or the one that a fold goes along. */
export type Axis = number | 'step';

/** How an operand's cells lie along an axis. Code is specialised on this, never on a length or a stride. */
export type Walk = 'dense' | 'same' | 'strided';

/** The walk of an operand along an axis. */
export function walkOf({ strides, step }: Operand, axis: Axis): Walk {
  const stride = axis === 'step' ? step : strides[axis];
  return stride === 1 ? 'dense' : stride === 0 ? 'same' : 'strided';
}

/** Whether an operand's rows, along the last axis of a nest, are dense and follow each other without a gap. */
export const isPacked = ({ strides }: Operand, { shape }: Nest): boolean =>
  strides.at(-1) === 1 && strides.at(-2) === shape.at(-1);

/**
 * Which cells the lanes hold: the `vector`th group of four along an axis. With `count`, only that many exist,
 * and the spare lanes repeat the last one, so that they compute and store exactly what it does.
 */
export interface Span {
  readonly axis: Axis;
  readonly vector?: number;
  readonly count?: Expr | undefined;
}

/** An operand's current address in generated code. It expects the words `address<n>` and `stride<n>_<axis>`, in bytes. */
export class Cursor {
  readonly role: Operand['role'];

  constructor(
    private readonly fn: FunctionBuilder,
    readonly operand: Operand,
    private readonly index: number | string,
    readonly address: Local = fn.let(fn.word(`address${index}`)),
  ) {
    this.role = operand.role;
  }

  /** A new cursor, `steps` further along an axis. */
  fork(axis: Axis = 0, steps: Arg = 0): Cursor {
    return new Cursor(this.fn, this.operand, this.index, this.fn.let(this.#at(axis, steps)));
  }

  advance(axis: Axis, steps: Arg): void {
    this.fn.set(this.address, this.#at(axis, steps));
  }

  /** The cell under the cursor, in every lane. */
  loadOne(): Lanes {
    return this.operand.slot === POSITION
      ? [op('i32x4.splat', this.address)]
      : loadSplat(this.fn, this.operand.cell, this.address);
  }

  load(span: Span): Lanes {
    const { fn, operand } = this;
    const { axis, vector = 0, count } = span;
    const walk = walkOf(operand, axis);
    if (walk === 'same') return this.loadOne();
    if (operand.slot !== POSITION) {
      if (walk === 'dense' && !count)
        return loadDense(fn, operand.cell, this.address, vector * LANES * bytesOf(operand.cell));
      if (walk === 'dense' && bytesOf(operand.cell) === 4) return [loadFirst(fn, this.address, count!)];
      return gather(fn, operand.cell, this.#addresses(span));
    }
    if (count) return assemble('int32', (lane) => this.#addresses(span)[lane]!);
    const steps = fn.hoist(`lanes ${this.index} ${axis}`, () =>
      op('i32x4.mul', laneNumbers(fn), op('i32x4.splat', this.stride(axis))),
    );
    return [op('i32x4.add', op('i32x4.splat', this.#at(axis, vector * LANES)), steps)];
  }

  /** The cells of `count` whole vectors along an axis, or of the partial one of a span, with what is known of them. */
  value(span: Span, count: number): Value {
    const { fn, operand } = this;
    const type = machineOfCell(operand.cell);
    const isPosition = operand.slot === POSITION;
    if (walkOf(operand, span.axis) === 'same') {
      const lanes = inLocals(fn, this.loadOne());
      return {
        type,
        groups: Array<Lanes>(count).fill(lanes),
        scalar: isPosition ? this.address : extract(type, lanes, 0),
      };
    }
    const groups = Array.from({ length: count }, (_, i) => this.load({ ...span, vector: (span.vector ?? 0) + i }));
    if (!isPosition || span.count) return { type, groups };
    const step = walkOf(operand, span.axis) === 'dense' ? 1 : this.stride(span.axis);
    return { type, groups, ramp: { first: this.#at(span.axis, LANES * (span.vector ?? 0)), step } };
  }

  /** In each lane, the cell at a point: so many steps along each of some axes. */
  loadAt(axes: readonly Axis[], points: readonly (readonly number[])[]): Lanes {
    const addresses = points.map((steps) =>
      axes.reduce<Expr>((at, axis, i) => this.#at(axis, steps[i]!, at), this.address),
    );
    return this.operand.slot === POSITION
      ? assemble('int32', (lane) => addresses[lane]!)
      : gather(this.fn, this.operand.cell, addresses);
  }

  /** Stores the first lane under the cursor. */
  storeOne(value: Lanes): void {
    scatter(this.fn, this.operand.cell, value, [this.address]);
  }

  store(span: Span, value: Lanes): void {
    const { cell } = this.operand;
    if (walkOf(this.operand, span.axis) !== 'dense') scatter(this.fn, cell, value, this.#addresses(span));
    else if (span.count) storeFirst(this.fn, cell, value, this.address, span.count);
    else storeDense(this.fn, cell, value, this.address, (span.vector ?? 0) * LANES * bytesOf(cell));
  }

  /** The bytes from one step along an axis to the next. */
  stride(axis: Axis): Expr {
    return this.fn.word(`stride${this.index}_${axis}`);
  }

  #at(axis: Axis, steps: Arg, from: Expr = this.address): Expr {
    if (steps === 0) return from;
    return add(from, mul(this.stride(axis), steps));
  }

  #addresses({ axis, vector = 0, count }: Span): Expr[] {
    return Array.from({ length: LANES }, (_, lane) =>
      this.#at(axis, count && lane ? min(lane, sub(count, 1)) : vector * LANES + lane),
    );
  }
}

/** New cursors, `steps` further along an axis. */
export const forked = (cursors: readonly Cursor[], axis?: Axis, steps?: Arg) =>
  cursors.map((cursor) => cursor.fork(axis, steps));

/** Moves cursors along an axis. */
export function advance(cursors: readonly Cursor[], axis: Axis, steps: Arg): void {
  for (const cursor of cursors) cursor.advance(axis, steps);
}
