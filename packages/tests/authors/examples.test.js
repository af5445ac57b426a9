// The plug-ins in examples/plugins, each against a plain loop and under checkFunction.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { Container } from 'inversify';
import { createRuntime } from 'opyard';
import { checkFunction } from 'opyard/testing';
import embedding from '../../../examples/plugins/embedding.js';
import handWritten from '../../../examples/plugins/hand-written.js';
import layerNorm from '../../../examples/plugins/layer-norm.js';
import smallProducts, { METRICS } from '../../../examples/plugins/override.js';
import scale from '../../../examples/plugins/scale.js';
import softplus from '../../../examples/plugins/softplus.js';
import stencil from '../../../examples/plugins/stencil.js';
import { ROOT } from '../support/cli.js';
import { seeded } from '../support/random.js';
import { withoutReference } from '../support/reports.js';
import { DEVICES, rt } from '../support/runtime.js';

const PLUGINS = [softplus, scale, layerNorm, embedding, stencil, handWritten];
for (const plugin of PLUGINS) rt.use(plugin);

const largestGap = (a, b) => Math.max(...Array.from(a, (value, i) => Math.abs(value - b[i])));

for (const { name } of PLUGINS.flatMap((plugin) => plugin.functions)) {
  test.serial(`${name} passes checkFunction`, async (t) => {
    t.like(withoutReference(await checkFunction(rt, name, { effort: 'quick' })), { ok: true, failures: [], notes: [] });
  });
}

test('an operator with its gradient takes at most 40 lines', (t) => {
  t.true(readFileSync(`${ROOT}examples/plugins/softplus.js`, 'utf8').trimEnd().split('\n').length <= 40);
});

for (const device of DEVICES) {
  test(`each level of kernel takes the calls that it accepts on ${device}`, (t) => {
    const chosen = (shape, dtype) => rt.explain('Scale', [rt.zeros(shape, { dtype, device })], { factor: 2 }).kernel;
    t.deepEqual(
      [chosen([2, 2], 'float32'), chosen([2], 'float32'), chosen([2], 'float16')],
      device === 'cpu' ? ['matrix', 'typed-arrays', 'portable'] : ['wgsl', 'wgsl', 'portable'],
    );
  });

  test(`LayerNorm is accurate far from 0 on ${device}`, async (t) => {
    const random = seeded(1);
    const row = Float32Array.from({ length: 1001 }, () => 1000 + random());
    const mean = row.reduce((sum, x) => sum + x, 0) / row.length;
    const variance = row.reduce((sum, x) => sum + (x - mean) ** 2, 0) / row.length;
    const inputs = [row, row.map(() => 2), row.map(() => -1)].map((data) => rt.tensor(data, { device }));
    const expected = Array.from(row, (x) => (2 * (x - mean)) / Math.sqrt(variance + 1e-5) - 1);
    t.true(largestGap(await rt.call('LayerNorm', inputs)[0].read(), expected) < 5e-3);
  });

  test(`an embedding's gradient sums repeated ids, and a bad id is refused on ${device}`, async (t) => {
    const ids = rt.tensor([2, 0, 2], { dtype: 'int32', device });
    const dy = rt.tensor([[1], [10], [100]], { device });
    t.deepEqual(await rt.call('EmbeddingGrad', [dy, ids], { tableShape: [3, 1] })[0].toArray(), [[10], [0], [101]]);
    const short = rt.zeros([2, 1], { device });
    await t.throwsAsync(async () => rt.call('Embedding', [short, ids])[0].read(), { message: /outside the table/ });
  });

  test(`the stencil spreads a point to its neighbours in ranks 1 to 4 on ${device}`, async (t) => {
    for (const rank of [1, 2, 3, 4]) {
      const centre = (3 ** rank - 1) / 2;
      const point = new Float32Array(3 ** rank).with(centre, 8);
      const expected = point.with(centre, 8 - 2 * rank);
      for (let axis = 0; axis < rank; axis++) expected[centre - 3 ** axis] = expected[centre + 3 ** axis] = 1;
      const x = rt.tensor(point, { shape: Array(rank).fill(3), device });
      t.deepEqual(await rt.call('Diffuse', [x], { rate: 0.125 })[0].read(), expected);
    }
  });
}

test("an override takes its shapes, uses the application's service, and can be unloaded", async (t) => {
  let counted = 0;
  const parent = new Container();
  parent.bind(METRICS).toConstantValue({ count: () => counted++ });
  const own = await createRuntime({ devices: ['cpu'], parent, plugins: [smallProducts] });
  t.teardown(() => own.dispose());
  const small = own.tensor([1, 2, 3, 4], { shape: [2, 2], dtype: 'float64' });
  const square = async (x) => [...(await own.call('MatMul', [x, x])[0].read())];

  t.deepEqual(await square(small), [7, 10, 15, 22]);
  await square(own.zeros([5, 5], { dtype: 'float64' }));
  t.is(counted, 1);
  const examples = [{ inputs: [1, 2].map((k) => ({ data: [k, 2, 3, 4], shape: [2, 2], dtype: 'float64' })) }];
  t.deepEqual((await checkFunction(own, 'MatMul', { effort: 'quick', examples })).failures, []);

  own.unuse(smallProducts);
  counted = 0;
  t.deepEqual(await square(small), [7, 10, 15, 22]);
  t.is(counted, 0);
});
