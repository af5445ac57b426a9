import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { OpyardError, messageOf, type Runtime } from '@opyard/core';
import { confineTo } from '@opyard/io';
import { formatBytes, parseBytes } from '../sizes.js';
import { runTask } from '../tasks/run-task.js';
import { locationsOf, parseTask, type Task } from '../tasks/task.js';
import { reach } from './address.js';
import { startLeaseThread, type Notice, type Reply } from './lease-thread.js';
import { reportOf, type Order } from './messages.js';

/** The options of {@link startWorker}. */
export interface WorkerOptions {
  /** The queue's URL, such as `redis://127.0.0.1:6379`. */
  readonly queue: string;
  /** The folders and URLs under which its tasks may read and write. */
  readonly roots: readonly string[];
  /** Where it computes; 'cpu' unless told. */
  readonly device?: string | undefined;
  /** Its own bound on memory, in bytes or as `'2GiB'`. It keeps each job's bound too. */
  readonly memory?: number | string | undefined;
  /** How many seconds it may be silent before its tasks go to other workers; 10 unless told. */
  readonly lease?: number | undefined;
  /** Hears of tasks that fail, and of a queue that goes and comes back. */
  readonly log?: ((line: string) => void) | undefined;
}

/** A worker that is taking tasks. */
export interface QueueWorker extends AsyncDisposable {
  /** Its machine and process, as errors name it. */
  readonly name: string;
  /** Its queue's URL, without a password. */
  readonly queue: string;
  /** How many tasks it has done. */
  readonly done: number;
  /** Settles when it has stopped. It rejects if it had to stop by itself, as when its GPU is lost. */
  readonly closed: Promise<void>;
  /** Takes no more tasks, and ends those that it has. */
  close(): Promise<void>;
}

/** Starts each task when those that are running leave room for it. Only one at a time has its working memory. */
function admission() {
  const running = new Map<Promise<void>, Task['bytes']>();
  return async ({ bytes }: Task, memory: number, work: () => Promise<void>): Promise<void> => {
    const needed = (all = [bytes, ...running.values()]) =>
      all.reduce((sum, { held }) => sum + held, Math.max(...all.map(({ working }) => working)));
    while (running.size > 0 && needed() > memory) await Promise.allSettled(running.keys());
    const started: Promise<void> = work().finally(() => running.delete(started));
    running.set(started, bytes);
    await started;
  };
}

/** The way to do the tasks that come from a queue, within a worker's roots and memory. */
async function performer(rt: Runtime, { roots, device = 'cpu', memory }: WorkerOptions) {
  if (!Array.isArray(roots) || roots.length === 0) {
    throw new OpyardError('BAD_ARGUMENT', 'A worker needs roots (--root): the folders and URLs that it may touch.');
  }
  rt.zeros([1], { device }).dispose();
  const own = memory === undefined ? Infinity : parseBytes(memory, 'memory');
  const [confined, admit] = [await confineTo(roots), admission()];
  return async (order: Partial<Order> | null): Promise<void> => {
    const task = parseTask(order?.task);
    const [{ reads, writes }, needed] = [locationsOf(task), task.bytes.held + task.bytes.working];
    if (needed > own) {
      const reason = `It needs ${formatBytes(needed)}, and this worker has ${formatBytes(own)}.`;
      throw new OpyardError('LIMIT', `${reason} Give the job a smaller memory (--memory).`);
    }
    const work = () => confined([...reads, ...writes], () => runTask(rt, task, { device }));
    await admit(task, Math.min(own, Number(order!.memory) || Infinity), work);
  };
}

/** Does tasks from a queue with a runtime's Functions, until it is closed. It resolves once jobs can see the worker. */
export async function startWorker(rt: Runtime, options: WorkerOptions): Promise<QueueWorker> {
  const { lease = 10, log = () => {} } = options;
  if (!(lease >= 1 && lease <= 86_400)) throw new OpyardError('BAD_ARGUMENT', 'A lease is from 1 to 86400 seconds.');
  const perform = await performer(rt, options);
  const address = await reach(options.queue);
  const [thread, name] = [startLeaseThread(address, lease), `${hostname()}:${process.pid}`];
  const tell = (reply: Reply) => thread.postMessage(reply);
  const running = new Set<Promise<void>>();
  let [done, trouble, fatal, closing]: [number, string, unknown?, Promise<void>?] = [0, ''];

  const exited = new Promise((resolve) => thread.on('error', (error) => (fatal ??= error)).on('exit', resolve));
  const closed = exited.then(async () => {
    await Promise.all(running);
    if (fatal) throw fatal;
  });

  async function stop(): Promise<void> {
    tell('close');
    while (running.size > 0) await Promise.all(running);
    // BullMQ would wait for ever for a queue that is away.
    await Promise.race([exited, setTimeout(2000, undefined, { ref: false })]);
    await thread.terminate();
    await closed.catch(() => {});
  }
  const close = () => (closing ??= stop());

  async function take(turn: number, order: unknown): Promise<void> {
    try {
      await perform(order as Order);
      done++;
      tell({ turn });
    } catch (error) {
      log(`A task failed: ${messageOf(error)}`);
      // It would fail every task, sooner than the other workers could take them.
      if (error instanceof OpyardError && error.code === 'DEVICE_LOST') {
        fatal ??= error;
        void close();
      }
      tell({ turn, report: reportOf(error, name) });
    }
  }

  await new Promise<void>((resolve, reject) => {
    closed.catch(reject);
    thread.on('message', (notice: Notice) => {
      if (notice.kind === 'order') {
        const taken: Promise<void> = take(notice.turn, notice.order).finally(() => running.delete(taken));
        return void running.add(taken);
      }
      if (notice.kind === 'ready') resolve();
      const now = notice.kind === 'trouble' ? notice.message : '';
      if (now !== trouble) log(now ? `Trouble with the queue: ${now}` : 'The queue is back.');
      trouble = now;
    });
  });

  return {
    name,
    queue: address.name,
    get done() {
      return done;
    },
    closed,
    close,
    [Symbol.asyncDispose]: close,
  };
}
