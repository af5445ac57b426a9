// A hand-written kernel declines what it cannot do, so `explain` names the kernel that runs.
import test from 'ava';
import { createRuntime, definePlugin, kernel } from 'opyard';
import { wgslOf } from 'opyard/gpu';
import { defaultDevice, overriding } from '../support/gpu-devices.js';

// A device that claims small bindings, so that tensors past them are small too.
const BINDING = 2 ** 20;
const real = await defaultDevice();
const limits = overriding(real.limits, { maxStorageBufferBindingSize: BINDING });
const rt = await createRuntime({ devices: ['gpu'], gpu: { device: overriding(real, { limits }) } });

const zeros = (shape, dtype) => rt.zeros(shape, { dtype, device: 'gpu' });
const oneRow = (length) =>
  rt.sparse({
    format: 'csr',
    shape: [1, length],
    indptr: [0, length],
    indices: Int32Array.from({ length }, (_, i) => i),
    values: new Float32Array(length).fill(1),
    device: 'gpu',
  });

/** Each Function with its own kernel, and its arguments for a size that it takes and for one that it does not. */
const CASES = [
  ['Sort', 'wgsl', (n) => [[zeros([n, 2])]], 8, 2 ** 18],
  ['ArgSort', 'wgsl', (n) => [[zeros([n, 2])]], 8, 2 ** 17],
  ['Softmax', 'wgsl', (n) => [[zeros([n, 256])]], 8, 2 ** 11],
  ['AveragePool', 'wgsl', (n) => [[zeros([n, 1, 16, 16])], { window: [2, 2] }], 8, 2 ** 11],
  ['MatMul', 'wgsl', (n) => [[zeros([n, 4]), zeros([4, n])]], 16, 2 ** 10],
  ['Conv', 'wgsl', (n) => [[zeros([n, 1, 16, 16]), zeros([1, 1, 2, 2])]], 8, 2 ** 11],
  ['Fft', 'wgsl', (n) => [[zeros([n, 2])]], 8, 2 ** 17],
  ['GaussianBlur', 'wgsl-passes', (n) => [[zeros([n, 256])], { sigma: 0.5 }], 8, 2 ** 11],
  ['MeanFilter', 'wgsl-passes', (radius) => [[zeros([128, 128])], { radius }], 1, 60],
  ['MatMul', 'wgsl-sparse', (n) => [[oneRow(n), zeros([n])]], 8, 2 ** 15],
];

for (const [name, own, argumentsFor, taken, declined] of CASES) {
  test.serial(`${name}'s ${own} kernel declines what it would hand to another on gpu`, async (t) => {
    t.is(rt.explain(name, ...argumentsFor(taken)).kernel, own);
    const [inputs, config] = argumentsFor(declined);
    const explained = rt.explain(name, inputs, config);
    t.not(explained.kernel, own);
    t.true(explained.declined.some((each) => each.kernel === own));
    const shaders = (options) => wgslOf(rt, () => rt.call(name, inputs, config, options));
    t.deepEqual(shaders(), shaders({ kernel: explained.kernel }));
    await rt.sync();
  });
}

test.serial('a product writes into a view that lies past the first binding of its buffer on gpu', async (t) => {
  const ones = (...shape) => zeros(shape).add(1);
  const cases = [
    [[ones(16, 3), ones(3, 16)], [16, 16], 3],
    [[oneRow(8), ones(8)], [1], 8],
  ];
  for (const [inputs, shape, expected] of cases) {
    const size = shape.reduce((a, b) => a * b);
    const y = zeros([BINDING])
      .slice([BINDING - size, BINDING])
      .reshape(shape);
    rt.create('MatMul').calc(inputs, [y]);
    t.deepEqual(await y.read(), new Float32Array(size).fill(expected));
  }
});

test.serial('accepts is told the device, its traits and the outputs on gpu', async (t) => {
  const offers = [];
  const accepts = (inputs, config, offer) => (offers.push(offer), 'it only looks');
  const kernels = ['gpu', 'cpu'].map((type) => kernel('Sum', type, { accepts, calc() {} }));
  rt.use(definePlugin({ name: 'looking', kernels }));
  await rt.callAnywhere('Sum', [rt.zeros([2, 3], { device: 'cpu' })], { axis: 0 });
  const [onCpu, onGpu] = ['cpu', 'gpu'].map((type) => offers.find(({ device }) => device === rt.device(type)));
  t.like(onCpu, { gpu: undefined, outputs: [{ shape: [3], dtype: 'float32' }] });
  t.is(onGpu.gpu.limits.maxStorageBufferBindingSize, BINDING);
});
