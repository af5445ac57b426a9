import test from 'ava';
import { createRuntime } from 'opyard';
import { checkFunction } from 'opyard/testing';
import tracingDevice from '../../../examples/plugins/tracing-device/plugin.js';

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
