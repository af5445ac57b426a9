import test from 'ava';
import { createRuntime, sizeOf } from 'opyard';
import { wgslOf } from 'opyard/gpu';
import { holds } from '../support/holds.js';
import { product } from '../support/plain-loops.js';
import { wholeNumbers } from './samples.js';

// An adapter without matrix units takes the same calls through the tiled product.
const rt = await createRuntime({ devices: ['gpu'], gpu: { subgroupMatrices: true } });

for (const [batches, m, k, n] of [
  [1, 128, 64, 256],
  [3, 70, 45, 131],
]) {
  test(`a float16 MatMul of ${batches} x [${m},${k}] by [${k},${n}] with subgroup matrices allowed on gpu`, async (t) => {
    const [left, right] = [wholeNumbers(sizeOf([batches, m, k]), 1), wholeNumbers(k * n, 2)];
    const a = rt.tensor(left, { shape: [batches, m, k], dtype: 'float16', device: 'gpu' });
    const b = rt.tensor(right, { shape: [k, n], dtype: 'float16', device: 'gpu' });
    let y;
    const shaders = wgslOf(rt, () => ([y] = rt.call('MatMul', [a, b])));
    t.is(
      shaders.some((wgsl) => wgsl.includes('subgroupMatrixLoad')),
      rt.device('gpu').matrixUnits !== undefined,
    );
    const repeated = Array.from({ length: batches }, () => [...right]).flat();
    await holds(t, y, product(left, repeated, [batches, m, k, n]));
  });
}
