// Sharing a device and its buffers, transfers, and losing the device.
import test from 'ava';
import { createRuntime } from 'opyard';
import { fromGpuBuffer, gpuDeviceOf, reacquireGpu, toGpuBuffer } from 'opyard/gpu';
import { rt } from '../support/runtime.js';

const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];

function bufferOf(device, data) {
  const buffer = device.createBuffer({ size: data.byteLength, usage: STORAGE | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

async function floatsIn(device, buffer, count) {
  const staging = device.createBuffer({ size: 4 * count, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, 4 * count);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(MAP_READ);
  return [...new Float32Array(staging.getMappedRange())];
}

test("a runtime computes in the application's buffers, and leaves them and its device alive on gpu", async (t) => {
  const device = gpuDeviceOf(rt);
  const guest = await createRuntime({ gpu: { device } });
  const data = Float32Array.from({ length: 5003 }, (_, i) => i);
  const buffer = bufferOf(device, data);
  const x = fromGpuBuffer(guest, buffer, { shape: [5002] });
  t.is(await x.sum().toArray(), (5001 * 5002) / 2);
  guest.calc('Add', [x, 1], [x]);
  t.deepEqual(await floatsIn(device, toGpuBuffer(x.slice([0, 3]).multiply(2)), 3), [2, 4, 6]);
  await guest.dispose();
  t.deepEqual(
    await floatsIn(device, buffer, 5003),
    [...data].map((value, i) => (i < 5002 ? value + 1 : value)),
  );
});

test('a buffer that cannot be wrapped is refused on gpu', (t) => {
  const device = gpuDeviceOf(rt);
  t.throws(() => fromGpuBuffer(rt, bufferOf(device, new Float32Array(3)), { shape: [4] }), { code: 'SHAPE_MISMATCH' });
  t.throws(() => fromGpuBuffer(rt, device.createBuffer({ size: 16, usage: STORAGE }), { shape: [4] }), {
    message: /COPY_SRC/,
  });
  t.throws(() => toGpuBuffer(rt.zeros([1])), { code: 'DEVICE_MISMATCH' });
});

test('a buffer that the application destroys fails only what uses it on gpu', async (t) => {
  const buffer = bufferOf(gpuDeviceOf(rt), Float32Array.of(1, 2));
  const [x, other] = [fromGpuBuffer(rt, buffer, { shape: [2] }), rt.tensor([5, 6], { device: 'gpu' })];
  await Promise.all([x.add(1).read(), other.add(1).read()]);
  buffer.destroy();
  const [before, lost, after] = [other.add(1), x.add(1), other.add(2)];
  await t.throwsAsync(lost.read(), { code: 'KERNEL_FAILED' });
  await t.throwsAsync(x.read(), { code: 'KERNEL_FAILED' });
  t.deepEqual(
    [await before.toArray(), await after.toArray()],
    [
      [6, 7],
      [7, 8],
    ],
  );
});

test('a transfer in many pieces, from an odd offset, gives the values as of the read on gpu', async (t) => {
  const data = new Uint8Array(27_000_003);
  for (let i = 0; i < data.length; i++) data[i] = i % 251;
  const x = rt.zeros([data.length], { dtype: 'uint8', device: 'gpu' });
  await x.writeAsync(data);
  const reading = x.slice([3, null]).read();
  x.write(new Uint8Array(data.length));
  x.dispose();
  t.is(Buffer.compare(await reading, data.subarray(3)), 0);
});

test('after the device is lost, reads reject, the CPU works, and the GPU can be had again', async (t) => {
  const own = await createRuntime({ devices: ['gpu'] });
  const x = own.tensor([1, 2], { device: 'gpu' });
  await x.add(1).read();
  const pending = x.add(2).read();
  gpuDeviceOf(own).destroy();
  await t.throwsAsync(pending, { code: 'DEVICE_LOST' });
  await t.throwsAsync(x.read(), { code: 'DEVICE_LOST', message: /reacquireGpu/ });
  await t.throwsAsync(own.sync(), { code: 'DEVICE_LOST' });
  t.deepEqual(await own.tensor([1, 2]).add(1).toArray(), [2, 3]);

  await reacquireGpu(own);
  t.deepEqual(await own.tensor([1, 2], { device: 'gpu' }).add(1).toArray(), [2, 3]);
  await own.dispose();
});

test('an array that is transferred during a read or a write is refused, and later ones work, on gpu', async (t) => {
  const rt = await createRuntime({ devices: ['gpu'] });
  const refusal = { code: 'BAD_ARGUMENT', message: /transferred/ };
  function giveAway(array, start) {
    const pending = start(array);
    structuredClone(array.buffer, { transfer: [array.buffer] });
    return pending;
  }
  // The larger goes in several pieces.
  for (const length of [5, 3e6]) {
    const x = rt.tensor(new Float32Array(length).fill(2), { device: 'gpu' });
    for (const Into of [Float32Array, Float64Array])
      await t.throwsAsync(
        giveAway(new Into(length), (into) => x.read(into)),
        refusal,
      );
    await t.throwsAsync(
      giveAway(new Float32Array(length), (data) => x.writeAsync(data)),
      refusal,
    );
    t.is((await x.read()).at(-1), 2);
    await x.writeAsync(new Float32Array(length).fill(3));
    t.is((await x.read()).at(-1), 3);
  }
  await rt.dispose();
});
