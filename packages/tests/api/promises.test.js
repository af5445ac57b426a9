// A call means what its arguments held when it was made, and an error says what to do.
import test from 'ava';
import { createRuntime, defineFunction, definePlugin, kernel } from 'opyard';
import { DEVICES, rt } from '../support/runtime.js';

for (const device of DEVICES) {
  test(`callAnywhere takes its inputs and config as of the call on ${device}`, async (t) => {
    const [x, config] = [rt.zeros([1], { device }), { code: '(x, y) => x * y + c', constants: { c: 0 } }];
    const other = rt.zeros([1], { device: 'cpu' });
    const pending = [1, 2, 3].flatMap((n) => {
      for (const each of [x, other]) each.write([n]);
      config.constants.c = 100 * n;
      return [rt.callAnywhere('Square', [x]), rt.callAnywhere('Map', [x, other], config)];
    });
    x.dispose();
    const results = await Promise.all(pending.map(async (call) => (await call)[0].toArray()));
    t.deepEqual(results.flat(), [1, 101, 4, 204, 9, 309]);
  });

  test(`an array that was transferred is refused, and an empty one is not, on ${device}`, async (t) => {
    const [gone, empty] = [new Float32Array(4), rt.tensor(new Float32Array(0), { device })];
    structuredClone(gone.buffer, { transfer: [gone.buffer] });
    const refusal = { code: 'BAD_ARGUMENT', message: /transferred/ };
    for (const dtype of ['float32', 'int8']) t.throws(() => rt.tensor(gone, { dtype, device }), refusal);
    t.throws(() => empty.write(gone), refusal);
    await t.throwsAsync(empty.read(gone), refusal);
    t.deepEqual(await empty.read(new Float32Array(0)), new Float32Array(0));
  });

  test(`shapes, axes and slices take bigints on ${device}`, async (t) => {
    const x = rt.tensor([1, 2, 3, 4, 5, 6], { shape: [2n, 3n], device });
    t.deepEqual([x.reshape([3n, -1n]).shape, x.transpose([1n, 0n]).shape, rt.zeros([4n]).shape], [[3, 2], [3, 2], [4]]);
    t.deepEqual(await x.slice(1n, [0n, 2n]).broadcastTo([2n, 2n]).sum({ axis: -1n }).toArray(), [9, 9]);
    t.deepEqual(
      await rt.call('Full', [], { shape: [2n], value: 2n ** 53n + 1n, dtype: 'int64' }, { device })[0].toArray(),
      [2n ** 53n + 1n, 2n ** 53n + 1n],
    );
    t.throws(() => x.reshape([2n ** 60n]), { code: 'BAD_ARGUMENT', message: /1152921504606846976n/ });
  });
}

test('a late failure names its call, and says how to clear it, on gpu', async (t) => {
  const x = rt.tensor([-1], { device: 'gpu' });
  const y = rt.call('Map', [x], { code: "(x) => { check(x > 0, 'too low'); return x; }" })[0].add(1);
  await t.throwsAsync(y.read(), { message: /^Map\(float32\[1\]\) on gpu: too low\n.*Overwrite all of the tensor/ });
  y.write([4]);
  t.deepEqual(await y.toArray(), [4]);
});

test('toArray refuses what would exhaust the heap', async (t) => {
  for (const [shape, dtype] of [
    [[2 ** 26, 1], 'uint8'],
    [[2 ** 26, 0], 'uint8'],
    [[2 ** 26], 'int64'],
  ]) {
    await t.throwsAsync(rt.zeros([], { dtype }).broadcastTo(shape).toArray(), { code: 'LIMIT', message: /read\(\)/ });
  }
});

test("an unknown Function's hint knows short names and those of other libraries", (t) => {
  for (const [name, meant] of Object.entries({
    Sub: 'Subtract',
    Mul: 'Multiply',
    Div: 'Divide',
    Gather: 'Take',
    Gemm: 'MatMul',
  })) {
    t.throws(() => rt.call(name, []), { code: 'UNKNOWN_FUNCTION', message: new RegExp(`Did you mean '${meant}'`) });
  }
});

test('loading a plug-in into the container is the same as using it', async (t) => {
  const own = await createRuntime({ devices: ['cpu'] });
  t.teardown(() => own.dispose());
  const Same = defineFunction({ name: 'Same', inputs: ['x'], outputs: ['y'], infer: ([x]) => [x] });
  const calc = (_, outputs) => void outputs.at(0).array('cpu').fill(7);
  const plugin = definePlugin({
    name: 'sevens',
    functions: [Same],
    kernels: [Same, 'Negative'].map((fn) => kernel(fn, 'cpu', { calc })),
  });
  const negated = () => own.call('Negative', [own.tensor([1])])[0].toArray();
  t.deepEqual(await negated(), [-1]);
  own.container.load(plugin);
  t.deepEqual([own.functions().includes('Same'), await negated()], [true, [7]]);
  await own.container.unloadAsync(plugin);
  t.deepEqual([own.functions().includes('Same'), await negated()], [false, [-1]]);
});

const filling = (name, fn, value) =>
  definePlugin({
    name,
    kernels: [fn]
      .flat()
      .map((each) => kernel(each, 'cpu', { name, calc: (_, [y]) => void y.array('cpu').fill(value) })),
  });

test('the last plug-in wins, whichever Function is called first', async (t) => {
  const [first, second, unused] = [
    filling('a', 'Sort', 1),
    filling('b', ['Negative', 'Sort'], 2),
    filling('c', 'Sort', 3),
  ];
  const own = await createRuntime({ devices: ['cpu'], plugins: [first, second, unused] });
  t.teardown(() => own.dispose());
  const valueOf = (name) => own.call(name, [own.tensor([5])])[0].toArray();
  t.deepEqual(await valueOf('Negative'), [2]);
  own.unuse(unused);
  t.deepEqual(await valueOf('Sort'), [2]);
  own.unuse(second);
  t.deepEqual([await valueOf('Sort'), await valueOf('Negative')], [[1], [-5]]);
});

test('the container has the bindings of plug-ins that no call has needed', async (t) => {
  const own = await createRuntime({ devices: ['cpu'] });
  t.teardown(() => own.dispose());
  const { container } = own;
  t.is(container.get('opyard/function/Label').name, 'Label');
  const Same = defineFunction({ name: 'Same', inputs: ['x'], outputs: ['y'], infer: ([x]) => [x] });
  own.use(definePlugin({ name: 'same', functions: [Same] }));
  t.is(container.get('opyard/function/Same'), Same);
});

test('createRuntime takes its options as of the call on gpu', async (t) => {
  const Same = defineFunction({ name: 'Same', inputs: ['x'], outputs: ['y'], infer: ([x]) => [x] });
  const options = { devices: ['gpu'], plugins: [definePlugin({ name: 'same', functions: [Same] })] };
  const starting = createRuntime(options);
  options.devices.push('none');
  options.plugins.pop();
  const own = await starting;
  t.teardown(() => own.dispose());
  t.true(own.functions().includes('Same'));
});
