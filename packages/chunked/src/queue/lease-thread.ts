// A worker must renew its lease on a task while a kernel holds its thread. So BullMQ runs on a thread of its own, and
// hands the tasks over. It is not the other way round, since Dawn does not survive the end of a thread.
import { Worker, type MessagePort } from 'node:worker_threads';
import { QUEUE_NAME, findBullMq, type Address } from './address.js';
import { MOST_LOST } from './messages.js';

/** What the thread says. */
export type Notice =
  | { readonly kind: 'ready' }
  | { readonly kind: 'trouble'; readonly message: string }
  | { readonly kind: 'order'; readonly turn: number; readonly order: unknown };

/** What it is told: that a task has ended, with a report if it failed, or to stop. */
export type Reply = { readonly turn: number; readonly report?: string } | 'close';

interface Setup {
  readonly bullmq: string;
  readonly name: string;
  readonly connection: Address['connection'];
  readonly options: object;
}

/** The thread runs this from its source, so it uses nothing from outside. */
async function serve(port: MessagePort, { bullmq, name, connection, options }: Setup): Promise<void> {
  const library = (await import(bullmq)) as typeof import('bullmq');
  const tell = (notice: Notice) => port.postMessage(notice);
  const waiting = new Map<number, (report?: string) => void>();
  let turns = 0;
  async function handOver({ data }: { data: unknown }): Promise<void> {
    const report = await new Promise<string | undefined>((resolve) => {
      waiting.set(++turns, resolve);
      tell({ kind: 'order', turn: turns, order: data });
    });
    if (report !== undefined) throw new Error(report);
  }
  const worker = new library.Worker(name, handOver, {
    ...options,
    connection: { ...connection, retryStrategy: () => 500 },
  });
  worker.on('ready', () => tell({ kind: 'ready' }));
  worker.on('error', (error: NodeJS.ErrnoException) =>
    tell({ kind: 'trouble', message: error.message || `${error.code}` }),
  );
  port.on('message', (reply: Reply) => {
    if (reply === 'close') return void worker.close().then(() => process.exit());
    waiting.get(reply.turn)!(reply.report);
    waiting.delete(reply.turn);
  });
}

/** One task is read or written while another is computed. More would be kept from workers that have none. */
const TASKS_AT_ONCE = 2;

/** Starts the thread. A task whose lease of `seconds` lapses goes to another worker. */
export function startLeaseThread({ connection }: Address, seconds: number): Worker {
  const options = {
    concurrency: TASKS_AT_ONCE,
    lockDuration: Math.ceil(1000 * seconds),
    stalledInterval: Math.ceil(250 * seconds),
    maxStalledCount: MOST_LOST,
    runRetryDelay: 500,
  };
  const workerData: Setup = { bullmq: findBullMq(), name: QUEUE_NAME, connection, options };
  const program = `const threads = require('node:worker_threads'); (${String(serve)})(threads.parentPort, threads.workerData);`;
  return new Worker(program, { eval: true, workerData, execArgv: [] });
}
