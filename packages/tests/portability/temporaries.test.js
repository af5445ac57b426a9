// With WebGPU's default limits a buffer has 256 MiB. These calls' inputs and outputs fit, and their working data would not.
import test from 'ava';
import { createRuntime, defineFunction, definePlugin, kernel } from 'opyard';
import { agree } from '../support/agree.js';
import { defaultDevice, overriding } from '../support/gpu-devices.js';

const gpu = await defaultDevice();
const full = await createRuntime({ devices: ['gpu'], gpu: { device: gpu } });

/** The same device with 1/1024 of the room, so that the same paths take that much less time. */
const limits = overriding(gpu.limits, { maxBufferSize: 2 ** 18, maxStorageBufferBindingSize: 2 ** 17 });
const small = await createRuntime({ devices: ['cpu', 'gpu'], gpu: { device: overriding(gpu, { limits }) } });

const noise = (scope, shape, dtype, high, device) =>
  scope.call('Random', [], { shape, seed: 3, distribution: 'integers', high }, { device })[0].cast(dtype);

/** The name, the input's shape, dtype and range, and the config. */
const CALLS = [
  ['Histogram', [100, 32, 32], 'uint16', 3000],
  ['OtsuThreshold', [200, 32, 32], 'uint8', 256],
  ['MedianFilter', [100, 32, 32], 'uint16', 3000, { radius: [1, 0, 1] }],
  ['NonZero', [512, 500], 'bool', 2, { size: 8000 }],
  ['Unique', [70_000], 'uint8', 200],
  ['Sort', [80_000], 'uint8', 256],
  ['Sort', [3, 40_000], 'int16', 3000],
  ['Sort', [700, 300], 'uint8', 256],
  ['ArgSort', [30_000], 'float32', 50],
  ['Fft', [131, 131], 'float32', 2, { axes: [0, 1] }],
];

for (const [name, shape, dtype, high, config] of CALLS) {
  test.serial(`${name} of ${dtype}[${shape}] with buffers of 256 KiB gives the CPU's values on gpu`, (t) =>
    small.scope(async (scope) => {
      const x = noise(scope, shape, dtype, high, 'cpu');
      const [found, expected] = [scope.call(name, [await x.to('gpu')], config), scope.call(name, [x], config)];
      for (const [i, y] of found.entries())
        agree(t, await y.read(), await expected[i].read(), `output ${i}`, name === 'Fft' ? 0.02 : 0);
    }),
  );
}

const Widened = defineFunction({
  name: 'Widened',
  doc: 'The sum of x and its mirror image, through a temporary of eight times the size.',
  inputs: ['x'],
  outputs: ['y'],
  infer: ([x]) => [x],
});
const widened = kernel(Widened, 'any', {
  calc(inputs, outputs, { call, calc, empty, tensor }) {
    const x = inputs.at(0);
    const [wide] = call('Cast', [x], { dtype: 'int64' });
    const ones = tensor(new Int32Array(x.size).fill(1));
    const code = '(a, b, one, zero) => uint8(a + b + one + zero)';
    calc('Map', [wide, wide.slice([null, null, -1]), ones, empty(x.shape, 'int32')], outputs, { code });
  },
});

test.serial(
  "a plug-in's temporaries pass the largest buffer, in a recording too, and its own tensors do not, on gpu",
  async (t) => {
    small.use(definePlugin({ name: 'widened', functions: [Widened], kernels: [widened] }));
    const data = Uint8Array.from({ length: 100_003 }, (_, i) => i % 101);
    const x = small.zeros([data.length], { dtype: 'uint8', device: 'gpu' });
    const y = small.zeros([data.length], { dtype: 'uint8', device: 'gpu' });
    const step = small.record(() => small.calc('Widened', [x], [y]));
    x.write(data);
    step.replay();
    agree(
      t,
      await y.read(),
      data.map((value, i) => value + data.at(-1 - i) + 1),
      'y',
    );
    t.throws(() => x.cast('int64'), { code: 'LIMIT', message: /maxBufferSize/ });
  },
);

test.serial('Histogram of uint16[100,1024,1024] on gpu', (t) =>
  full.scope(async (scope) => {
    const planes = scope.tensor(
      Uint16Array.from({ length: 100 }, (_, z) => 10 * z),
      { shape: [100, 1, 1], device: 'gpu' },
    );
    const [counts] = scope.call('Histogram', [planes.broadcastTo([100, 1024, 1024]).copy()], {
      bins: 4,
      range: [0, 1200],
    });
    t.deepEqual(
      await counts.toArray(),
      [30n, 30n, 30n, 10n].map((count) => count * 2n ** 20n),
    );
  }),
);
