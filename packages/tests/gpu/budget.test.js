// A system resets a GPU that stays on one submission for too long, so large work is cut.
import test from 'ava';
import { createRuntime, defineFunction, definePlugin, kernel, z } from 'opyard';
import { defaultDevice, watchedRuntime } from '../support/gpu-devices.js';

const gpu = await defaultDevice();

const open = (maxWork, options) => watchedRuntime(gpu, maxWork, options);
const slow = await open(2 ** 35, { idle: true });

const square = (scope, side, dtype) => scope.zeros([side, side], { dtype, device: 'gpu' });
const product = (side, dtype) => (scope) =>
  void scope.call(
    'MatMul',
    [0, 1].map(() => square(scope, side, dtype)),
  );

test.serial('a large product is several submissions, and a small one a single dispatch, on gpu', async (t) => {
  // 5632³ multiply-adds are 5.2 budgets, and a float64 one takes hundreds of instructions.
  t.true((await slow.watch(product(5632))).length >= 6);
  t.true((await slow.watch(product(2048, 'float64'))).length >= 50);
  t.is((await slow.watch(product(2048))).flat().length, 1);
});

test.serial('with no maxWork, a large product is still cut on gpu', async (t) => {
  const { rt, watch } = await open(undefined, { idle: true });
  t.true((await watch(product(5632))).length > 1);
  await rt.dispose();
});

test.serial('calls and replays share a submission only within the budget on gpu', async (t) => {
  const x = square(slow.rt, 2400);
  const step = slow.rt.record(() => slow.rt.call('MatMul', [x, x]));
  await slow.rt.sync();
  const submissions = await slow.watch(() => {
    for (let i = 0; i < 6; i++) step.replay();
  });
  // Two products of 2400³ fit 2^35, and three do not.
  t.deepEqual(
    submissions.map(({ length }) => length),
    [2, 2, 2],
  );
});

test.serial("the turns of kernel code's loops count, as constants, shapes and indices give them, on gpu", async (t) => {
  const pieces = async (loops, n) => {
    const code = `(x, [i]) => { let sum = x.at(0); ${loops} sum = sum * x.at(i + k) + 1; return sum; }`;
    const run = (scope) =>
      void scope.call('Generate', [square(scope, 512).reshape([-1])], { shape: [2 ** 18], code, constants: { n } });
    return (await slow.watch(run)).length;
  };
  // 2^18 points of 2^18 turns are two budgets for each operation of a turn.
  for (const loops of [
    'for (let k = 0; k < n; k++)',
    'for (let k = n; k > 0; k -= 1)',
    'for (let k = 0; k < x.shape[0]; k++)',
    'for (let k = 0; k < i; k++)',
    'for (let k = 0; k < min(int32(x.at(i)), n); k++)',
    'for (let k = 0; k < n && sum < 4; k++)',
    'for (let j = 0; j < n / 256; j++) for (let k = 0; k < j; k += 2)',
  ]) {
    const count = await pieces(loops, 2 ** 18);
    t.true(count >= 20 && count <= 400, `${loops}: ${count}`);
  }
  t.is(await pieces('for (let k = 0; k < n; k++)', 100), 1);
  t.is(await pieces('for (let k = i - n; k <= i + n; k++)', 100), 1);
  t.is(await pieces('for (let k = 1; k < n; k *= 2)', 2 ** 30), 1);
});

test.serial('a sparse product counts the entries of long lines on gpu', async (t) => {
  for (const each of [500, 5000]) {
    const rows = 2e6 / each;
    const submissions = await slow.watch((scope) => {
      const indptr = Int32Array.from({ length: rows + 1 }, (_, row) => row * each);
      const [indices, values] = [new Int32Array(2e6).map((_, k) => k % each), new Float32Array(2e6)];
      const matrix = scope.sparse({ format: 'csr', shape: [rows, each], indptr, indices, values, device: 'gpu' });
      scope.call('MatMul', [matrix, scope.zeros([each, 4096], { device: 'gpu' })]);
    });
    // 2^33 terms of three loads each. On short lines, a strip of results shares two of those.
    t.true(
      submissions.length >= (each === 500 ? 4 : 12) && submissions.length <= 100,
      `${each}: ${submissions.length}`,
    );
  }
});

const Count = defineFunction({
  name: 'Count',
  doc: 'How often each workgroup ran.',
  inputs: [],
  outputs: ['y'],
  config: z.object({ count: z.number(), work: z.number(), number: z.string().default('group_number(id)') }),
  infer: (_, { count }) => [{ shape: [Math.ceil(count)], dtype: 'int32' }],
});
const counting = kernel(Count, 'gpu', {
  calc(_, outputs, { config: { count, work, number }, dispatch }) {
    const wgsl = `@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
      if (${number} < arrayLength(&y)) { y[${number}] += 1; }
    }`;
    dispatch({ wgsl, buffers: { y: outputs.at(0) }, workgroups: { count, work } });
  },
});

test.serial("a plug-in's workgroups each run once, however they are cut, on gpu", async (t) => {
  const { rt, watch } = await open(1000);
  rt.use(definePlugin({ name: 'count', functions: [Count], kernels: [counting] }));
  const call = (config) => rt.call('Count', [], config, { device: 'gpu' })[0];
  for (const [count, work] of [
    [70_001, 0],
    [150_001, 2000],
    [1001, 7000],
    [3, 1e30],
  ]) {
    let y;
    const submissions = await watch(() => void (y = call({ count, work })));
    t.deepEqual(new Set(await y.read()), new Set([1]));
    t.true(submissions.length >= Math.min(count, work / 1000));
  }
  t.throws(() => call({ count: 9, work: 1, number: 'id.x' }), { code: 'BAD_ARGUMENT', message: /group_number/ });
  t.throws(() => call({ count: 1.5, work: 1 }), { code: 'BAD_ARGUMENT', message: /whole count/ });
  t.throws(() => call({ count: 1, work: -1 }), { code: 'BAD_ARGUMENT', message: /finite work/ });
});

test.serial('a check that fails in a later piece rejects the read on gpu', async (t) => {
  const code = "([i]) => { check(i !== 900, 'at 900'); return i; }";
  const [y] = (await open(1)).rt.call('Generate', [], { shape: [1000], code }, { device: 'gpu' });
  await t.throwsAsync(y.read(), { code: 'OUT_OF_RANGE', message: /at 900/ });
});

test('a maxWork that is no budget is refused on gpu', async (t) => {
  for (const maxWork of [0, -1, NaN, '1e9'])
    await t.throwsAsync(createRuntime({ gpu: { maxWork } }), { code: 'BAD_CONFIG', message: /maxWork/ });
});
