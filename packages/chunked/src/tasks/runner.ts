import type { Runtime } from '@opyard/core';
import { runTask } from './run-task.js';
import { SharedChunks } from './shared-chunks.js';
import { OpenArrays } from './store.js';
import type { Task } from './task.js';

/** Where a job's tasks are done. */
export interface Runner {
  /** How many tasks it needs in one run to be kept busy, if that is more than a few thousand. */
  readonly tasksPerRun?: number;
  /**
   * Does some tasks of one stage, in any order, and tells `onDone` the index of each. It rejects with the first
   * failure, or with the signal's reason.
   */
  run(tasks: readonly Task[], onDone: (index: number) => void, signal?: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

/** One task reads while another computes and a third writes. */
export const TASKS_AT_ONCE = 3;
/** Where memory is plentiful, more tasks keep more codecs and connections busy. */
const MOST_AT_ONCE = 8;
/** Kept parts of chunks have many sizes, and leave gaps between them. */
const SHARED_PART = 0.7;

/** Does tasks in this process, as many at once as `memory` allows. */
export function inProcess(rt: Runtime, device: string, memory: number): Runner {
  async function run(tasks: readonly Task[], onDone: (index: number) => void, signal?: AbortSignal): Promise<void> {
    const { held, working } = tasks[0]!.bytes;
    // Computing does not wait, so only one task at a time has its working memory.
    const fitting = (memory - working) / held;
    const lanes = Math.floor(Math.max(1, Math.min(TASKS_AT_ONCE, fitting), Math.min(MOST_AT_ONCE, fitting / 3)));
    const arrays = new OpenArrays();
    using shared = await SharedChunks.of(rt, arrays, tasks, SHARED_PART * (memory - working - lanes * held));
    let next = 0;
    const failures: unknown[] = [];
    async function lane(): Promise<void> {
      while (next < tasks.length && failures.length === 0) {
        signal?.throwIfAborted();
        const index = next++;
        await runTask(rt, tasks[index]!, { device, arrays, fill: shared.fill });
        onDone(index);
      }
    }
    await Promise.all(Array.from({ length: lanes }, () => lane().catch((error: unknown) => failures.push(error))));
    if (failures.length > 0) throw failures[0];
  }
  return { run, close: async () => {} };
}
