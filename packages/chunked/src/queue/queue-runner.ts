// The queue holds only the next few tasks, and nothing that cannot be sent again: what is done is in the store.
import { randomUUID } from 'node:crypto';
import { OpyardError, messageOf } from '@opyard/core';
import type { Runner } from '../tasks/runner.js';
import type { Task } from '../tasks/task.js';
import { linkTo, type Link } from './link.js';
import { errorOf } from './messages.js';

/** The tasks in the queue for each worker: those that it is doing, and enough to keep it from waiting. */
const AHEAD = 8;
/** Workers wait for one another at the end of a run, so a run should hold many tasks for each. */
const TASKS_PER_WORKER = 32;
/** The answers of a server that will not take tasks. Any other failure to send them passes, as in a restart. */
const REFUSALS = /\b(OOM|NOPERM|READONLY|MISCONF)\b/;

/** The options of {@link onQueue}. */
export interface QueueOptions {
  /** The most bytes that the job's tasks may hold on one worker. */
  readonly memory: number;
  /** How many seconds a job waits for a queue that has gone, or that has lost all its workers. */
  readonly timeout?: number | undefined;
}

/** Some tasks on their way through a queue. It sends again those that the queue loses. */
class Batch {
  readonly #prefix = randomUUID();
  /** The index of each task that has been sent and has not ended, by its id. */
  readonly #pending = new Map<string, number>();
  #missing = new Set<string>();
  #next = 0;
  #idleSeconds = 0;
  #looking = false;
  #finish = () => {};
  #fail: (error: unknown) => void = () => {};

  constructor(
    private readonly link: Link,
    private readonly options: QueueOptions,
    private readonly tasks: readonly Task[],
    private workers: number,
  ) {}

  /** Gives how many workers there were in the end. */
  async run(onDone: (index: number) => void, signal: AbortSignal | undefined): Promise<number> {
    signal?.throwIfAborted();
    const ended = new Promise<void>((...settlers) => ([this.#finish, this.#fail] = settlers));
    const aborted = () => this.#fail(signal!.reason);
    const heard = (id: string, report?: string) => {
      const index = this.#pending.get(id);
      if (!this.#pending.delete(id)) return;
      try {
        if (report !== undefined) throw errorOf(report);
        onDone(index!);
        this.#topUp();
      } catch (error) {
        this.#fail(error);
      }
    };
    const timer = setInterval(() => void this.#eachSecond(), 1000);
    this.link.listeners.add(heard);
    signal?.addEventListener('abort', aborted);
    try {
      this.#topUp();
      await ended;
      return this.workers;
    } finally {
      clearInterval(timer);
      this.link.listeners.delete(heard);
      signal?.removeEventListener('abort', aborted);
      const unwanted = [...this.#pending.keys()];
      this.#next = this.tasks.length;
      this.#pending.clear();
      await this.link.withdraw(unwanted);
    }
  }

  #giveUp(what: string): void {
    this.#fail(new OpyardError('NO_DEVICE', `The queue at ${this.link.name} ${what}`));
  }

  #send(ids: readonly string[]): void {
    if (ids.length === 0) return;
    const orders = ids.map(
      (id) => [id, { task: this.tasks[this.#pending.get(id)!], memory: this.options.memory }] as const,
    );
    this.link.send(orders).catch((error: unknown) => {
      if (REFUSALS.test(messageOf(error))) this.#giveUp(`refuses tasks: ${messageOf(error)}`);
    });
  }

  #topUp(): void {
    const [most, ids] = [AHEAD * Math.max(2, this.workers), [] as string[]];
    if (this.#pending.size > 0.75 * most) return;
    for (; this.#next < this.tasks.length && this.#pending.size < most; this.#next++) {
      ids.push(`${this.#prefix}-${this.#next}`);
      this.#pending.set(ids.at(-1)!, this.#next);
    }
    this.#send(ids);
    if (this.#pending.size === 0) this.#finish();
  }

  /** A task is gone if the queue has restarted, or has dropped its event. One that has just ended has a second to say so. */
  async #look(): Promise<void> {
    const ids = [...this.#pending.keys()];
    const [workers, ...held] = await Promise.all([this.link.countWorkers(), ...ids.map((id) => this.link.holds(id))]);
    const gone = ids.filter((id, i) => !held[i] && this.#pending.has(id));
    this.#send(gone.filter((id) => this.#missing.has(id)));
    this.#missing = new Set(gone.filter((id) => !this.#missing.has(id)));
    this.workers = workers;
    if (workers > 0) this.#idleSeconds = 0;
    this.#topUp();
  }

  async #eachSecond(): Promise<void> {
    const { timeout = 60 } = this.options;
    if (this.#idleSeconds++ >= timeout) {
      const what = this.link.isConnected() && !this.#looking ? 'has had no worker' : 'has not answered';
      return this.#giveUp(`${what} for ${timeout} s. Run the job again, and it will resume.`);
    }
    if (this.#looking) return;
    this.#looking = true;
    await this.#look().catch(() => {});
    this.#looking = false;
  }
}

/** Has the workers of a BullMQ queue do the tasks. It fails at once if the queue does not answer, or has no worker. */
export async function onQueue(url: string, options: QueueOptions): Promise<Runner> {
  const link = await linkTo(url);
  try {
    let workers = await link.countWorkers();
    if (workers === 0) {
      const advice = `Start one: opyard worker --queue ${link.name} --root FOLDER`;
      throw new OpyardError('NO_DEVICE', `The queue at ${link.name} has no worker. ${advice}`);
    }
    return {
      tasksPerRun: TASKS_PER_WORKER * workers,
      run: async (tasks, onDone, signal) =>
        void (workers = await new Batch(link, options, tasks, workers).run(onDone, signal)),
      close: () => link.close(),
    };
  } catch (error) {
    await link.close();
    throw error;
  }
}
