// Engines and systems that give less memory than the 4 GiB that the CPU device asks for.
import test from 'ava';
import { resultOf } from './process.js';

async function withSharedMemoryOf(pages) {
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
    construct(Memory, [limits]) {
      if (limits.shared && limits.maximum > pages) throw new RangeError('Out of memory');
      return new Memory(limits);
    },
  });
  let workers = 0;
  process.on('worker', () => workers++);
  const { createRuntime } = await import('opyard');
  const results = [];
  // The second runtime takes over the memory of the first.
  for (let i = 0; i < 2; i++) {
    const rt = await createRuntime({ devices: ['cpu'], threads: 2 });
    const ones = rt.zeros([2 ** 23]).add(1);
    const failure = await rt.scope((s) => s.zeros([2 ** 28])).catch((error) => error.message);
    const result = { ...rt.devices[0], sum: await ones.sum().toArray(), failure };
    await rt.dispose();
    results.push({ ...result, workers });
  }
  return results;
}

test('an engine that refuses a shared memory of 4 GiB gets a smaller one, and keeps its threads on cpu', async (t) => {
  for (const [i, result] of (await resultOf(withSharedMemoryOf, [20_000])).entries()) {
    t.like(result, { threads: 2, limitation: undefined, sum: 2 ** 23, workers: i + 1 });
    t.regex(result.failure, /in the 1 GiB that CPU tensors share/);
  }
});

async function sumAndThen(threads, elements) {
  let started = 0;
  process.on('worker', (worker) => worker.once('online', () => started++));
  const { createRuntime } = await import('opyard');
  const result = {};
  try {
    const rt = await createRuntime({ devices: ['cpu'], threads });
    const ones = rt.zeros([2 ** 23]).add(1);
    result.sum = await ones.sum().toArray();
    while (started < threads - 1) await new Promise((resolve) => setTimeout(resolve, 20));
    rt.zeros([elements]);
  } catch ({ code, message }) {
    Object.assign(result, { code, message });
  }
  return result;
}

// Only Linux holds a process to `ulimit -v`.
if (process.platform === 'linux') {
  const within = (gibibytes, ...flags) => ({
    through: ['sh', '-c', `ulimit -v ${gibibytes * 2 ** 20} && exec "$@"`, 'sh'],
    flags,
  });
  const NO_GUARDS = '--disable-wasm-trap-handler';

  test('eight threads fit in 13 GiB of address space on cpu', async (t) => {
    t.deepEqual(await resultOf(sumAndThen, [8, 1], within(13)), { sum: 2 ** 23 });
  });

  test('with too little address space the error gives the way out, and that works on cpu', async (t) => {
    const { code, message } = await resultOf(sumAndThen, [2, 1], within(8));
    t.is(code, 'NO_DEVICE');
    t.regex(message, new RegExp(`address space.*ulimit -v.*${NO_GUARDS}`));
    t.deepEqual(await resultOf(sumAndThen, [2, 1], within(8, NO_GUARDS)), { sum: 2 ** 23 });
  });

  test('memory that the system refuses is not blamed on the 4 GiB on cpu', async (t) => {
    const result = await resultOf(sumAndThen, [1, 0.875 * 2 ** 30], within(4, NO_GUARDS));
    t.like(result, { sum: 2 ** 23, code: 'OUT_OF_MEMORY' });
    t.regex(result.message, /the system does not let/);
  });
}
