import test from 'ava';
import { createRuntime, definePlugin, sizeOf } from 'opyard';
import { primitiveKernels, teamKernels } from 'opyard/device';
import { checkFunction } from 'opyard/testing';
import tracingDevice, { TracingDevice, backendOf } from '../../../examples/plugins/tracing-device/plugin.js';
import '../support/steady-memory.js';

const rt = await createRuntime({ devices: ['cpu'], plugins: [tracingDevice] });

test.serial('a third device type runs kernel code, and traces what it computes', async (t) => {
  const x = await rt.tensor([1, 2, 3, 4, 5, 6], { shape: [2, 3] }).to('trace');
  const [sums] = rt.call('Reduce', [x], { axis: 1, code: '(a, b) => a + b' });
  t.is(sums.device, 'trace');
  t.deepEqual(await sums.toArray(), [6, 15]);
  t.deepEqual(rt.device('trace').trace, [{ kind: 'reduce', shape: [2], counts: { add: 4 } }]);
  t.is(rt.memory().trace.tensors, 2);
  t.throws(() => rt.call('Add', [x, rt.tensor([1])]), { code: 'DEVICE_MISMATCH' });
});

test.serial("it reports kernel code's checks", (t) => {
  const x = rt.tensor([1, -1], { device: 'trace' });
  const code = "(x) => { check(x > 0, 'x must be positive'); return x; }";
  t.throws(() => rt.call('Map', [x], { code }), { code: 'OUT_OF_RANGE', message: /x must be positive/ });
});

for (const name of ['Generate', 'Reduce', 'Cast', 'Remainder', 'RightShift', 'Round', 'Tanh', 'ArgMax', 'CumSum']) {
  test.serial(`its ${name} agrees with the CPU's`, async (t) => {
    t.deepEqual((await checkFunction(rt, name, { effort: 'quick' })).failures, []);
  });
}

/** The same device, but its teams leave out the last of more than eight points. No example has that many. */
const hasty = definePlugin({
  name: 'hasty',
  devices: { trace: () => new TracingDevice() },
  kernels: [primitiveKernels, teamKernels].flatMap((kernelsOf) =>
    kernelsOf('trace', 'hasty', (device) => {
      const backend = backendOf(device);
      const cut = (loop) => loop.kind === 'team' && sizeOf(loop.shape) > 8;
      const compile = (loop) =>
        backend.compile(cut(loop) ? { ...loop, shape: loop.shape.with(0, loop.shape[0] - 1) } : loop);
      return { ...backend, compile };
    }),
  ),
});

for (const name of ['Vectorize', 'Tiles', 'Accumulate']) {
  test.serial(`its ${name} agrees with the CPU's, and checkFunction sees when it does not`, async (t) => {
    t.like(await checkFunction(rt, name, { effort: 'quick' }), { failures: [], notes: [] });
    const faulty = await createRuntime({ devices: ['cpu'], plugins: [hasty] });
    t.teardown(() => faulty.dispose());
    const { failures } = await checkFunction(faulty, name, { effort: 'quick' });
    t.like(failures[0], { kernel: 'hasty', device: 'trace' });
  });
}
