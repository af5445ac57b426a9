import { OpyardError, costOf, statementsOf, type Routine } from '@opyard/core';
import type { AnyLoop } from './team-plan.js';

/** float64 arithmetic is done in integers, and one such operation weighs about this many others. */
const EMULATED_COST = 8;
const EMULATED = new Set(['add', 'sub', 'mul', 'div', 'sqrt']);
/** Drivers inline every one, and a hundred already take a second or so to compile. A complex128 power has under 200. */
const MAX_EMULATED = 8192;

function emulatedIn({ body }: Routine): number {
  return statementsOf(body).filter(
    (each) => each.op === 'compute' && each.to.type === 'float64' && EMULATED.has(each.opcode),
  ).length;
}

/** A rough count of the instructions that some routines take on a GPU. */
export function gpuCostOf(...routines: Routine[]): number {
  return routines.reduce((cost, routine) => cost + costOf(routine) + EMULATED_COST * emulatedIn(routine), 0);
}

/** Refuses a loop that would stall the driver's compiler. */
export function checkCompilable(loop: AnyLoop): void {
  const routines = 'routine' in loop ? [loop.routine] : [loop.load, loop.combine, loop.store];
  const count = routines.reduce((sum, routine) => sum + emulatedIn(routine), 0);
  if (count <= MAX_EMULATED) return;
  const reason = `With its maths expanded, the code has ${count} float64 operations; the GPU compiles ${MAX_EMULATED}.`;
  throw new OpyardError('LIMIT', `${reason} Split it into several calls, or use the CPU.`);
}
