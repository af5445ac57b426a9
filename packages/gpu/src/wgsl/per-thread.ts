// Shaders whose threads each work alone.
import { gridOf } from '../commands/command.js';
import { wordUniforms } from '../launch.js';

/** The threads of a workgroup of such a shader. Every adapter allows this many. */
export const GROUP = 128;

/** A shader whose `body` runs once for each `thread` below `uniforms.threads`. */
export const perThread = (body: string): string => /* wgsl */ `
@compute @workgroup_size(${GROUP})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
  let thread = id.y * grid.x * ${GROUP} + id.x;
  if (thread >= uniforms.threads) { return; }
  ${body}
}`;

/** The `workgroups` and `uniforms` that run a {@link perThread} shader. */
export function spread(threads: number, words: Readonly<Record<string, number>>) {
  return { workgroups: gridOf(Math.max(1, Math.ceil(threads / GROUP))), uniforms: wordUniforms({ threads, ...words }) };
}
