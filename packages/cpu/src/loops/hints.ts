// What scalars can tell of a value that differs between lanes. An index mostly rises evenly from lane to lane, and is
// inside its tensor in all of them: then a read is a plain load, and the engine never computes the index's vectors.
import type { Machine, Opcode } from '@opyard/core';
import { add, i32, less, mul, op, sub, type Arg, type Expr } from '../wasm/expressions.js';
import type { Lanes } from './lanes.js';
import { computeWord } from './scalars.js';

/** If `valid`, lane `n` of a 32-bit integer is `first + n * step`, wrapping around. */
export interface Ramp {
  readonly first: Expr;
  readonly step: Arg;
  readonly valid?: Expr | undefined;
}

/** What is known of all the lanes of a value. */
export interface Hints {
  readonly ramp?: Ramp | undefined;
  /** For a bool: if this is 1, it is true in all lanes. */
  readonly all?: Expr | undefined;
}

/** A value of a routine, in groups of four lanes. */
export interface Value extends Hints {
  readonly type: Machine;
  readonly groups: readonly Lanes[];
  /** The value itself, if it is the same in all lanes. */
  readonly scalar?: Expr | undefined;
}

/** Steps below this cannot wrap around more than once over the lanes. */
const MAX_STEP = 2 ** 20;

/** Whether all of the conditions that are given hold. */
export function allOf(...conditions: (Expr | undefined)[]): Expr {
  const given = conditions.filter((each) => each !== undefined);
  return given.length > 0 ? given.reduce((a, b) => op('i32.and', a, b)) : i32(1);
}

const rampOf = ({ ramp, scalar }: Value): Ramp | undefined => (scalar ? { first: scalar, step: 0 } : ramp);

/** Whether `a` is less than `b`, or at most `b`, in every lane; if one is a ramp and the other a scalar. */
function ordered(opcode: 'lt' | 'le', a: Value, b: Value): Expr | undefined {
  const { ramp } = a.scalar ? b : a;
  if (!ramp || !(a.scalar ?? b.scalar)) return undefined;
  const { first, step, valid } = ramp;
  const last = add(first, mul(step, 4 * a.groups.length - 1));
  const holds = computeWord(opcode, a.type, a.scalar ? [a.scalar, first] : [last, b.scalar!]);
  return allOf(valid, less(step, MAX_STEP), computeWord('le', a.type, [first, last]), holds);
}

/** The hints of an operation's result, from those of its operands, of which at least one differs between lanes. */
export function hintsOf(opcode: Opcode, to: Machine, args: readonly Value[]): Hints {
  const [x, y] = args as [Value, Value];
  if (to === 'bool') {
    if (opcode === 'lt' || opcode === 'le') return { all: ordered(opcode, x, y) };
    const known = args.map(({ all, scalar }) => scalar ?? all);
    return (opcode === 'and' || opcode === 'copy') && known.every(Boolean) ? { all: allOf(...known) } : {};
  }
  if (to !== 'int32' && to !== 'uint32') return {};
  const [moving, fixed] = x.scalar ? [y, x] : [x, y];
  const provided = (ramp: Ramp | undefined, condition: Expr | undefined): Hints =>
    ramp && condition ? { ramp: { ...ramp, valid: allOf(ramp.valid, condition) } } : {};
  switch (opcode) {
    case 'copy':
    case 'bitcast':
    case 'convert':
      return { ramp: x.ramp };
    case 'add':
    case 'sub': {
      const [a, b, apply] = [rampOf(x), rampOf(y), opcode === 'add' ? add : sub];
      if (!a || !b) return {};
      return { ramp: { first: apply(a.first, b.first), step: apply(a.step, b.step), valid: allOf(a.valid, b.valid) } };
    }
    case 'mul': {
      const [{ ramp }, { scalar }] = [moving, fixed];
      return ramp && scalar ? { ramp: { ...ramp, first: mul(ramp.first, scalar), step: mul(ramp.step, scalar) } } : {};
    }
    case 'min':
      return provided(moving.ramp, ordered('le', moving, fixed));
    case 'max':
      return provided(moving.ramp, ordered('le', fixed, moving));
    case 'select':
      return provided(y.ramp, x.scalar ?? x.all);
    default:
      return {};
  }
}
