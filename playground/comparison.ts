import { OpyardError, type Argument, type DType, type Runtime, type Shape } from 'opyard';
import type { Tensor, TypedArray, Workspace } from 'opyard';
import { wgslOf } from 'opyard/gpu';

/** A call to make on each device. `inputs` makes its arguments there, in a scope that frees them. */
export interface Job {
  readonly name: string;
  readonly config: object;
  inputs(scope: Workspace, device: string): Promise<Argument[]>;
}

/** A tensor's content, on the host. */
export interface Result {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly values: TypedArray;
}

/** What one device made of a job, or why it could not run it. */
export type Run = { results: Result[]; kernel: string; milliseconds: number; wgsl: string[] } | { absent: string };

/** A call is repeated for about this long, since an engine optimises its code only after the first runs. */
const TIMING_MILLISECONDS = 30;

async function fastest(rt: Runtime, call: () => Tensor[]): Promise<number> {
  await rt.sync();
  let best = Infinity;
  for (const end = performance.now() + TIMING_MILLISECONDS; best === Infinity || performance.now() < end;) {
    const start = performance.now();
    const outputs = call();
    await rt.sync();
    best = Math.min(best, performance.now() - start);
    for (const output of outputs) output.dispose();
  }
  return best;
}

/** Runs a job for its results, and then for its time. */
export async function runOn(rt: Runtime, device: string, job: Job): Promise<Run> {
  const missing = rt.missingDevices[device];
  if (missing) return { absent: missing };
  try {
    return await rt.scope(async (scope) => {
      const inputs = await job.inputs(scope, device);
      const call = () => scope.call(job.name, inputs, job.config, { device });
      let outputs: Tensor[] = [];
      const first = () => (outputs = call());
      const wgsl = device === 'gpu' ? wgslOf(rt, first) : (first(), []);
      const milliseconds = await fastest(rt, call);
      const results = await Promise.all(
        outputs.map(async (y) => ({ dtype: y.dtype, shape: y.shape, values: await y.read() })),
      );
      return { results, milliseconds, wgsl, kernel: rt.explain(job.name, inputs, job.config, { device }).kernel };
    });
  } catch (error) {
    if (device === 'gpu' && error instanceof OpyardError && error.code === 'NO_KERNEL') return { absent: error.reason };
    throw error;
  }
}

/** The largest absolute difference between two devices' results. Two NaNs are equal; one alone gives NaN. */
export function largestDifference(ours: readonly Result[], theirs: readonly Result[]): number {
  let largest = 0;
  ours.forEach(({ values }, output) => {
    const others = theirs[output]!.values;
    for (let i = 0; i < values.length; i++) {
      if (Object.is(values[i], others[i])) continue;
      // Both are numbers or both are bigints, which subtract exactly.
      largest = Math.max(largest, Math.abs(Number((values[i] as number) - (others[i] as number))));
    }
  });
  return largest;
}
