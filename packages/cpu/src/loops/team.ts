// Runs a team loop. The four lanes are the threads of one team, or where a team is one thread, four neighbouring points.
import { POSITION, sizeOf, withInnermost, withRank, type Operand, type TeamLoop, type TeamTraits } from '@opyard/core';
import { SCRATCH_BYTES } from '../threads/pool.js';
import { add, min, mul, op, select, sub, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import { ArrayEmitter, type Place } from './arrays.js';
import type { Value } from './hints.js';
import { EACH_LANE, LANES, assemble, laneNumbers } from './lanes.js';
import { TASK_WORK, lanesAxis } from './plan.js';
import { REPORT_BYTES } from './reports.js';
import { RoutineEmitter } from './routine.js';

/** What the CPU's teams are like. All their arrays are in ordinary memory. */
export const CPU_TEAMS: TeamTraits = { threads: LANES, lanes: true, shuffle: LANES, sharedBytes: 0 };

/** All that a team kernel's code depends on. The loop's `key` stands for the loop. */
export interface TeamOutline {
  readonly loop: Pick<TeamLoop, 'routine' | 'threads' | 'arrays' | 'banks' | 'key'>;
  readonly rank: number;
  /** How the lanes' addresses of each operand lie. */
  readonly operands: readonly { readonly lanes: 'same' | 'beside' | 'apart'; readonly isPosition: boolean }[];
}

/** A team loop as tasks. */
export interface TeamPlan {
  readonly loop: TeamLoop;
  readonly outline: TeamOutline;
  readonly tasks: number;
  /** The memory that the tasks need for their banks, if a thread's scratch is too small. */
  readonly arenaBytes: number;
  readonly words: Readonly<Record<string, number>>;
}

const bytesOfBank = ({ words, perThread }: TeamLoop['banks'][number]) => 4 * words * (perThread ? LANES : 1);

/** Chooses how to walk a team loop on some threads. */
export function planTeams(given: TeamLoop, threads: number): TeamPlan {
  let loop = withRank(given, Math.max(1, given.shape.length));
  const abreast = loop.threads === 1 ? LANES : 1;
  if (abreast > 1) loop = withInnermost(loop, lanesAxis(loop, [...loop.shape.keys()]));
  const length = loop.shape.at(-1)!;
  const lanesOf = ({ strides, slot }: Operand) => {
    const stride = abreast > 1 && length > 1 ? strides.at(-1) : 0;
    return stride === 0 ? 'same' : stride === 1 && length >= LANES && slot !== POSITION ? 'beside' : 'apart';
  };
  const operands = loop.operands.map(
    (operand) => ({ lanes: lanesOf(operand), isPosition: operand.slot === POSITION }) as const,
  );
  const grid = loop.shape.with(-1, Math.ceil(length / abreast));
  const [groups, bytes] = [sizeOf(grid), loop.banks.reduce((sum, bank) => sum + bytesOfBank(bank), 0)];
  const spills = bytes > SCRATCH_BYTES - REPORT_BYTES - 64;
  const slots = Math.max(1, Math.min(threads, Math.floor(2 ** 28 / bytes)));
  const share = Math.ceil(spills ? groups / slots : Math.min(groups, TASK_WORK / (loop.work + 16) / abreast));
  const tasks = Math.ceil(groups / share);
  const words = {
    groups,
    share,
    length,
    bytes,
    ...Object.fromEntries(grid.map((count, axis) => [`grid${axis}`, count])),
  };
  return {
    loop,
    outline: { loop, rank: grid.length, operands },
    tasks,
    words,
    arenaBytes: spills ? tasks * bytes + 64 : 0,
  };
}

const uniform = (scalar: Expr): Value => ({ type: 'int32', scalar, groups: [[op('i32x4.splat', scalar)]] });

/** Emits a team loop. */
export function emitTeams(fn: FunctionBuilder, { loop, rank, operands }: TeamOutline): void {
  const { routine, threads, arrays, banks } = loop;
  const last = rank - 1;
  function run(group: Expr, memory: Expr): void {
    const indices: Expr[] = fn.unravel(
      group,
      Array.from({ length: rank }, (_, axis) => fn.word(`grid${axis}`)),
    );
    // The last four points overlap those before them, and fewer than four repeat their last. Both only redo some work.
    const spare = threads === 1 ? fn.let(min(sub(fn.word('length'), 1), LANES - 1)) : undefined;
    if (spare) indices[last] = fn.let(min(mul(indices[last]!, LANES), sub(sub(fn.word('length'), 1), spare)));
    const starts = operands.map(({ lanes }, i) => {
      const first = fn.let(
        indices.reduce(
          (sum, index, axis) => add(sum, mul(index, fn.word(`stride${i}_${axis}`))),
          fn.word(`address${i}`),
        ),
      );
      return lanes === 'apart'
        ? EACH_LANE.map((lane) => fn.let(add(first, mul(min(lane, spare!), fn.word(`stride${i}_${last}`)))))
        : [first];
    });
    const places = arrays.map((array): Place | undefined => {
      if (!array) return undefined;
      const { cell } = array;
      if ('operand' in array) {
        const [{ lanes }, addresses] = [operands[array.operand]!, starts[array.operand]!];
        return lanes === 'apart' ? { cell, lanes, addresses } : { cell, lanes, address: addresses[0]! };
      }
      const bank = banks[array.bank]!;
      const before = banks
        .slice(0, array.bank)
        .reduce((sum, each) => sum + bytesOfBank(each), bytesOfBank({ ...bank, words: array.start }));
      return { cell, lanes: bank.perThread ? 'woven' : 'same', address: fn.let(add(memory, before)) };
    });
    const positions = operands.flatMap(({ isPosition, lanes }, i): Value | [] => {
      if (!isPosition) return [];
      return lanes === 'same'
        ? uniform(starts[i]![0]!)
        : { type: 'int32', groups: [assemble('int32', (lane) => starts[i]![lane]!)] };
    });
    const words = routine.inputs.slice(1 + positions.length).map((_, i) => uniform(fn.word(`word${i}`)));
    const thread: Value = { type: 'int32', groups: [[laneNumbers(fn)]], ramp: { first: add(0, 0), step: 1 } };
    new RoutineEmitter(fn, undefined, new ArrayEmitter(fn, places)).callOnGroups(
      routine,
      [thread, ...words, ...positions],
      1,
    );
  }
  fn.for(fn.from, fn.to, 1, (task) => {
    const memory = fn.let(select(fn.word('arena'), add(fn.word('arena'), mul(task, fn.word('bytes'))), fn.scratch));
    const first = fn.let(mul(task, fn.word('share')));
    fn.for(first, add(first, min(fn.word('share'), sub(fn.word('groups'), first))), 1, (group) => run(group, memory));
  });
}
