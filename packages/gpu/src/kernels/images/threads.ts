import { gridOf } from '../../commands/command.js';

/** The threads of a workgroup in the image kernels. Every adapter allows this many. */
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
  const uniforms = Object.entries({ threads, ...words }).map(([name, u32]) => [name, { u32 }] as const);
  return {
    workgroups: gridOf(Math.max(1, Math.ceil(threads / GROUP))),
    uniforms: Object.freeze(Object.fromEntries(uniforms)),
  };
}
