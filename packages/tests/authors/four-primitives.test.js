// A device from before Vectorize, Tiles and Accumulate still runs the built-ins whose kernels now use those.
import test from 'ava';
import { createRuntime, definePlugin } from 'opyard';
import { checkFunction } from 'opyard/testing';
import tracingDevice from '../../../examples/plugins/tracing-device/plugin.js';

const kernels = tracingDevice.kernels.filter((each) => ['Map', 'Generate', 'Reduce', 'Scan'].includes(each.function));
const older = definePlugin({ name: 'older-device', devices: tracingDevice.devices, kernels });
const rt = await createRuntime({ devices: ['cpu'], plugins: [older] });
const tensor = (data, options) => rt.tensor(data, { ...options, device: 'trace' });

for (const name of ['Softmax', 'SoftmaxGrad', 'SoftmaxCrossEntropy', 'SoftmaxCrossEntropyGrad', 'LabelStatistics']) {
  test.serial(`${name} falls back on the first four primitives`, async (t) => {
    const inputs = rt.describe(name).inputs.map((input) => {
      if (input === 'labels') return tensor(name === 'LabelStatistics' ? [[1, 1]] : [1], { dtype: 'int32' });
      return tensor(input === 'dy' && name !== 'SoftmaxGrad' ? [1] : [[1, 2]]);
    });
    const { kernel, declined } = rt.explain(name, inputs, name === 'LabelStatistics' ? { count: 1 } : {});
    t.is(kernel, 'portable');
    t.regex(declined[0].reason, /the device has no (Vectorize|Accumulate)/);
    if (name !== 'LabelStatistics')
      return t.deepEqual((await checkFunction(rt, name, { effort: 'quick' })).failures, []);
    // checkFunction's larger images would take the interpreter half a minute. The CPU has a kernel of its own.
    const [found, expected] = ['trace', 'cpu'].map((device) => {
      const image = (dtype, at) =>
        rt.tensor(
          Array.from({ length: 99 }, (_, i) => at(i)),
          { shape: [9, 11], dtype, device },
        );
      const args = [image('int32', (i) => (i * i) % 5), image('uint8', (i) => (37 * i) % 101)];
      return Promise.all(rt.call(name, args, { count: 4 }).map((each) => each.toArray()));
    });
    t.deepEqual(await found, await expected);
  });
}

test.serial('SampledMatMul falls back on the first four primitives', async (t) => {
  const pattern = rt.sparse({ format: 'csr', shape: [1, 1], indptr: [0, 1], indices: [0], device: 'trace' });
  const row = tensor([Array.from({ length: 20 }, (_, k) => k)]);
  t.deepEqual(await rt.call('SampledMatMul', [row, row.T, pattern])[0].toArray(), [2470]);
});
