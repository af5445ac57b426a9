import { setImmediate as turn } from 'node:timers/promises';
import test from 'ava';
import { defineFunction, definePlugin, kernel, z } from 'opyard';
import { run } from '../support/cli.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

/** The lines of JSON that a script of this folder prints. */
async function samplesOf(t, script, args) {
  const { status, stdout, stderr } = await run(process.execPath, [
    '--expose-gc',
    `packages/tests/load/${script}`,
    ...args,
  ]);
  t.is(status, 0, stderr);
  t.log(stdout.trim());
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

// These fit in the caches, so that any growth at all is a leak.
const SOAKS = { cpu: '--calls 20000 --shapes 20 --sources 8', gpu: '--calls 4000 --shapes 8 --sources 2' };

test.serial('signatures are forgotten once there are too many on cpu', (t) => {
  const inferred = [];
  const config = z.object({ n: z.int() });
  const Keyed = defineFunction({
    name: 'Keyed',
    inputs: [],
    outputs: [],
    config,
    infer: (_, { n }) => (inferred.push(n), []),
  });
  rt.use(definePlugin({ name: 'keyed', functions: [Keyed], kernels: [kernel(Keyed, 'any', { calc() {} })] }));
  for (const n of [0, 0, ...Array(9000).keys(), 0, 0]) rt.call(Keyed, [], { n });
  t.deepEqual([inferred.length, inferred.at(-1)], [9001, 0]);
});

for (const device of DEVICES) {
  test.serial(`memory stays flat over many calls, shapes and sources on ${device}`, async (t) => {
    const samples = await samplesOf(t, 'soak.js', ['--device', device, ...SOAKS[device].split(' ')]);
    const peak = (key, from) => Math.max(...samples.slice(from, from + 5).map((sample) => sample[key]));
    t.true(samples.every(({ tensors, bytes }) => tensors === 0 && bytes === 0));
    t.true(peak('heap', 5) < peak('heap', 0) + 2);
    t.true(peak('rss', 5) < 1.3 * peak('rss', 0));
  });

  test.serial(`1,000 interleaved tasks each get their own answer on ${device}`, async (t) => {
    const random = seeded(5);
    const before = rt.memory();
    const pause = () => random.pick([() => turn(), () => undefined, () => rt.sync()])();
    const task = (n) =>
      rt.scope(async (s) => {
        const x = s.zeros([2 + (n % 7)], { device });
        await x[n % 2 ? 'write' : 'writeAsync'](new Float32Array(x.size).fill(n));
        const [y] = s.call('Map', [x], {
          code: "(x) => { check(x % 100 !== 99, 'unlucky'); return x + k; }",
          constants: { k: n },
        });
        await pause();
        const total = (await y.to(random.pick(DEVICES))).sum();
        await pause();
        return (await total.toArray()) / x.size;
      });
    const numbers = Array.from({ length: 1000 }, (_, n) => n);
    const answers = await Promise.all(numbers.map((n) => task(n).catch(({ code }) => code)));
    t.deepEqual(
      answers,
      numbers.map((n) => (n % 100 === 99 ? 'OUT_OF_RANGE' : 2 * n)),
    );
    t.deepEqual(rt.memory(), before);
  });

  test.serial(
    `ten times the size takes ten times the memory and the same calls to the device on ${device}`,
    async (t) => {
      const target = rt.device(device);
      const { allocate } = target;
      t.teardown(() => delete target.allocate);
      const allocationsAt = (rows) =>
        rt.scope(async (s) => {
          const sizes = [];
          target.allocate = (bytes) => (sizes.push(bytes), allocate.call(target, bytes));
          const x = s.tensor(new Float32Array(rows * 500).fill(1), { shape: [rows, 500], device });
          const [running] = s.call('CumSum', [x.T.add(1)], { axis: 1 });
          t.is(await running.reshape([-1]).max().toArray(), 2 * rows);
          return sizes;
        });
      const [usual, large] = [await allocationsAt(400), await allocationsAt(4000)];
      const total = (sizes) => sizes.reduce((a, b) => a + b);
      t.true(total(large) <= 10.5 * total(usual));
      t.true(large.length <= usual.length + 4, 'a reduction or a scan may take a pass more');
    },
  );
}

test.serial('200 runtimes leave no GPU device, thread, file or memory behind', async (t) => {
  const [early, late] = await samplesOf(t, 'churn.js', ['gpu']);
  t.true(late.threads <= early.threads && late.files <= early.files);
  t.true(late.heap < early.heap + 5);
  // Their tensors alone would take 640 MB.
  t.true(late.rss < early.rss + 150);
});
