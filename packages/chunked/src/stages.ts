// Runs a plan's stages in turn. A task whose chunks are all there is passed over, and that is all there is to resuming.
import { sizeOf, type Runtime } from '@opyard/core';
import { cellsIn, gridOf, wholeOf, type Box } from './boxes.js';
import type { DraftOf, Pass, Stage, Stored } from './plan/graph.js';
import { functionsOf, type Plan } from './plan/plan.js';
import { programOf } from './plan/program.js';
import { footprintOf } from './plan/uses.js';
import { Meter, type Progress, type Share } from './progress.js';
import type { Runner } from './tasks/runner.js';
import { TASK_FORMAT, type Task } from './tasks/task.js';

/** A runner is given this many tasks at a time, which bounds the memory that their text takes. */
const TASKS_PER_RUN = 2 ** 12;
const LOOKUPS_AT_ONCE = 32;

/** What stages run with. */
export interface Means {
  readonly rt: Runtime;
  readonly runner: Runner;
  readonly draftOf: DraftOf;
  readonly signal: AbortSignal | undefined;
  readonly onProgress: ((progress: Progress) => void) | undefined;
}

/** What a stage adds to a job's work. */
export function shareOf(stage: Stage): Share {
  const functions = functionsOf(stage);
  if (stage.kind === 'summary') return { functions, tasks: 1, cost: 1 };
  const { step, block } = stage;
  return { functions, tasks: sizeOf(gridOf(step.shape, block)), cost: footprintOf(step, stage).cost + 1 };
}

/** The items of a sequence, some at a time. */
function* batchesOf<Item>(items: Iterable<Item>, size: number): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

/** For a box of a pass: its task, unless an earlier run has done it. */
function tasksFor(pass: Pass, { used }: Plan, draftOf: DraftOf) {
  const { held, working } = footprintOf(pass.step, pass);
  const named = (array: Stored) => ({ location: draftOf(array).location, job: draftOf(array).job });
  const placeOf = (array: Stored) => {
    if (!array.source) return named(array);
    const { overhead: _, ...place } = array.source;
    return place;
  };
  const outputs = pass.outputs.filter((array) => used.has(array));
  return async (box: Box): Promise<Task | undefined> => {
    const { steps, results } = programOf(pass.step, box, placeOf);
    const writes = outputs.map((array) => pass.write(pass.outputs.indexOf(array), results, box, named(array)));
    for (const [i, write] of writes.entries()) {
      const draft = draftOf(outputs[i]!);
      for (const { index } of write.kind === 'box' ? cellsIn(write, draft.chunks) : [{ index: [write.row, 0] }])
        if (!(await draft.hasChunk(index))) return { format: TASK_FORMAT, steps, writes, bytes: { held, working } };
    }
    return undefined;
  };
}

/** Does what is left of a plan. */
export async function runStages(plan: Plan, { rt, runner, draftOf, signal, onProgress }: Means): Promise<void> {
  const perRun = Math.max(TASKS_PER_RUN, runner.tasksPerRun ?? 0);
  const meter = new Meter(plan.stages.map(shareOf), onProgress);
  for (const [i, stage] of plan.stages.entries()) {
    signal?.throwIfAborted();
    if (stage.kind === 'summary') {
      await stage.run(rt, draftOf, signal);
      meter.count(i, 1, 'now');
      continue;
    }
    const taskOf = tasksFor(stage, plan, draftOf);
    for (const cells of batchesOf(cellsIn(wholeOf(stage.step.shape), stage.block), perRun)) {
      const tasks: Task[] = [];
      for (const some of batchesOf(cells, LOOKUPS_AT_ONCE))
        for (const task of await Promise.all(some.map(({ part }) => taskOf(part)))) if (task) tasks.push(task);
      meter.count(i, cells.length - tasks.length, 'earlier');
      if (tasks.length > 0) await runner.run(tasks, () => meter.count(i, 1, 'now'), signal);
    }
  }
}
