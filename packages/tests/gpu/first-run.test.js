// The shaders of a first run compile side by side, and its commands wait for them in order.
import test from 'ava';
import { createRuntime, defineFunction, definePlugin, kernel } from 'opyard';
import { gpuDeviceOf, toGpuBuffer } from 'opyard/gpu';

const Broken = defineFunction({ name: 'Broken', inputs: ['x'], outputs: ['y'], infer: ([x]) => [x] });
const broken = kernel(Broken, 'gpu', {
  calc: (_, [y], { dispatch }) => dispatch({ wgsl: 'fn main( {', buffers: { y }, workgroups: [1] }),
});
const plugins = [definePlugin({ name: 'broken', functions: [Broken], kernels: [broken] })];
const rt = await createRuntime({ devices: ['gpu'], plugins });
const tensor = (data, dtype) => rt.tensor(data, { dtype, device: 'gpu' });

let shaders = 0;
/** Adds 1 by a shader that has not been seen before. */
const increment = (x) => rt.call('Map', [x], { code: `(x) => min(x + 1, ${1e4 + shaders++})` })[0];
const incrementOften = (x, count) => Array.from({ length: count }).reduce(increment, x);

test.serial('all but the first shader of a run compile at the same time on gpu', async (t) => {
  const device = gpuDeviceOf(rt);
  const { createComputePipelineAsync } = device;
  let [underWay, most] = [0, 0];
  device.createComputePipelineAsync = (descriptor) => {
    most = Math.max(most, ++underWay);
    return createComputePipelineAsync.call(device, descriptor).finally(() => underWay--);
  };
  t.teardown(() => delete device.createComputePipelineAsync);
  t.deepEqual(await incrementOften(tensor([1, 2]), 6).toArray(), [7, 8]);
  t.is(most, 5);
});

test.serial('writes, reads and freed memory keep their order behind compiling shaders on gpu', async (t) => {
  const [x, data] = [tensor([1, 2]), Float32Array.of(10, 20)];
  const first = incrementOften(x, 3);
  const early = first.read();
  x.write(data);
  data.fill(-1);
  first.dispose();
  const second = increment(x);
  t.deepEqual(
    [await second.toArray(), [...(await early)]],
    [
      [11, 21],
      [4, 5],
    ],
  );
});

test.serial('a waiting call that fails spoils only its own results on gpu', async (t) => {
  const x = incrementOften(tensor([1, 2]), 2);
  const [bad] = rt.call(Broken, [x]);
  const [stray] = rt.call('Take', [x, tensor([5], 'int32')]);
  t.deepEqual(await increment(x).toArray(), [4, 5]);
  await t.throwsAsync(bad.read(), { code: 'BAD_CODE', message: /Broken/ });
  await t.throwsAsync(stray.read(), { code: 'OUT_OF_RANGE', message: /Take/ });
});

test.serial('a recording replays behind its own first run, and a long run needs no await on gpu', async (t) => {
  const x = tensor([0]);
  const step = rt.record(() => rt.calc('Copy', [incrementOften(x, 3)], [x]));
  for (let i = 0; i < 1500; i++) step.replay();
  t.deepEqual(await x.toArray(), [3 * 1501]);
});

test.serial('a buffer that is handed out has had all of its work submitted on gpu', async (t) => {
  const device = gpuDeviceOf(rt);
  const staging = device.createBuffer({ size: 4, usage: 1 | 8 });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(toGpuBuffer(incrementOften(tensor([1]), 3)), 0, staging, 0, 4);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(1);
  t.deepEqual([...new Float32Array(staging.getMappedRange())], [4]);
});
