// One contender's process: prepares, checks and times the jobs it is given, and sends each result to its parent.
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { CONTENDERS } from './contenders.js';
import { mismatchOf } from './check.js';
import { dataOf } from './inputs.js';
import { loadSuite } from './suites.js';
import { medianTime, stopwatch } from './timing.js';

const order = JSON.parse(process.argv[2]);
const { device, scale, threads = availableParallelism() } = order;
const { key, adapter, module } = CONTENDERS[order.contender];
const send = promisify(process.send.bind(process));

const { jobs } = await loadSuite(order);
const { open } = await import(adapter);
const library = await open({ name: order.contender, module, device, threads });
if (library.absent) await send({ absent: library.absent });
else {
  for (const name of order.jobs) {
    const result = await attempt(jobs.find((job) => job.name === name));
    await send({ job: name, version: library.version, ...result });
  }
}
// Some peers leave threads behind.
process.exit(0);

async function attempt(job) {
  try {
    if (job.measure) return { value: await job.measure(await library.runtime(job)) };
    const data = (job.inputs ?? []).map(dataOf);
    const task = await library.prepare(job[key].run ? job[key] : { run: job[key] }, data, job);
    try {
      const cause = mismatchOf(await task.read(), await job.expected(...data), job.tolerance);
      if (cause) return { error: 'wrong', cause };
      return { ms: await medianTime(task.time ?? stopwatch(task), job.repeat, scale === 'smoke' ? 1 : 7) };
    } finally {
      await task.free?.();
    }
  } catch (error) {
    return { error: 'failed', cause: String(error?.message ?? error).split('\n')[0] };
  }
}
