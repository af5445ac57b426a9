// Hand-written WGSL, and what becomes of a failure that the GPU reports late.
import test from 'ava';
import { defineFunction, definePlugin, kernel, z } from 'opyard';
import { wgslOf } from 'opyard/gpu';
import { rt } from '../support/runtime.js';

const Run = defineFunction({
  name: 'Run',
  doc: 'Runs a WGSL statement for each element.',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({ statement: z.string(), factor: z.number().default(1), workgroups: z.int().default(1) }),
  infer: ([x]) => [x],
});
const run = kernel(Run, 'gpu', {
  calc(inputs, outputs, { config, dispatch }) {
    dispatch({
      buffers: { x: inputs.at(0), y: outputs.at(0) },
      uniforms: { factor: { f32: config.factor } },
      workgroups: [config.workgroups],
      checks: ['x is negative'],
      wgsl: `@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  if (i >= arrayLength(&x)) { return; }
  ${config.statement}
}`,
    });
  },
});
rt.use(definePlugin({ name: 'run', functions: [Run], kernels: [run] }));

const gpu = (data) => rt.tensor(data, { device: 'gpu' });
const SCALE = 'y[i] = x[i] * uniforms.factor;';

test('a new uniform value uses the same shader on gpu', async (t) => {
  const x = gpu([1, 2, 3]);
  const results = [];
  const shaders = wgslOf(rt, () =>
    results.push(...[2, -5, 2].map((factor) => rt.call(Run, [x], { statement: SCALE, factor })[0])),
  );
  t.is(shaders.length, 1);
  t.deepEqual(await Promise.all(results.map((y) => y.toArray())), [
    [2, 4, 6],
    [-5, -10, -15],
    [2, 4, 6],
  ]);
});

test('a shader that does not compile fails its own results and no others on gpu', async (t) => {
  const x = gpu([1, 2, 3]);
  await x.add(0).read();
  const before = x.add(1);
  const [broken] = rt.call(Run, [x], { statement: 'y[i] = nothing;' });
  const [dependent, after] = [broken.add(1), x.add(2)];
  const error = await t.throwsAsync(broken.read(), { code: 'BAD_CODE', message: /Run.*line 3, column 10.*nothing/ });
  t.like(error, { line: 3, column: 10 });
  await t.throwsAsync(dependent.read(), { code: 'BAD_CODE' });
  t.deepEqual(
    [await before.toArray(), await after.toArray()],
    [
      [2, 3, 4],
      [3, 4, 5],
    ],
  );

  await t.throwsAsync(rt.call(Run, [x], { statement: 'y[i] = nothing;' })[0].read(), { code: 'BAD_CODE' });
  broken.write([7, 8, 9]);
  t.deepEqual(await broken.toArray(), [7, 8, 9]);
});

test('an input is read-only on gpu', (t) =>
  t.throwsAsync(rt.call(Run, [gpu([1])], { statement: 'x[i] = 0;' })[0].read(), { code: 'BAD_CODE' }));

test('each of many batched checks fails only its own call on gpu', async (t) => {
  const statement = 'if (x[i] < 0) { fail(0u); } y[i] = x[i];';
  const [good, bad] = [gpu([1, 2]), gpu([1, -2])];
  await rt.call(Run, [good], { statement })[0].read();
  const results = Array.from({ length: 600 }, (_, i) => rt.call(Run, [i % 7 ? good : bad], { statement })[0]);
  const outcomes = await Promise.all(
    results.map((y) =>
      y.read().then(
        () => 'read',
        ({ code }) => code,
      ),
    ),
  );
  t.deepEqual(
    outcomes,
    results.map((_, i) => (i % 7 ? 'read' : 'OUT_OF_RANGE')),
  );
});

test('too many workgroups are LIMIT on gpu', (t) => {
  t.throws(() => rt.call(Run, [gpu([1])], { statement: SCALE, workgroups: 2 ** 31 }), {
    code: 'LIMIT',
    message: /maxComputeWorkgroups/,
  });
});

test('a write does not overtake the calls before it on gpu', async (t) => {
  const x = gpu([0]);
  await x.add(0).read();
  const results = [1, 2, 3].map((value) => (x.write([value]), x.add(10)));
  t.deepEqual(await Promise.all(results.map((y) => y.toArray())), [[11], [12], [13]]);
});

test('more different scalars than the uniform buffer holds on gpu', async (t) => {
  let total = gpu(Int32Array.of(0));
  await total.add(0).read();
  for (let i = 1; i <= 9000; i++) {
    const former = total;
    total = former.add(i % 3 ? i : 1);
    former.dispose();
  }
  t.deepEqual(await total.toArray(), [(9000 * 9001) / 2 - (3 * 3000 * 3001) / 2 + 3000]);
});
