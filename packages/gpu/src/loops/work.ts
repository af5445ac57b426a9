// The work of a loop, in the operations that a budget counts.
import { POSITION, bytesOf, extentOf, operandsWith, sizeOf } from '@opyard/core';
import type { Opcode, Operand, Routine, Scalar, Statement } from '@opyard/core';
import { BYTE_WORK } from '../commands/budget.js';
import { parametersOfLoops, workOfRun } from './turns.js';
import type { AnyLoop } from './team-plan.js';

type Weights = Partial<Record<Opcode, number>> & { readonly other: number };

/** About the instructions of each function in wgsl/library. */
const WEIGHTS: Readonly<Record<'float32' | 'float64' | 'narrow' | 'wide', Weights>> = {
  narrow: { other: 1, mul: 2, div: 24, rem: 24 },
  wide: { other: 4, mul: 24, div: 400, rem: 400, convert: 24 },
  float32: { other: 2, div: 20, sqrt: 20, eq: 6, lt: 8, le: 8, convert: 6 },
  float64: { other: 20, copy: 0, bitcast: 0, select: 2, add: 120, sub: 120, mul: 180, div: 500, sqrt: 1500 },
};

function weightOf(statement: Statement): number {
  if (statement.op === 'read') return BYTE_WORK * 4;
  // Most of a team's loads are from its own memory or from a cache.
  if ('array' in statement) return statement.op === 'update' ? 64 : 8;
  if (statement.op !== 'compute') return 1;
  if (statement.loose) return statement.opcode === 'mul' ? 0 : 1;
  const { type } = statement.args.at(-1)!;
  const weights = WEIGHTS[type === 'float32' || type === 'float64' ? type : type.endsWith('64') ? 'wide' : 'narrow'];
  return weights[statement.opcode] ?? weights.other;
}

/** Finding a point's operands takes a division for each axis. */
const AXIS_WORK = 8;

const movingOf = (operands: readonly Operand[]) =>
  operands.reduce((sum, { slot, cell }) => sum + (slot === POSITION ? 0 : BYTE_WORK * bytesOf(cell)), 0);

/** The longest run of a routine that a loop's inputs feed, of those at its first, middle and last index. */
function longestRun(loop: AnyLoop, routine: Routine, parameters: readonly Scalar[]): number {
  const shape = [...loop.shape, 'routine' in loop ? 1 : loop.segment];
  const ranges = operandsWith('input', loop.operands)
    .filter(({ slot }) => loop.kind !== 'team' || slot === POSITION)
    .map(({ slot, offset, strides, step }) =>
      slot === POSITION ? extentOf(offset, shape, [...strides, step]) : undefined,
    );
  const runs = (ranges.some(Boolean) ? [0, 0.5, 1] : [0]).map((share) => {
    const inputs = ranges.map((range) => range && Math.floor(range[0] + share * (range[1] - range[0])));
    return workOfRun(routine, loop.kind === 'team' ? [0, ...loop.words, ...inputs] : inputs, parameters, weightOf);
  });
  return Math.max(...runs);
}

/** The work of a whole loop, for one call's parameters. */
export function workOf(loop: AnyLoop, parameters: readonly Scalar[]): number {
  const [points, locating] = [sizeOf(loop.shape), AXIS_WORK * loop.shape.length];
  if (loop.kind === 'team') return points * loop.threads * (locating + longestRun(loop, loop.routine, parameters));
  if (loop.kind === 'map')
    return points * (locating + movingOf(loop.operands) + longestRun(loop, loop.routine, parameters));
  const [combining, stored] = [loop.combine, loop.store].map((each) => workOfRun(each, [], parameters, weightOf));
  const loading = movingOf(operandsWith('input', loop.operands)) + longestRun(loop, loop.load, parameters);
  const storing = movingOf(operandsWith('output', loop.operands)) + stored!;
  const element = loop.kind === 'scan' ? loading + 3 * combining! + storing : loading + combining!;
  return points * (locating + storing + loop.segment * element);
}

/** The numbers of the parameters that {@link workOf} depends on. */
export function parametersOfWork(loop: AnyLoop): number[] {
  return ('routine' in loop ? [loop.routine] : [loop.load, loop.combine, loop.store]).flatMap(parametersOfLoops);
}
