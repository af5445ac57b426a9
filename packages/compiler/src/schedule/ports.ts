// A call's arguments as a team's routine sees them, and the loop that gives a routine what it asks for by name.
import { partsOf } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import type { Layout } from '../shape/layout.js';
import type { PortClass } from '../tiles/memory.js';
import type { TeamProgram } from '../tiles/routine.js';
import { POSITION, type Nest, type Operand, type TeamLoop } from './loop.js';
import { extentOf, simplify } from './nest.js';
import { operandOf } from './operands.js';

/** A nest in which each operand has a name. */
export interface Plot {
  readonly shape: readonly number[];
  readonly operands: Map<string, Operand>;
  readonly words: Map<string, number>;
}

/** An operand whose value is `first`, plus each index times its stride. */
export const countingOperand = (first: number, strides: readonly number[]): Operand => ({
  role: 'input',
  slot: POSITION,
  cell: 'int32',
  offset: first,
  strides,
  step: 0,
});

/** What one run reaches of an argument: a block of `shape`, whose corner `outer` moves. Strides count elements. */
export interface Reach {
  readonly shape: readonly number[];
  readonly strides: readonly number[];
  readonly outer: readonly number[];
}

/** Adds an argument to a plot, and tells what a routine may assume of it. */
export function addPort(
  plot: Plot,
  name: string,
  role: 'input' | 'output',
  slot: number,
  layout: Layout,
  { shape, strides, outer }: Reach,
): PortClass {
  const parts = partsOf(layout.dtype);
  const cells = (steps: readonly number[], lengths: readonly number[]) =>
    steps.map((step, axis) => (layout.size > 0 && lengths[axis]! > 1 ? step * parts : 0));
  const [inner, across] = [cells(strides, shape), cells(outer, plot.shape)];
  const whole = operandOf(role, slot, layout, 0);
  const offset = layout.size > 0 ? whole.offset : 0;
  const widened = ([low, high]: readonly number[]) => [low!, high! + parts - 1] as const;
  const reach = widened(extentOf(0, shape, inner));
  if (reach[1] - reach[0] >= 2 ** 31)
    throw new OpyardError('LIMIT', 'One run of kernel code reaches at most 2^31 numbers of an argument.');
  plot.operands.set(name, {
    ...whole,
    offset,
    strides: across,
    reach,
    extent: widened(extentOf(offset, layout.shape, cells(layout.strides, layout.shape))),
  });
  inner.forEach((stride, axis) => plot.words.set(`${name} stride ${axis}`, stride));
  const dense = inner.lastIndexOf(1);
  return {
    dense,
    aligned: dense >= 0 && [offset, ...inner.with(dense, 0), ...across].every((value) => value % 4 === 0),
  };
}

/** A plot that is walked from the end of one axis to its start, with all the others inside. */
export function backwardsAlong({ shape, operands, words }: Plot, axis: number): Plot {
  const first = <Item>(items: readonly Item[], item: Item) => [item, ...items.toSpliced(axis, 1)];
  const turned = ({ offset, strides, ...rest }: Operand) => ({
    ...rest,
    offset: offset + (shape[axis]! - 1) * strides[axis]!,
    strides: first(strides, -strides[axis]!),
  });
  return {
    shape: first(shape, shape[axis]!),
    operands: new Map(Array.from(operands, ([name, operand]) => [name, turned(operand)])),
    words,
  };
}

/** The loop that runs one routine of a program at each point of a plot. `work` is that of one run. */
export function teamLoop(
  program: TeamProgram,
  number: number,
  { shape, operands, words }: Plot,
  work: number,
): TeamLoop {
  const { ports, positions, wordNames, ...code } = program.codes[number]!;
  const nest: Nest = { shape, operands: [...ports, ...positions].map((name) => operands.get(name)!) };
  return simplify({
    kind: 'team',
    key: `${program.id} team ${number}`,
    program,
    ...code,
    ...nest,
    words: wordNames.map((name) => words.get(name)!),
    work,
  });
}
