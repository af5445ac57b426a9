// Every value is four lanes wide: one vector for 32-bit types, two for 64-bit ones. A bool is a mask of 32-bit lanes.
import type { Machine } from '@opyard/core';
import type { VectorShape } from '../wasm/arithmetic.js';
import { lane, op, shuffle, v128, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import type { Instruction } from '../wasm/opcodes.js';

/** How many cells a routine takes at a time. */
export const LANES = 4;
/** The number of each lane. */
export const EACH_LANE = [0, 1, 2, 3];

/** The vectors of one value. */
export type Lanes = readonly Expr[];

const SHAPES = {
  bool: 'i32x4',
  int32: 'i32x4',
  uint32: 'i32x4',
  int64: 'i64x2',
  uint64: 'i64x2',
  float32: 'f32x4',
  float64: 'f64x2',
} as const;

/** The shape of the vectors that hold a type. */
export const vectorShapeOf = (type: Machine): VectorShape => SHAPES[type];

/** Whether four lanes of a type take two vectors. */
export const isWide = (type: Machine) => type.endsWith('64');
/** The vector instruction of a name, for a type. */
export const vector = (type: Machine, name: string) => `${SHAPES[type]}.${name}` as Instruction;

/** One lane of a value. */
export function extract(type: Machine, lanes: Lanes, index: number): Expr {
  const perVector = LANES / lanes.length;
  return lane(vector(type, 'extract_lane'), index % perVector, lanes[Math.floor(index / perVector)]!);
}

/** A value from a scalar for each lane. */
export function assemble(type: Machine, each: (index: number) => Expr): Lanes {
  const vectors = isWide(type) ? [EACH_LANE.slice(0, 2), EACH_LANE.slice(2)] : [EACH_LANE];
  return vectors.map(([first, ...rest]) =>
    rest.reduce(
      (built, index, i) => lane(vector(type, 'replace_lane'), i + 1, built, each(index)),
      op(vector(type, 'splat'), each(first!)),
    ),
  );
}

/** Four of the eight lanes of two values. */
export function pick(a: Lanes, b: Lanes, lanes: readonly [number, number, number, number]): Lanes {
  if (a.length === 1) return [shuffle(a[0]!, b[0]!, lanes)];
  const vectors = [...a, ...b];
  const pair = (low: number, high: number) =>
    shuffle(vectors[low >> 1]!, vectors[high >> 1]!, [low & 1, 2 + (high & 1)]);
  return [pair(lanes[0], lanes[1]), pair(lanes[2], lanes[3])];
}

/** The numbers 0 to 3, one in each lane. */
export const laneNumbers = (fn: FunctionBuilder): Expr =>
  fn.hoist('lane numbers', () => v128(Int32Array.from(EACH_LANE)));

/** Zero in every lane. */
export const zeros = (type: Machine): Lanes =>
  Array.from({ length: isWide(type) ? 2 : 1 }, () => v128(new Int32Array(4)));

/** A copy of a value in locals, to be used more than once. */
export const inLocals = (fn: FunctionBuilder, lanes: Lanes): Local[] => lanes.map((each) => fn.let(each));

/** The rows of a block of four by four, given its columns. */
export function transposed(fn: FunctionBuilder, columns: readonly Lanes[]): Lanes[] {
  const [a, b, c, d] = columns.map((column) => inLocals(fn, column));
  return [0, 2].flatMap((row) => {
    const lanes = [row, row + 4, row + 1, row + 5] as const;
    const [left, right] = [inLocals(fn, pick(a!, b!, lanes)), inLocals(fn, pick(c!, d!, lanes))];
    return [pick(left, right, [0, 1, 4, 5]), pick(left, right, [2, 3, 6, 7])];
  });
}

/** `yes` in the lanes where the mask is set, else `no`. */
export function blend(mask: Expr, yes: Lanes, no: Lanes): Lanes {
  const masks = yes.length === 1 ? [mask] : [shuffle(mask, mask, [0, 0, 1, 1]), shuffle(mask, mask, [2, 2, 3, 3])];
  return masks.map((each, i) => op('v128.bitselect', yes[i]!, no[i]!, each));
}
