import { OpyardError, type Argument, type DType, type Runtime, type Shape } from 'opyard';
import type { TypedArray, Workspace } from 'opyard';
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

/** Runs a job twice, and times the second call, which compiles nothing. */
export async function runOn(rt: Runtime, device: string, job: Job): Promise<Run> {
  const missing = rt.missingDevices[device];
  if (missing) return { absent: missing };
  try {
    return await rt.scope(async (scope) => {
      const inputs = await job.inputs(scope, device);
      const call = () => scope.call(job.name, inputs, job.config, { device });
      const wgsl = device === 'gpu' ? wgslOf(rt, call) : (call(), []);
      await rt.sync();
      const start = performance.now();
      const outputs = call();
      await rt.sync();
      const milliseconds = performance.now() - start;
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
