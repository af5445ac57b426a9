import { setTimeout } from 'node:timers/promises';
import { QUEUE_NAME, reach } from './address.js';
import { ATTEMPTS, type Order } from './messages.js';

/** Hears that a task has ended: with a report if it has failed for good. */
type Listener = (id: string, report?: string) => void;

/** A job's connection to a queue. While the server is away, its calls wait. */
export interface Link {
  readonly name: string;
  readonly listeners: Set<Listener>;
  isConnected(): boolean;
  countWorkers(): Promise<number>;
  send(orders: readonly (readonly [id: string, order: Order])[]): Promise<unknown>;
  /** Whether a task is waiting or being done. */
  holds(id: string): Promise<boolean>;
  /** Takes back those of some tasks that no worker has started. */
  withdraw(ids: readonly string[]): Promise<unknown>;
  close(): Promise<void>;
}

const JOB_OPTIONS = {
  attempts: ATTEMPTS,
  backoff: { type: 'exponential', delay: 250 },
  removeOnComplete: true,
  removeOnFail: true,
  stackTraceLimit: 0,
};

/** Waits for some calls, but not for a server that is away. */
const briefly = (calls: readonly Promise<unknown>[]) =>
  Promise.race([Promise.allSettled(calls), setTimeout(1000, undefined, { ref: false })]);

/** Connects to the queue at a URL. */
export async function linkTo(url: string): Promise<Link> {
  const { name, connection } = await reach(url);
  const [{ Queue, QueueEvents }, { Redis }] = await Promise.all([import('bullmq'), import('ioredis')]);
  const client = new Redis({
    ...connection,
    maxRetriesPerRequest: null,
    retryStrategy: () => 250,
    disconnectTimeout: 0,
  });
  // A lost connection is made again, and the job notices if that takes too long.
  const ignore = () => {};
  const queue = new Queue<Order>(QUEUE_NAME, { connection: client.on('error', ignore) }).on('error', ignore);
  // From the server's own present, so that no event is missed while the listening connection starts.
  const lastEventId = `${Number((await client.time())[0]) * 1000 - 1}-0`;
  const listeners = new Set<Listener>();
  const events = new QueueEvents(QUEUE_NAME, { connection: client, lastEventId })
    .on('error', ignore)
    .on('completed', ({ jobId }) => listeners.forEach((hear) => hear(jobId)))
    .on('failed', ({ jobId, failedReason }) => listeners.forEach((hear) => hear(jobId, failedReason)));
  // A server lists the clients of all its databases.
  const isOurs = ({ db }: Record<string, string>) => Number(db ?? connection.db) === connection.db;
  return {
    name,
    listeners,
    isConnected: () => client.status === 'ready',
    countWorkers: async () => (await queue.getWorkers()).filter(isOurs).length,
    send: (orders) =>
      queue.addBulk(orders.map(([jobId, data]) => ({ name: 'task', data, opts: { ...JOB_OPTIONS, jobId } }))),
    holds: async (id) => (await client.exists(queue.toKey(id))) > 0,
    withdraw: (ids) => briefly(ids.map((id) => queue.remove(id))),
    async close() {
      await briefly([events.close(), queue.close()]);
      client.disconnect();
    },
  };
}
