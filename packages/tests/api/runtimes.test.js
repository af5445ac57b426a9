import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import test from 'ava';
import { Container } from 'inversify';
import { createRuntime, defineFunction, definePlugin, kernel } from 'opyard';
import { run } from '../support/cli.js';
import { DEVICES } from '../support/runtime.js';

const Scale = defineFunction({ name: 'Scale', inputs: ['x'], outputs: ['y'], infer: ([x]) => [x] });
const scale = kernel(Scale, 'any', {
  calc: (inputs, outputs, { calc, service }) => calc('Multiply', [inputs.at(0), service('factor')], outputs),
});
const scaling = definePlugin({ name: 'scaling', functions: [Scale], kernels: [scale] });

for (const device of DEVICES) {
  test.serial(`two runtimes never see each other's Functions or tensors on ${device}`, async (t) => {
    const parent = new Container();
    parent.bind('factor').toConstantValue(3);
    const a = await createRuntime({ devices: [device], plugins: [scaling], parent });
    const b = await createRuntime({ devices: [device], parent });
    const [x, y] = [a, b].map((each) => each.tensor([1, 2], { device }));
    t.deepEqual(await a.call('Scale', [x])[0].toArray(), [3, 6]);
    t.throws(() => b.call('Scale', [y]), { code: 'UNKNOWN_FUNCTION' });
    t.deepEqual(b.memory()[device], { tensors: 1, bytes: 8 });

    b.call('Add', [y, y]);
    const foreign = { code: 'DEVICE_MISMATCH', message: /another runtime/ };
    t.throws(() => b.call('Add', [y, x]), foreign);
    await t.throwsAsync(b.callAnywhere('Add', [x, x], {}, { device: 'cpu' }), foreign);

    await a.dispose();
    b.use(scaling);
    t.deepEqual(await b.call('Scale', [y])[0].toArray(), [3, 6]);
    await b.dispose();
  });

  test.serial(`a disposed runtime ends its tensors and refuses work on ${device}`, async (t) => {
    const rt = await createRuntime({ devices: [device] });
    const x = rt.tensor([1, 2], { device });
    const [pending, recording] = [x.add(1).read(), rt.record(() => x.add(1))];
    await Promise.all([rt.dispose(), rt[Symbol.asyncDispose]()]);
    t.regex(await pending.then(String, ({ code }) => code), /^(2,3|DISPOSED|DEVICE_LOST)$/);
    const uses = [
      () => x.read(),
      () => x.add(1),
      () => rt.zeros([1]),
      () => rt.call('Add', [1, 2]),
      () => rt.use(scaling),
      () => recording.replay(),
    ];
    for (const use of uses) await t.throwsAsync(async () => use(), { code: 'DISPOSED' }, String(use));
    x.dispose();
    recording.dispose();
    t.deepEqual(rt.memory()[device], { tensors: 0, bytes: 0 });
  });

  test.serial(`worker threads have runtimes of their own on ${device}`, async (t) => {
    const rt = await createRuntime({ devices: [device], plugins: [scaling] });
    const x = rt.tensor([5], { device });
    const source = `
      const { parentPort, workerData: { entry, device, n } } = require('node:worker_threads');
      import(entry).then(async ({ createRuntime }) => {
        const rt = await createRuntime({ devices: [device] });
        const before = rt.memory()[device].tensors;
        const sum = await rt.tensor(new Float32Array(2 ** 20).fill(n), { device }).sum().toArray();
        const scales = rt.functions().includes('Scale');
        await rt.dispose();
        parentPort.postMessage({ before, sum, scales });
      });`;
    const workers = [1, 2].map(
      (n) => new Worker(source, { eval: true, workerData: { entry: import.meta.resolve('opyard'), device, n } }),
    );
    const [answers] = await Promise.all(
      ['message', 'exit'].map((event) => Promise.all(workers.map((worker) => once(worker, event)))),
    );
    t.deepEqual(
      answers.flat(),
      [1, 2].map((n) => ({ before: 0, sum: n * 2 ** 20, scales: false })),
    );
    t.deepEqual(await x.add(1).toArray(), [6]);
    await rt.dispose();
  });

  test.serial(`a program that forgets to dispose still exits on ${device}`, async (t) => {
    const program = `
      import { createRuntime } from 'opyard';
      const rt = await createRuntime({ devices: ['${device}'] });
      const x = rt.zeros([2 ** 21], { device: '${device}' }).add(1);
      console.log(await x.sum().toArray());
      x.add(1);`;
    const { status, stdout } = await run(process.execPath, ['--input-type=module', '-e', program], { timeout: 60_000 });
    t.deepEqual([status, Number(stdout)], [0, 2 ** 21]);
  });
}
