import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import test from 'ava';
import { createRuntime } from 'opyard';
import { runtimeWith } from './samples.js';

/** What a program logs as JSON, in a process of its own that must end by itself. */
async function logOf(program, ...flags) {
  const source = `const { createRuntime } = await import('opyard'); console.log(JSON.stringify(await (${program})()));`;
  const options = { cwd: new URL('.', import.meta.url), timeout: 150_000 };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [...flags, '--input-type=module', '-e', source],
    options,
  );
  return JSON.parse(stdout);
}

const total = (rt) =>
  rt.scope((s) =>
    s
      .zeros([2 ** 21])
      .add(1)
      .sum()
      .toArray(),
  );

/**
 * Runs two tasks, of which a worker takes one. It counts itself in the kernel's first word, and then does `fault`.
 * The caller's task waits for that, and then does `meanwhile`.
 */
function runBeside(rt, fault, meanwhile = () => {}) {
  const device = rt.device('cpu');
  const emit = (fn) => {
    fn.store('i32.store', fn.arguments, 1);
    fault(fn);
  };
  const kernel = device.kernel(emit, undefined, ['started']);
  const run = () => {
    while (Atomics.load(device.words, 0) === 0);
    meanwhile();
  };
  device.words[0] = 0;
  device.run({ ...kernel, run }, 2, Infinity);
}

test.serial('a worker that traps gives an error, and serves the next call', async (t) => {
  const rt = await runtimeWith(2);
  t.teardown(() => rt.dispose());
  const trap = (fn) => fn.store('i32.store', -1, 0);
  for (let i = 0; i < 2; i++) t.throws(() => runBeside(rt, trap), { code: 'KERNEL_FAILED', message: /trapped/ });
  t.is(await total(rt), 2 ** 21);
});

test.serial('a worker that ends during a call gives an error, and later calls run without it', async (t) => {
  const started = new Promise((resolve) => process.once('worker', resolve));
  const rt = await runtimeWith(2);
  t.teardown(() => rt.dispose());
  const worker = await started;
  const spin = (fn) => fn.repeat(() => fn.arguments);
  t.throws(() => runBeside(rt, spin, () => void worker.terminate()), {
    code: 'KERNEL_FAILED',
    message: /worker thread ended/,
  });
  t.is(await total(rt), 2 ** 21);
});

test.serial('the number of threads is checked', async (t) => {
  for (const threads of [0, 1.5, 257, '2', NaN]) {
    await t.throwsAsync(createRuntime({ devices: ['cpu'], threads }), { message: /'threads' must be a whole number/ });
  }
});

async function withoutSharedMemory() {
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [limits]) {
      if (limits.shared || limits.maximum > 4096) throw new RangeError('refused');
      return new Memory(limits);
    },
  });
  const rt = await createRuntime({ devices: ['cpu'], threads: 4 });
  const x = rt.tensor([[1, 2]]);
  const matrix = rt.device('cpu').matrix(x);
  const sum = await rt
    .zeros([2 ** 23])
    .add(1)
    .sum()
    .toArray();
  const failure = await rt.scope((s) => s.zeros([2 ** 26])).catch((error) => error.message);
  return { ...rt.devices[0], sum, failure, row: matrix.getRow(0) };
}

test('without shared memory the runtime computes on one thread, and says why', async (t) => {
  const log = await logOf(withoutSharedMemory);
  t.like(log, { threads: 1, sum: 2 ** 23, row: [1, 2] });
  t.regex(log.limitation, /no shared WebAssembly memory \(refused\)/);
  t.regex(log.failure, /0\.25 GiB/);
});

async function oneLargeCall() {
  const rt = await createRuntime({ devices: ['cpu'], threads: 4 });
  return {
    ...rt.devices[0],
    sum: await rt
      .zeros([2 ** 21])
      .add(1)
      .sum()
      .toArray(),
  };
}

test('where workers are forbidden the runtime computes on one thread, and says why', async (t) => {
  const flag = Number.parseInt(process.versions.node) < 22 ? '--experimental-permission' : '--permission';
  const log = await logOf(oneLargeCall, flag, '--allow-fs-read=*');
  t.like(log, { threads: 1, sum: 2 ** 21, limitation: 'Node runs without --allow-worker' });
});

test('without WebAssembly the error says so', async (t) => {
  await t.throwsAsync(logOf(oneLargeCall, '--jitless'), {
    message: /The CPU device needs a WebAssembly memory/,
  });
});

async function manyRuntimes() {
  const counts = { started: 0, ended: 0 };
  process.on('worker', (worker) => {
    counts.started++;
    worker.on('exit', () => counts.ended++);
  });
  const use = async () => {
    const rt = await createRuntime({ devices: ['cpu'], threads: 2 });
    rt.zeros([2 ** 21]).add(1);
    rt.zeros([2 ** 12])
      .broadcastTo([2 ** 12, 2 ** 12])
      .sum();
    return rt;
  };
  const resident = [];
  for (let i = 0; i < 200; i++) {
    await (await use()).dispose();
    if (i % 160 !== 39) continue;
    globalThis.gc();
    resident.push(process.memoryUsage.rss());
  }
  const disposed = { ...counts };
  await use().then(() => {});
  for (let i = 0; i < 200 && counts.ended <= 200; i++) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    globalThis.gc();
  }
  return { disposed, forgotten: counts, growth: resident[1] - resident[0] };
}

test('200 runtimes leave no thread or memory behind, and nor does one that is never disposed', async (t) => {
  const { growth, ...log } = await logOf(manyRuntimes, '--expose-gc');
  t.deepEqual(log, { disposed: { started: 200, ended: 200 }, forgotten: { started: 201, ended: 201 } });
  // Each runtime touches 16 MiB.
  t.true(growth < 2 ** 27, `it grew by ${growth} bytes`);
});
