import test from 'ava';
import { createRuntime, sizeOf } from 'opyard';
import { wgslOf } from 'opyard/gpu';
import { agree } from '../support/agree.js';
import { defaultDevice, overriding } from '../support/gpu-devices.js';
import { holds } from '../support/holds.js';
import { attend, convolve, product } from '../support/plain-loops.js';
import { wholeNumbers } from './samples.js';

// An adapter without matrix units takes the same calls through the tiled product.
const rt = await createRuntime({ devices: ['gpu'], gpu: { subgroupMatrices: true } });
const half = ({ data, shape }) => rt.tensor(data, { shape, dtype: 'float16', device: 'gpu' });
const whole = (shape, seed) => ({ shape, data: Float32Array.from(wholeNumbers(sizeOf(shape), seed)) });

/** Makes a call, which must use the matrix units if there are any. */
function onUnits(t, ...call) {
  let y;
  const usesUnits = wgslOf(rt, () => ([y] = rt.call(...call))).some((wgsl) => wgsl.includes('subgroupMatrixLoad'));
  t.is(usesUnits, rt.device('gpu').matrixUnits !== undefined);
  return y;
}

for (const [batches, m, k, n] of [
  [1, 128, 64, 256],
  [3, 70, 45, 131],
]) {
  test(`a float16 MatMul of ${batches} x [${m},${k}] by [${k},${n}] with subgroup matrices allowed on gpu`, async (t) => {
    const [left, right] = [wholeNumbers(sizeOf([batches, m, k]), 1), wholeNumbers(k * n, 2)];
    const a = rt.tensor(left, { shape: [batches, m, k], dtype: 'float16', device: 'gpu' });
    const b = rt.tensor(right, { shape: [k, n], dtype: 'float16', device: 'gpu' });
    const y = onUnits(t, 'MatMul', [a, b]);
    const repeated = Array.from({ length: batches }, () => [...right]).flat();
    await holds(t, y, product(left, repeated, [batches, m, k, n]));
  });
}

for (const [images, filters, config] of [
  [[2, 5, 9, 11], [70, 5, 3, 3], { paddings: [1, 1] }],
  [[3, 8, 12, 7], [36, 4, 2, 3], { strides: [2, 1], dilations: [3, 2], paddings: [2, 3], groups: 2 }],
]) {
  test(`a float16 Conv of [${images}] by [${filters}] with subgroup matrices allowed on gpu`, async (t) => {
    const [x, w, bias] = [whole(images, 1), whole(filters, 2), whole([filters[0]], 3)];
    // Times the padding's zero it would be NaN.
    w.data[0] = Infinity;
    const y = onUnits(t, 'Conv', [x, w, bias].map(half), config);
    const given = { x: x.data, w: w.data, dy: new Float32Array(y.size) };
    const sums = convolve(given, images, filters, y.shape, {
      strides: [1, 1],
      dilations: [1, 1],
      groups: 1,
      ...config,
    }).y;
    await holds(
      t,
      y,
      sums.map((sum, i) => sum + bias.data[Math.floor(i / sizeOf(y.shape.slice(2))) % filters[0]]),
    );
  });
}

for (const [queries, keys, e, { causal, length }] of [
  [[2, 4, 70, 16], [2, 2, 75, 16], 16, { causal: false }],
  [[2, 2, 40, 16], [1, 90, 16], 32, { causal: true, length: 35 }],
]) {
  test(`a float16 Attention of [${queries}] over [${keys}] with subgroup matrices allowed on gpu`, async (t) => {
    const [q, k, v] = [queries, keys, keys.with(-1, e)].map((shape, seed) => whole(shape, seed + 1));
    q.data.forEach((value, i) => (q.data[i] = value / 4));
    for (const { data, shape } of length ? [k, v] : [])
      data.fill(NaN, data.length - (shape.at(-2) - length) * shape.at(-1));
    const y = onUnits(t, 'Attention', [...[q, k, v].map(half), null, length], { causal });
    agree(t, await y.read(), attend(q, k, v, { causal, length }), 'y', 5e-3);
  });
}

for (const [side, reason] of [
  [8, 'a tile has too few halves for all their threads'],
  [16, 'their tiles would not fit in workgroup memory'],
]) {
  test(`products leave matrix units alone if ${reason}, on gpu`, async (t) => {
    const adapterInfo = {
      subgroupMinSize: 32,
      subgroupMaxSize: 32,
      subgroupMatrixConfigs: [{ componentType: 'f16', resultComponentType: 'f32', M: side, N: side, K: side }],
    };
    const features = new Set(['chromium-experimental-subgroup-matrix', 'shader-f16', 'subgroups']);
    const device = overriding(await defaultDevice(), { adapterInfo, features });
    const own = await createRuntime({ devices: ['gpu'], gpu: { device } });
    t.deepEqual(own.device('gpu').matrixUnits, { side, lanes: 32 });
    const ones = (shape) =>
      own.tensor(new Float32Array(sizeOf(shape)).fill(1), { shape, dtype: 'float16', device: 'gpu' });
    await holds(t, own.call('MatMul', [ones([16, 20]), ones([20, 16])])[0], Array(256).fill(20));
    await holds(t, own.call('Conv', [ones([1, 2, 4, 4]), ones([16, 2, 3, 3])])[0], Array(64).fill(18));
  });
}
