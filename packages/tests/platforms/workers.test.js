// Ending a worker thread that has a runtime. Dawn can abort the process then, so each test has a process of its own.
import test from 'ava';
import { resultOf } from './process.js';

/** Keeps reads, a compilation and a sync in flight at all times. */
async function work({ parentPort, workerData: ending }) {
  const { createRuntime } = await import('opyard');
  const rt = await createRuntime({ devices: ['gpu'] });
  const x = rt.tensor([1, 2, 3], { device: 'gpu' });
  if (ending === 'dispose at exit') process.on('exit', () => void rt.dispose());
  parentPort.on('message', () => {
    void x.read();
    if (ending === 'throw') throw new Error('thrown');
    if (ending === 'reject') return void Promise.reject(new Error('rejected'));
    process.exit(3);
  });
  parentPort.postMessage(await x.sum().toArray());
  for (let i = 0; ; i++) {
    const [y] = rt.call('Map', [x], { code: `(x) => x + ${i}` });
    await Promise.all([y.read(), x.read(), rt.sync()]);
  }
}

/** Starts and stops a few workers in turn, beside a runtime of its own. */
async function stopWorkers(source, ending) {
  const { Worker } = await import('node:worker_threads');
  const { createRuntime } = await import('opyard');
  const rt = await createRuntime({ devices: ['gpu'] });
  const ends = [];
  for (const delay of [0, 20]) {
    const program = `(${source})(require('node:worker_threads'))`;
    const worker = new Worker(program, { eval: true, execArgv: [], workerData: ending });
    const end = {};
    worker.on('error', ({ message }) => (end.error = message));
    worker.on('message', (sum) => {
      end.sum = sum;
      setTimeout(() => worker.postMessage('stop'), delay);
    });
    end.code = await new Promise((resolve) => worker.on('exit', resolve));
    ends.push(end);
  }
  return { ends, after: await rt.tensor([4, 5], { device: 'gpu' }).sum().toArray() };
}

const ENDINGS = [
  ['calls process.exit()', 'exit', { code: 3 }],
  ['disposes of its runtime as it exits', 'dispose at exit', { code: 3 }],
  ['throws', 'throw', { code: 1, error: 'thrown' }],
  ['leaves a rejection unhandled', 'reject', { code: 1, error: 'rejected' }],
];

async function terminateWorker(device) {
  const { Worker } = await import('node:worker_threads');
  async function program({ parentPort, workerData: device }) {
    const rt = await (await import('opyard')).createRuntime({ devices: [device], threads: 2 });
    const x = rt.zeros([2 ** 22], { device }).add(1);
    const sum = await x.sum().toArray();
    if (device === 'gpu') await rt.dispose();
    parentPort.postMessage(sum);
    for (;;) if (device === 'cpu') x.sum().dispose();
  }
  const options = { eval: true, execArgv: [], workerData: device };
  const worker = new Worker(`(${program})(require('node:worker_threads'))`, options);
  const sum = await new Promise((resolve) => worker.on('message', resolve));
  return { sum, code: await worker.terminate() };
}

for (const [when, device] of [
  ['in the middle of its calls', 'cpu'],
  ['once it has disposed of its runtime', 'gpu'],
]) {
  test.serial(`a worker can be terminated ${when} on ${device}`, async (t) => {
    t.deepEqual(await resultOf(terminateWorker, [device]), { sum: 2 ** 22, code: 1 });
  });
}

for (const [what, ending, end] of ENDINGS) {
  test.serial(`a busy worker that ${what} ends alone on gpu`, async (t) => {
    const ends = Array(2).fill({ sum: 6, ...end });
    t.deepEqual(await resultOf(stopWorkers, [String(work), ending]), { ends, after: 9 });
  });
}
