import { OpyardError, statementsOf, type Loop } from '@opyard/core';
import type { Messages } from '../commands/command.js';
import type { Plan } from './plan.js';

const CUT_SHORT = new OpyardError(
  'LIMIT',
  "Its loops take over 65,535 turns in one thread, where Mesa's software adapter cuts them short. Use the CPU or a GPU.",
);

/** What a loop's shader can fail with. Code with loops of its own can also be cut short, on some adapters. */
export function messagesOf(loop: Loop, cutsLoops: boolean): Messages {
  const routines = loop.kind === 'map' ? [loop.routine] : [loop.load, loop.combine, loop.store];
  const loops = cutsLoops && routines.some(({ body }) => statementsOf(body).some(({ op }) => op === 'loop'));
  return loops ? [...loop.program.checks, CUT_SHORT] : loop.program.checks;
}

/** The entry point, which calls `run`. Once such an adapter has cut one loop, it ends every later one after a turn. */
export function entryPoint({ variant }: Plan, messages: Messages): string {
  const probe = `var turns = 0u;
    while (turns < 2u + uniforms.zero) { turns++; }
    if (turns < 2u) { fail(${messages.length - 1}u); }`;
  return `@compute @workgroup_size(${variant.threads})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      run(id.y * uniforms.grid_width + id.x, thread);
      ${messages.includes(CUT_SHORT) ? probe : ''}
    }`;
}
