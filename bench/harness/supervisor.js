import { fork } from 'node:child_process';
import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { CONTENDERS } from './contenders.js';

/** Opening a device takes seconds, so this many processes do it at once. Then all but one at a time sleep. */
const TOGETHER = Math.ceil(availableParallelism() / 2);

/** Starts a worker. `next` gives its next message, or else why it has none, and ends it if that takes too long. */
function start(order, limit) {
  const worker = fork(new URL('worker.js', import.meta.url), [JSON.stringify(order)], {
    execArgv: CONTENDERS[order.contender].execArgv?.[order.device] ?? [],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let complaint = '';
  worker.stderr.on('data', (text) => (complaint += text));
  const messages = on(worker, 'message', { close: ['close'] });
  async function next(request) {
    // A worker that cannot be reached has ended, which its messages show.
    if (request) worker.send(request, () => {});
    const timer = setTimeout(() => worker.kill('SIGKILL'), limit * 1000);
    const { value } = await messages.next();
    clearTimeout(timer);
    if (value) return value[0];
    const cause = /^.*Error.*$/m.exec(complaint)?.[0] ?? worker.signalCode ?? `exit code ${worker.exitCode}`;
    return { ended: true, ...(worker.killed ? { error: `over ${limit} s` } : { error: 'crashed', cause }) };
  }
  return { jobs: order.jobs, next };
}

/**
 * Runs one contender's jobs in processes of its own, and yields each result. A job that crashes or passes the limit
 * is reported, and the others go on in a new process.
 */
export async function* supervise(contender, jobs, setting, limit) {
  const waiting = new Set(jobs.map((job) => job.name));
  while (waiting.size > 0) {
    const names = [...waiting];
    const shares = CONTENDERS[contender].sharesProcess ? [names] : names.slice(0, TOGETHER).map((name) => [name]);
    const workers = shares.map((share) => start({ ...setting, contender, jobs: share }, limit));
    const greetings = await Promise.all(workers.map((worker) => worker.next()));
    if (greetings[0].absent) return yield greetings[0];
    for (const [i, worker] of workers.entries()) {
      for (const job of worker.jobs) {
        const { ended, ...result } = await worker.next(job);
        waiting.delete(job);
        yield { job, version: greetings[i].version, ...result };
        if (ended) break;
      }
      // Its memory is given back before the next is timed.
      await worker.next();
    }
  }
}
