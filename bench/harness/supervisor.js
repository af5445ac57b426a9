import { fork } from 'node:child_process';
import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { CONTENDERS } from './contenders.js';

/** Opening a device takes seconds, so this many processes do it at once. Then all but one at a time sleep. */
const TOGETHER = Math.ceil(availableParallelism() / 2);

/** For a process to start, and again for each job's data and expected values. Only what hangs should pass it. */
const SET_UP_SECONDS = 120;

/** Starts a worker, which greets when its library is open, and then answers each job twice: set up, and done. */
function start(order, limit) {
  const worker = fork(new URL('worker.js', import.meta.url), [JSON.stringify(order)], {
    execArgv: CONTENDERS[order.contender].execArgv?.[order.device] ?? [],
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let complaint = '';
  worker.stderr.on('data', (text) => (complaint += text));
  const messages = on(worker, 'message', { close: ['close'] });

  /** The worker's next message, or else why it has none. It is ended if that takes too long. */
  async function next(seconds, lateness = 'over') {
    const timer = setTimeout(() => worker.kill('SIGKILL'), seconds * 1000);
    const { value } = await messages.next();
    clearTimeout(timer);
    if (value) return value[0];
    if (worker.killed) return { ended: true, error: `${lateness} ${seconds} s` };
    const cause = /^.*Error.*$/m.exec(complaint)?.[0] ?? worker.signalCode ?? `exit code ${worker.exitCode}`;
    return { ended: true, error: 'crashed', cause };
  }
  const setUp = () => next(SET_UP_SECONDS, 'set-up over');

  async function run(job) {
    // A worker that cannot be reached has ended, which its messages show.
    worker.send(job, () => {});
    const answer = await setUp();
    return answer.ready ? next(limit + order.rest) : answer;
  }
  return { jobs: order.jobs, greeting: setUp(), run, end: () => next(limit) };
}

/**
 * Runs one contender's jobs in processes of its own, and yields each result. A job that crashes, or whose calls take
 * more than `limit` seconds, is reported, and the others go on in a new process.
 */
export async function* supervise(contender, jobs, setting, limit) {
  const waiting = new Set(jobs.map((job) => job.name));
  while (waiting.size > 0) {
    const names = [...waiting];
    const shares = CONTENDERS[contender].sharesProcess ? [names] : names.slice(0, TOGETHER).map((name) => [name]);
    const workers = shares.map((share) => start({ ...setting, contender, jobs: share }, limit));
    const greetings = await Promise.all(workers.map((worker) => worker.greeting));
    if (greetings[0].absent) return yield greetings[0];
    for (const [i, worker] of workers.entries()) {
      const { ended: neverStarted, ...greeting } = greetings[i];
      for (const job of worker.jobs) {
        const { ended, ...result } = neverStarted ? {} : await worker.run(job);
        waiting.delete(job);
        yield { job, ...greeting, ...result };
        if (ended) break;
      }
      // Its memory is given back before the next is timed.
      await worker.end();
    }
  }
}
