// One contender's process: prepares, checks and times each job when its parent asks, and sends the result.
import { on } from 'node:events';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { checkerOf } from './check.js';
import { CONTENDERS } from './contenders.js';
import { dataOf } from './inputs.js';
import { loadSuite } from './suites.js';
import { restedTime, steadyTime, stopwatch } from './timing.js';

const order = JSON.parse(process.argv[2]);
const { device, seconds, rest, threads = availableParallelism() } = order;
const { key, adapter, module } = CONTENDERS[order.contender];
const send = promisify(process.send.bind(process));

// Some peers' threads would keep an orphan alive.
process.on('disconnect', () => process.exit(1));

const { jobs } = await loadSuite(order);
const { open } = await import(adapter);
const library = await open({ name: order.contender, module, device, threads });
const requests = on(process, 'message');
await send({ version: library.version, absent: library.absent });
for (let left = library.absent ? 0 : order.jobs.length; left > 0; left--) {
  const [name] = (await requests.next()).value;
  await send(await attempt(jobs.find((job) => job.name === name)));
}
// Some peers leave threads behind.
process.exit(0);

/** The parent starts to count the job's limit on `ready`, so all that is not the contender's calls comes before it. */
async function attempt(job) {
  try {
    if (job.measure) {
      const rt = await library.runtime?.(job);
      await send({ ready: true });
      const found = await job.measure(rt, { ...order, threads });
      return typeof found === 'number' ? { value: found } : found;
    }
    const data = job.inputs.map(dataOf);
    const mismatchOf = checkerOf(job.expected(...data), job.tolerance);
    const task = await library.prepare(job[key].run ? job[key] : { run: job[key] }, data, job);
    try {
      await send({ ready: true });
      const cause = mismatchOf(await task.read());
      if (cause) return { error: 'wrong', cause };
      const time = task.time ?? stopwatch(task);
      const ms = await steadyTime(time, job.repeat, Math.min(seconds, job.seconds ?? Infinity));
      return { ms, rested: rest > 0 ? await restedTime(time, rest) : undefined };
    } finally {
      await task.free?.();
    }
  } catch (error) {
    return { error: 'failed', cause: String(error?.message ?? error).split('\n')[0] };
  }
}
