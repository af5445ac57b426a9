// How the GPU runs a team loop: how many teams share a workgroup, and the scratch that those in flight take.
import { POSITION, sizeOf, statementsOf, varyingRegisters } from '@opyard/core';
import type { Bank, Loop, Statement, TeamLoop, Term } from '@opyard/core';
import { floorPower, type Capacity } from './plan.js';

/** A team loop, fitted to workgroups. If it has scratch, that is its last operand. */
export interface TeamPlan extends TeamLoop {
  /** In one workgroup. */
  readonly teams: number;
  /** The most workgroups of one dispatch. */
  readonly resident: number;
  readonly scratchBytes: number;
  /** The conditions that the shader must show to be the same in a whole workgroup, since its threads meet under them. */
  readonly broadcast: ReadonlySet<Term>;
}

/** A loop of any kind, as the GPU compiles it. */
export type AnyLoop = Loop | TeamPlan;

/** Small teams share a workgroup of this many threads, or of one warp while that leaves the GPU short of workgroups. */
const GROUP = { usual: 128, small: 32, enough: 2 ** 15 };
/** The scratch of the workgroups in flight. */
const SCRATCH_BYTES = 2 ** 27;

/** The words of one kind of memory that a team takes. */
export const wordsIn = (banks: readonly Bank[], memory: Bank['memory'], threads: number): number =>
  banks.reduce((sum, bank) => sum + (bank.memory === memory ? bank.words * (bank.perThread ? threads : 1) : 0), 0);

const meets = (statement: Statement) =>
  statementsOf([statement]).some(({ op }) => op === 'barrier' || op === 'shuffle');

/** All threads of a team agree on these conditions, but WGSL's analysis cannot tell. */
function unprovenConditions({ routine, words }: TeamLoop, positionsVary: boolean): Set<Term> {
  const varying = varyingRegisters(
    routine,
    routine.inputs.map((_, i) => i === 0 || (positionsVary && i > words.length)),
    () => true,
  );
  return new Set(
    statementsOf(routine.body).flatMap((each) =>
      (each.op === 'if' || each.op === 'loop') && varying.has(each.condition) && meets(each) ? each.condition : [],
    ),
  );
}

/** Fits a team loop to workgroups. `slot` is free for its scratch. */
export function planTeams(
  loop: TeamLoop,
  { workgroupBytes, threads: most }: Capacity,
  bindingBytes: number,
  slot: number,
): TeamPlan {
  const { threads, banks, shape } = loop;
  const [shared, scratch, points] = [
    4 * wordsIn(banks, 'shared', threads),
    4 * wordsIn(banks, 'scratch', threads),
    sizeOf(shape),
  ];
  const room = Math.min(SCRATCH_BYTES, bindingBytes);
  const size = Math.min(most, points * threads < GROUP.enough ? GROUP.small : GROUP.usual);
  let teams = floorPower(Math.min(size / threads, workgroupBytes / shared, room / scratch, 2 * points - 1));
  if (threads > 1 && teams > 1 && unprovenConditions(loop, true).size > 0) teams = 1;
  const broadcast = threads > 1 && teams === 1 ? unprovenConditions(loop, false) : new Set<Term>();
  if (scratch === 0) return { ...loop, teams, broadcast, resident: Infinity, scratchBytes: 0 };
  const resident = Math.max(1, Math.min(65535, Math.ceil(points / teams), Math.floor(room / scratch / teams)));
  const scratchBytes = resident * teams * scratch;
  const own = {
    role: 'output',
    slot,
    cell: 'uint32',
    offset: 0,
    strides: shape.map(() => 0),
    step: 0,
    reach: [0, scratchBytes / 4 - 1],
  } as const;
  return { ...loop, operands: [...loop.operands, own], teams, broadcast, resident, scratchBytes };
}

/** The numbers of the operands that feed a routine's last inputs. */
export const positionsOf = ({ operands }: TeamLoop): number[] =>
  operands.flatMap(({ slot }, i) => (slot === POSITION ? i : []));
