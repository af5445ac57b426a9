import { POSITION, type Nest, type Operand } from './loop.js';

/** The operands with one role, in order. */
export function operandsWith<Each extends Pick<Operand, 'role'>>(
  role: Operand['role'],
  operands: readonly Each[],
): Each[] {
  return operands.filter((operand) => operand.role === role);
}

/** A nest with the given axes, in the given order. */
export function withAxes<Whole extends Nest>(nest: Whole, axes: readonly number[]): Whole {
  const pick = (values: readonly number[]) => axes.map((axis) => values[axis]!);
  return {
    ...nest,
    shape: pick(nest.shape),
    operands: nest.operands.map((each) => ({ ...each, strides: pick(each.strides) })),
  };
}

/** A nest with one axis moved to be the innermost. */
export function withInnermost<Whole extends Nest>(nest: Whole, axis: number): Whole {
  return withAxes(nest, [...[...nest.shape.keys()].filter((other) => other !== axis), axis]);
}

/** A nest with axes of length 1 added in front, up to `rank`. */
export function withRank<Whole extends Nest>(nest: Whole, rank: number): Whole {
  const pad = (values: readonly number[], filler: number) => [
    ...Array.from({ length: rank - values.length }, () => filler),
    ...values,
  ];
  return {
    ...nest,
    shape: pad(nest.shape, 1),
    operands: nest.operands.map((each) => ({ ...each, strides: pad(each.strides, 0) })),
  };
}

/** The part of a nest from `start` to before `stop` along one axis. */
export function partOf<Whole extends Nest>(nest: Whole, axis: number, start: number, stop: number): Whole {
  const operands = nest.operands.map((each) => ({ ...each, offset: each.offset + start * each.strides[axis]! }));
  return { ...nest, shape: nest.shape.with(axis, stop - start), operands };
}

/** How far a step along an axis, or along the folded one if undefined, moves the operands of a role in memory. */
export function distance({ operands }: Nest, role: Operand['role'], axis?: number): number {
  return operandsWith(role, operands)
    .filter(({ slot }) => slot !== POSITION)
    .reduce((sum, { strides, step }) => sum + Math.abs(axis === undefined ? step : strides[axis]!), 0);
}

/**
 * The same points in as few axes as possible: drops those of length 1 and merges those that all operands walk as one.
 * With `orderBy`, axes are first sorted so that the operands of that role are walked in the order of their memory.
 */
export function simplify<Whole extends Nest>(nest: Whole, orderBy?: Operand['role']): Whole {
  const axes = [...nest.shape.keys()].filter((axis) => nest.shape[axis] !== 1);
  if (orderBy) axes.sort((a, b) => distance(nest, orderBy, b) - distance(nest, orderBy, a));
  const shape = [...nest.shape];
  const kept = axes.filter((axis, i) => {
    const inner = axes[i + 1];
    if (inner === undefined || nest.operands.some(({ strides }) => strides[axis] !== strides[inner]! * shape[inner]!))
      return true;
    shape[inner]! *= shape[axis]!;
    return false;
  });
  return withAxes({ ...nest, shape }, kept);
}

/** The lowest and the highest address that strides reach from an offset. */
export function extentOf(offset: number, shape: readonly number[], strides: readonly number[]): [number, number] {
  const reach = (pick: typeof Math.min) =>
    shape.reduce((sum, length, axis) => sum + pick(0, Math.max(0, length - 1) * strides[axis]!), offset);
  return [reach(Math.min), reach(Math.max)];
}
