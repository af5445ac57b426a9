// `opyard call` with an input in Zarr, which runs a chunk at a time.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ChunkedInput, Progress, SaveOptions } from '@opyard/chunked';
import { OpyardError, type Runtime, type Tensor } from '@opyard/core';
import { isZarr, toBytes } from '@opyard/io';
import type { readCall } from './inputs.js';
import { progressLine } from './progress-line.js';

/** What the command's own flags say. */
export interface ChunkedCall extends Pick<SaveOptions, 'compression'> {
  readonly device: string;
  readonly out: readonly string[];
  /** A text that changes when a plug-in's file does. */
  readonly version: string;
}

function describe({ functions, stage, stages, done, tasks, resumed }: Progress): string {
  const place = stages > 1 ? `stage ${stage} of ${stages}, ` : '';
  const kept = resumed > 0 ? ` (${resumed} by an earlier run)` : '';
  return `${functions.join(' + ') || 'copying'}, ${place}${done} of ${tasks} tasks${kept}`;
}

/** Ctrl-C lets the running tasks end, so that temporary files are removed. A second one ends the process. */
function onInterrupt() {
  const controller = new AbortController();
  const abort = () =>
    controller.abort(new Error('Stopped. With a Zarr output or --scratch, the same command resumes.'));
  process.once('SIGINT', abort);
  return { signal: controller.signal, [Symbol.dispose]: () => void process.off('SIGINT', abort) };
}

/** Runs the call, and gives each output that was not saved to Zarr as a tensor. */
export async function callChunked(
  rt: Runtime,
  name: string,
  { config, inputs, argumentsOn, loading, job }: ReturnType<typeof readCall>,
  { device, out, compression, version }: ChunkedCall,
): Promise<(Tensor | undefined)[]> {
  const { chunked } = await import('@opyard/chunked');
  const { chunks, overwrite, ...settings } = job;
  using line = progressLine();
  const onProgress = (progress: Progress) => line.show(describe(progress), progress.fraction, progress.secondsLeft);
  using stop = onInterrupt();
  const big = chunked(rt, { ...settings, signal: stop.signal, device, version, onProgress });
  const small = await argumentsOn(
    'cpu',
    inputs.map((word) => (isZarr(word) ? 'null' : word)),
  );
  const opened = inputs.map(async (word, i) => (isZarr(word) ? big.open(word, loading) : (small[i] as ChunkedInput)));
  const arrays = big.call(name, await Promise.all(opened), config);
  if (out.length > arrays.length) throw tooManyOutputs(name, arrays.length, out.length);
  const places = out.map((path) => (isZarr(path) ? path : null));
  // A file that cannot be written is found out now, and not after hours of work.
  for (const [i, path] of out.entries()) {
    if (places[i]) continue;
    using sample = rt.zeros(
      arrays[i]!.shape.map((length) => Math.min(length, 5)),
      { dtype: arrays[i]!.dtype },
    );
    await toBytes(path, sample);
    if (!existsSync(dirname(path))) throw new OpyardError('BAD_FILE', `${path}: Its folder does not exist.`);
  }
  const results = await big.compute(arrays, { out: places, chunks, overwrite, compression });
  return Promise.all(results.map(async (result, i) => (places[i] ? undefined : result.toTensor('cpu'))));
}

/** The error for more --out flags than a call has outputs. */
export const tooManyOutputs = (name: string, outputs: number, named: number) =>
  new OpyardError('BAD_ARGUMENT', `${name} has ${outputs} output(s), but --out names ${named}.`);
