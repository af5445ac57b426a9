// The minimum, maximum and sum of an image stack on the GPU: over everything, along each axis, and into given outputs.
import { createRuntime } from 'opyard';

const rt = await createRuntime({ devices: ['gpu'] });
const voxels = Float32Array.from({ length: 4 * 5 * 6 }, (_, i) => i);
const stack = rt.tensor(voxels, { shape: [4, 5, 6], device: 'gpu' });

for (const method of ['min', 'max', 'sum']) {
  const shapes = [0, 1, 2].map((axis) => `[${stack[method]({ axis }).shape}]`);
  console.log(`${method}: ${await stack[method]().toArray()} over all, shapes ${shapes.join(' ')} along z, y and x`);
}

const projection = stack.max({ axis: 0, out: rt.zeros([5, 6], { device: 'gpu' }) });
console.log(`the maximum projection's first row: ${(await projection.slice(0).read()).join(' ')}`);
const totals = await stack.sum({ axis: [1, 2], out: new Float64Array(4) });
console.log(`each slice's sum: ${totals.join(' ')}`);
await rt.dispose();
