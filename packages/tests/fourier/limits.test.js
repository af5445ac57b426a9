// On a device with WebGPU's default limits, a line of 4,096 points does not fit in workgroup memory.
import test from 'ava';
import { createRuntime } from 'opyard';
import { create } from 'webgpu';

globalThis.dawn = create([]);
const rt = await createRuntime({ gpu: { device: await (await globalThis.dawn.requestAdapter()).requestDevice() } });

test('a tone gives one line, within the default limits, on gpu', async (t) => {
  const n = 4096;
  const angle = (j) => (2 * Math.PI * ((701 * j) % n)) / n;
  const tone = Float32Array.from({ length: 2 * n }, (_, i) => (i % 2 ? Math.sin : Math.cos)(angle(i >> 1)));
  const x = rt.tensor(tone, { dtype: 'complex64', device: 'gpu' });
  const spectrum = await rt.call('Fft', [x], {}, { kernel: 'wgsl' })[0].read();
  t.true(spectrum.every((value, i) => Math.abs(value - (i === 2 * 701 ? n : 0)) < 1e-3));
});

test('a transform past one binding goes to the portable kernel on gpu', (t) => {
  const x = rt.zeros([4097, 4096], { dtype: 'complex64', device: 'gpu' });
  t.is(rt.explain('Fft', [x]).kernel, 'portable');
});
