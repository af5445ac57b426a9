// A job: makes the arrays that a plan writes, runs it, and finishes its outputs.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OpyardError, type Runtime } from '@opyard/core';
import { createZarr, openZarr, type ZarrDraft } from '@opyard/io';
import type { ChunkedArray, Origin, SaveOptions } from './chunked-array.js';
import { hashOf, identityOf } from './identity.js';
import type { Stored } from './plan/graph.js';
import { functionsOf, type Plan } from './plan/plan.js';
import { onQueue } from './queue/queue-runner.js';
import type { Settings } from './settings.js';
import { runStages } from './stages.js';
import { inProcess, type Runner } from './tasks/runner.js';
import { openInput } from './tasks/store.js';

/** What a job gives: each array, and where it is saved, if it is. */
export interface Request extends SaveOptions {
  readonly arrays: readonly ChunkedArray[];
  readonly out: readonly (string | null | undefined)[];
}

/** Where a job's tasks are done. */
async function openRunner(rt: Runtime, { device, memory, queue, queueTimeout }: Settings): Promise<Runner> {
  return queue === undefined ? inProcess(rt, device, memory) : onQueue(queue, { memory, timeout: queueTimeout });
}

const inside = (folder: string, name: string) => `${folder.replace(/\/+$/, '')}/${name}`;

/** The folder for what stages hand on. It lasts until the job is done, unless it is temporary. */
async function scratchOf({ scratch }: Settings, firstOutput: ZarrDraft | undefined) {
  const folder = scratch ?? (firstOutput && inside(firstOutput.location, '.opyard-scratch'));
  if (folder !== undefined) return { folder, [Symbol.asyncDispose]: async () => {} };
  const temporary = await mkdtemp(join(tmpdir(), 'opyard-'));
  return { folder: temporary, [Symbol.asyncDispose]: () => rm(temporary, { recursive: true, force: true }) };
}

/** Runs a plan, and gives where each of its results then is. */
export async function runJob(rt: Runtime, plan: Plan, request: Request, settings: Settings): Promise<Origin[]> {
  const { arrays, out, overwrite, compression } = request;
  const { scratch, version, signal, onProgress } = settings;
  signal?.throwIfAborted();
  const canResume = scratch !== undefined || out.some(Boolean);
  if (!canResume && settings.queue !== undefined) {
    const advice = 'Save an output as Zarr, or set scratch (--scratch) to a place under their roots.';
    throw new OpyardError('BAD_ARGUMENT', `Workers hand in their results through the store. ${advice}`);
  }
  const runner = await openRunner(rt, settings);
  await using _ = { [Symbol.asyncDispose]: () => runner.close() };
  const identity = canResume ? await identityOf(rt, arrays, version) : randomUUID();

  // An output's values do not depend on the plan, so its chunks are kept whatever the memory or the runner.
  const drafts = new Map<Stored, ZarrDraft>();
  for (const [i, result] of plan.results.entries()) {
    const { shape, dtype, chunks } = result;
    const job = hashOf([identity, i, chunks, compression]);
    if (out[i]) drafts.set(result, await createZarr(out[i], { shape, dtype, chunks, overwrite, compression, job }));
  }
  const outputs = [...drafts.values()];
  await using place = await scratchOf(settings, outputs[0]);
  let job = identity;
  for (const stage of plan.stages) {
    for (const [i, array] of stage.outputs.entries()) {
      const { shape, dtype, chunks } = array;
      job = hashOf([job, functionsOf(stage), stage.kind === 'pass' && stage.block, i, shape, dtype, chunks]);
      if (!plan.used.has(array) || drafts.has(array)) continue;
      drafts.set(array, await createZarr(inside(place.folder, `${job}.zarr`), { shape, dtype, chunks, job }));
    }
  }

  await runStages(plan, { rt, runner, draftOf: (array) => drafts.get(array)!, signal, onProgress });

  const origins: Origin[] = [];
  for (const [i, result] of plan.results.entries()) {
    if (out[i]) continue;
    const array = result.source ? await openInput(result.source) : drafts.get(result)!;
    const bytes = await array.read(
      result.shape.map(() => 0),
      result.shape,
    );
    origins[i] = { kind: 'memory', bytes: Promise.resolve(bytes) };
  }
  for (const draft of outputs) await draft.finish();
  if (scratch !== undefined) for (const draft of drafts.values()) if (!outputs.includes(draft)) await draft.remove();
  for (const [i, location] of out.entries())
    if (location) origins[i] = { kind: 'zarr', array: await openZarr(location, { concurrency: 1 }), level: undefined };
  return origins;
}
