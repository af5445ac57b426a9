// Shaders whose threads each work alone.
import { wordUniforms } from '../launch.js';

/** The threads of a workgroup of such a shader. Every adapter allows this many. */
export const GROUP = 128;

/** A shader whose `body` runs once for each `thread` below `uniforms.threads`. */
export const perThread = (body: string): string => /* wgsl */ `
@compute @workgroup_size(${GROUP})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) in_group: u32) {
  let thread = group_number(id) * ${GROUP} + in_group;
  if (thread >= uniforms.threads) { return; }
  ${body}
}`;

/** The `workgroups` and `uniforms` that run a {@link perThread} shader, each of whose threads does about `work`. */
export function threadLaunch(threads: number, work: number, words: Readonly<Record<string, number>>) {
  const workgroups = { count: Math.max(1, Math.ceil(threads / GROUP)), work: threads * work };
  return { workgroups, uniforms: wordUniforms({ threads, ...words }) };
}
