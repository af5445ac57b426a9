import test from 'ava';
import { BufferArgs, createRuntime, defineFunction, definePlugin, kernel, z } from 'opyard';
import * as zod from 'zod';
import { DEVICES, rt } from '../support/runtime.js';
import '../support/steady-memory.js';

const like = (name, more) =>
  defineFunction({ name, inputs: ['x'], outputs: ['y'], infer: ([{ shape, dtype }]) => [{ shape, dtype }], ...more });

/** A kernel that fills its output with `value`, which shows that it was the one to run. */
const filling = (target, device, value, options) =>
  kernel(target, device, {
    name: `gives-${value}`,
    calc: (inputs, outputs, { calc }) => calc('Map', inputs, outputs, { code: `(x) => x * 0 + ${value}` }),
    ...options,
  });

/** Loads a plug-in into the shared runtime until the test ends. */
function use(t, parts) {
  const plugin = definePlugin({ name: t.title, ...parts });
  rt.use(plugin);
  t.teardown(() => rt.unuse(plugin));
}

for (const device of DEVICES) {
  const tensor = (data) => rt.tensor(data, { device });

  test.serial(`the highest priority wins, then the device's own, then the last registered, on ${device}`, async (t) => {
    const winner = (data, options) =>
      rt
        .call('Pick', [tensor(data)], {}, options)[0]
        .max()
        .toArray();
    use(t, { functions: [like('Pick')], kernels: [filling('Pick', 'any', 1), filling('Pick', 'any', 2)] });
    t.is(await winner([0]), 2);
    use(t, {
      kernels: [filling('Pick', device, 3), filling('Pick', 'any', 4), filling('Pick', device, 5, { priority: -1 })],
    });
    t.is(await winner([0]), 3);

    const accepts = ([x]) => x.shape.length === 2 || 'needs a matrix';
    const override = definePlugin({ name: 'override', kernels: [filling('Pick', 'any', 6, { priority: 1, accepts })] });
    rt.use(override);
    t.deepEqual([await winner([[0]]), await winner([0]), await winner([[0]], { kernel: 'gives-1' })], [6, 3, 1]);
    const declined = [{ kernel: 'gives-6', reason: 'needs a matrix' }];
    t.deepEqual(rt.explain('Pick', [tensor([0])]), { device, kernel: 'gives-3', declined });
    await t.throwsAsync(async () => winner([0], { kernel: 'gives-6' }), {
      code: 'NO_KERNEL',
      message: /needs a matrix/,
    });
    rt.unuse(override);
    t.is(await winner([[0]]), 3);
  });

  test.serial(`a warm call infers, selects and plans nothing on ${device}`, (t) => {
    const seen = [];
    const Counted = like('Counted', { infer: ([x]) => (seen.push('infer'), [x]) });
    const hooks = { accepts: () => seen.push('accepts') > 0, plan: () => seen.push('plan') };
    use(t, { functions: [Counted], kernels: [filling(Counted, 'any', 1, hooks)] });
    for (const data of [[1], [2], [3, 4], [5]]) rt.call(Counted, [tensor(data)]);
    t.deepEqual(seen, ['infer', 'accepts', 'plan', 'infer', 'accepts', 'plan']);
  });

  test.serial(`a plain kernel sees contiguous inputs and zeroed outputs apart from them on ${device}`, async (t) => {
    const doubling = kernel('Double', 'any', {
      calc(inputs, outputs, { calc }) {
        const [x, y] = [inputs.at(0), outputs.at(0)];
        t.deepEqual([x.strides, y.strides, y.mode], [[2, 1], [2, 1], 'assign']);
        t.false(x.tensor.sharesStorage(y.tensor));
        for (let i = 0; i < 2; i++) calc('Copy', [x], new BufferArgs().addArg(y, 'add'));
      },
    });
    use(t, { functions: [like('Double')], kernels: [doubling] });
    const run = async (input, output, mode) => {
      const [x, y] = [
        tensor([
          [1, 2],
          [3, 4],
        ]),
        tensor([
          [10, 20],
          [30, 40],
        ]),
      ];
      const target = output(x, y);
      const { tensors } = rt.memory()[device];
      rt.calc('Double', [input(x)], new BufferArgs().addArg(target, mode));
      t.is(rt.memory()[device].tensors, tensors);
      return String(await target.read());
    };
    t.is(
      await run(
        (x) => x,
        (_, y) => y,
      ),
      '2,4,6,8',
    );
    t.is(
      await run(
        (x) => x.T,
        (_, y) => y.T,
      ),
      '2,6,4,8',
    );
    t.is(
      await run(
        (x) => x.slice(0).broadcastTo([2, 2]),
        (_, y) => y,
        'add',
      ),
      '12,24,32,44',
    );
    t.is(
      await run(
        (x) => x,
        (x) => x,
      ),
      '2,4,6,8',
    );
    t.is(
      await run(
        (x) => x.T,
        (x) => x,
        'add',
      ),
      '3,8,7,12',
    );
    t.is(
      await run(
        (x) => x,
        () => tensor(new Float32Array(12).fill(9)).reshape([3, 2, 2]).slice(1),
      ),
      '2,4,6,8',
    );
  });

  test.serial(`a kernel that opts in gets its arguments as they are on ${device}`, (t) => {
    const x = tensor([
      [1, 2],
      [3, 4],
    ]);
    const [input, output] = [x.T, x.slice([null, null, -1])];
    const calc = (inputs, outputs) => {
      t.true(inputs.at(0).tensor === input && outputs.at(0).tensor === output);
      t.is(outputs.at(0).mode, 'add');
    };
    const handles = { strided: true, add: true, overlap: true };
    use(t, { functions: [like('Raw')], kernels: [kernel('Raw', 'any', { handles, calc })] });
    rt.calc('Raw', [input], new BufferArgs().addArg(output, 'add'));
  });

  test.serial(`all that a kernel makes, through its context or a method, is freed on ${device}`, async (t) => {
    const Mixed = like('Mixed', { inputs: ['x', 'scale', 'bias?'] });
    const mixed = kernel(Mixed, 'any', {
      calc(inputs, outputs, { call, calc, empty, tensor: constant }) {
        const [scaled] = call('Multiply', [inputs.at(0).tensor.add(constant([1, 2])), inputs.at(1)]);
        calc('Add', [scaled.add(inputs.at(1).tensor), inputs.has(2) ? inputs.at(2) : empty([2], 'float32')], outputs);
      },
    });
    use(t, { functions: [Mixed], kernels: [mixed] });
    const x = tensor([1, 1]);
    const { tensors } = rt.memory()[device];
    const results = [
      [x, 10],
      [x, 10, null],
      [x, 10, x],
    ].map((inputs) => rt.call(Mixed, inputs)[0]);
    t.is(rt.memory()[device].tensors, tensors + 3);
    t.deepEqual(await Promise.all(results.map((y) => y.toArray())), [
      [30, 40],
      [30, 40],
      [31, 41],
    ]);
  });

  test.serial(`a kernel that fails takes only its own call with it on ${device}`, async (t) => {
    const cause = new TypeError('no good');
    const kernels = {
      Throws(inputs, _, { call }) {
        call('Add', [inputs.at(0), 1]);
        throw cause;
      },
      Awaits: async () => {},
      Recurses: (inputs, outputs, { calc }) => calc('Recurses', inputs, outputs),
    };
    const entries = Object.entries(kernels);
    use(t, {
      functions: entries.map(([name]) => like(name)),
      kernels: entries.map(([name, calc]) => kernel(name, 'any', { calc })),
    });
    const [x, y] = [tensor([1, 2]), tensor([7, 8])];
    const before = x.add(1);
    const { tensors } = rt.memory()[device];
    const error = t.throws(() => rt.call('Throws', [x]), {
      code: 'KERNEL_FAILED',
      message: `Throws(float32[2]) on ${device}: no good`,
    });
    t.is(error.cause, cause);
    t.throws(() => rt.calc('Throws', [x], [y]), { code: 'KERNEL_FAILED' });
    t.throws(() => rt.calc('Awaits', [x], [y]), { code: 'KERNEL_FAILED', message: /async/ });
    t.throws(() => rt.calc('Recurses', [x], [y]), { code: 'LIMIT', message: /64 calls deep/ });
    t.is(rt.memory()[device].tensors, tensors);
    t.deepEqual(await Promise.all([before, y, x.add(2)].map((each) => each.toArray())), [
      [2, 3],
      [7, 8],
      [3, 4],
    ]);
  });

  test.serial(
    `a callback in a config is the one that was given, not an earlier one like it, on ${device}`,
    async (t) => {
      const config = z.object({ hook: zod.custom() });
      const hooked = kernel('Hooked', 'any', {
        calc: (inputs, outputs, { config: { hook }, calc }) => calc('Add', [inputs.at(0), hook()], outputs),
      });
      use(t, { functions: [like('Hooked', { config })], kernels: [hooked] });
      const results = [1, 2].map((n) => rt.call('Hooked', [tensor([0])], { hook: () => n })[0].toArray());
      t.deepEqual(await Promise.all(results), [[1], [2]]);
    },
  );
}

test.serial('a failure that the GPU learns of late rejects what depends on it, and nothing else', async (t) => {
  const broken = kernel('Broken', 'gpu', {
    calc: (_, outputs, { dispatch }) =>
      dispatch({
        buffers: { y: outputs.at(0) },
        workgroups: [1],
        wgsl: '@compute @workgroup_size(1) fn main() { y[0] = nope; }',
      }),
  });
  use(t, { functions: [like('Broken')], kernels: [broken] });
  const checked = { code: "(x) => { check(x < 2, 'too large'); return x; }" };
  const failures = [
    [(x) => rt.call('Broken', [x])[0], { code: 'BAD_CODE', message: /Broken.*nope/s }],
    [(x) => rt.call('Map', [x], checked)[0], { code: 'OUT_OF_RANGE', message: /too large/ }],
  ];
  for (const [fail, expected] of [...failures, ...failures]) {
    const x = rt.tensor([1, 2], { device: 'gpu' });
    const [before, bad, after] = [x.add(1), fail(x), x.add(2)];
    const [dependent, partly, healed, rewritten] = [bad.sum(), x.add(0), bad.add(0), bad.add(0)];
    rt.calc('Copy', [bad.slice(0)], [partly.slice(0)]);
    rt.calc('Copy', [x], [healed]);
    rewritten.write([5, 6]);
    const into = Float32Array.of(9, 9);
    for (const read of [() => bad.read(into), () => dependent.read(), () => partly.read(), () => bad.to('cpu')]) {
      await t.throwsAsync(read, expected);
    }
    const good = await Promise.all([before, after, healed, rewritten].map((each) => each.read()));
    t.deepEqual([...good, into].map(String), ['2,3', '3,4', '1,2', '5,6', '9,9']);
  }
});

test.serial('prepareFor compiles hand-written shaders too, and runs none', async (t) => {
  const setting = (name, value) =>
    kernel('Set', 'gpu', {
      name,
      calc: (_, outputs, { dispatch }) =>
        dispatch({
          buffers: { y: outputs.at(0) },
          workgroups: [1],
          wgsl: `@compute @workgroup_size(1) fn main() { y[0] = ${value}; }`,
        }),
    });
  use(t, { functions: [like('Set')], kernels: [setting('good', '5.0'), setting('bad', 'unknown')] });
  const [x, y] = [rt.zeros([1], { device: 'gpu' }), rt.tensor([7], { device: 'gpu' })];
  await t.throwsAsync(rt.create('Set').prepareFor([x], [y]), { code: 'BAD_CODE', message: /unknown/ });
  const good = rt.create('Set', {}, { kernel: 'good' });
  await good.prepareFor([x], [y]);
  const { compilations } = rt.device('gpu');
  t.deepEqual(await y.toArray(), [7]);
  good.calc([x], [y]);
  t.deepEqual([await y.toArray(), rt.device('gpu').compilations], [[5], compilations]);
});

test.serial('a plug-in loads whole or not at all on cpu', (t) => {
  const names = rt.functions();
  const load = (parts) => rt.use(definePlugin({ name: 'bad', ...parts }));
  t.throws(() => load({ functions: [like('New'), like('Sum')] }), { code: 'DUPLICATE', message: /Sum/ });
  t.throws(() => load({ functions: [like('New')], kernels: [filling('Nwe', 'any', 1)] }), { code: 'UNKNOWN_FUNCTION' });
  t.throws(() => load({ functions: [like('New')], devices: { cpu: () => {} } }), { code: 'DUPLICATE' });
  for (const make of [() => {}, () => JSON.parse('{')]) {
    t.throws(() => load({ functions: [like('New')], devices: { tpu: make } }), { code: 'NO_DEVICE' });
  }
  t.throws(() => rt.use({ name: 'plain' }), { code: 'BAD_ARGUMENT' });
  t.throws(() => rt.unuse(definePlugin({ name: 'absent' })), { code: 'BAD_ARGUMENT' });
  t.deepEqual(rt.functions(), names);
});

test('preferred kernels win wherever they accept on cpu', async (t) => {
  const own = await createRuntime({ devices: ['cpu'], prefer: 'ml-matrix' });
  const kernelFor = (dtype) => own.explain('Sum', [own.zeros([2, 2], { dtype })]).kernel;
  t.deepEqual([kernelFor('float32'), kernelFor('int64')], ['ml-matrix', 'portable']);
  await own.dispose();
});

for (const device of DEVICES) {
  test.serial(`a kernel that only forwards runs once for a signature, and keeps its name on ${device}`, async (t) => {
    let runs = 0;
    const calc = (inputs, outputs, context) => {
      runs++;
      context.calc('Take', inputs, outputs);
    };
    const Pluck = like('Pluck', { inputs: ['x', 'at'], infer: ([{ dtype }, { shape }]) => [{ shape, dtype }] });
    use(t, { functions: [Pluck], kernels: [kernel(Pluck, 'any', { forwards: true, calc })] });
    const x = rt.tensor([5, 6, 7], { device });
    const pluck = async (...at) => rt.call(Pluck, [x, rt.tensor(Int32Array.from(at), { device })])[0].toArray();
    t.deepEqual([await pluck(2, 0), await pluck(1, 1), runs], [[7, 5], [6, 6], 1]);
    await t.throwsAsync(pluck(0, 3), { code: 'OUT_OF_RANGE', message: /^Pluck\(/ });
    t.deepEqual([await pluck(1), runs], [[6], 2]);
  });
}
