import test from 'ava';
import { BufferArgs, OpyardError } from 'opyard';
import { Sum } from 'opyard/ops';
import { DEVICES, rt } from '../support/runtime.js';

const ROWS = [
  [1, 2, 3],
  [4, 5, 6],
];

for (const device of DEVICES) {
  const tensor = (data, dtype) => rt.tensor(data, { device, dtype });

  test(`a call by name or by handle gives an array of new tensors on ${device}`, async (t) => {
    for (const target of ['Sum', Sum]) {
      const outputs = rt.call(target, [tensor(ROWS)], { axis: 0 });
      t.deepEqual([outputs.length, outputs[0].device, await outputs[0].toArray()], [1, device, [5, 7, 9]]);
    }
    const [made] = rt.call('Generate', [], { shape: [3], code: '([i]) => i * i' }, { device });
    t.deepEqual([made.device, await made.toArray()], [device, [0, 1, 4]]);
  });

  test(`a scalar is weakly typed, and its value is never cached, on ${device}`, async (t) => {
    const x = tensor([1], 'int8');
    const results = [3, 4, 0.5, 5n, true].map((scalar) => rt.call('Add', [x, scalar])[0]);
    t.deepEqual(
      results.map((y) => y.dtype),
      ['int8', 'int8', 'float64', 'int8', 'int8'],
    );
    t.deepEqual((await Promise.all(results.map((y) => y.toArray()))).flat(), [4, 5, 1.5, 6, 2]);
    t.throws(() => rt.call('Add', [x, 300]), { code: 'OUT_OF_RANGE' });
  });

  test(`a config that its caller changes is read anew, and spoils no earlier one, on ${device}`, async (t) => {
    const x = tensor(ROWS);
    const config = { axis: [0], code: { kernel: 'return input1 + input2;' } };
    const run = (given) => rt.call('Reduce', [x], given)[0].toArray();
    const original = structuredClone(config);
    rt.explain('Reduce', [x], config);
    const created = rt.create('Reduce', config);
    config.axis[0] = 1;
    config.code.kernel = 'return input1 * input2;';
    t.deepEqual(await Promise.all([run(config), run(original)]), [
      [6, 120],
      [5, 7, 9],
    ]);
    const y = tensor([0, 0, 0]);
    created.calc([x], [y]);
    t.deepEqual(await y.toArray(), [5, 7, 9]);
  });

  test(`'assign' overwrites an output and 'add' accumulates into it on ${device}`, async (t) => {
    const sum = rt.create(`Sum-${device.toUpperCase()}`, { axis: 0 });
    const y = tensor([100, 200, 300]);
    const inputs = new BufferArgs().addArg(tensor(ROWS));
    const adding = new BufferArgs().addArg(y, 'add');
    await sum.prepareFor(inputs, adding);
    t.deepEqual(await y.toArray(), [100, 200, 300]);
    sum.calc(inputs, adding);
    sum.calc(inputs, adding);
    t.deepEqual(await y.toArray(), [110, 214, 318]);
    sum.calc(inputs, new BufferArgs().addArg(y));
    t.deepEqual(await y.toArray(), [5, 7, 9]);
  });

  test(`an output may be [1] for [], unwanted, a view, or an input on ${device}`, async (t) => {
    const [x, one] = [
      tensor([
        [1, 2],
        [3, 4],
      ]),
      tensor([-1]),
    ];
    rt.calc('Sum', [x], [one]);
    t.deepEqual(await one.toArray(), [10]);
    rt.calc('Map', [one], [null, one], { code: '(x) => [x + 1, x + 2]' });
    t.deepEqual(await one.toArray(), [12]);
    rt.calc('Transpose', [x], [x]);
    t.deepEqual(await x.toArray(), [
      [1, 3],
      [2, 4],
    ]);
    rt.calc('MatMul', [x, x], new BufferArgs().addArg(x.T, 'add'));
    t.deepEqual(await x.toArray(), [
      [8, 13],
      [17, 26],
    ]);
    const flat = x.view();
    rt.calc('Copy', [flat.slice([0, 3])], [flat.slice([1, 4])]);
    t.deepEqual(await flat.toArray(), [8, 8, 13, 17]);
  });

  test(`a refused call names its cause, changes no output and leaves the runtime usable on ${device}`, async (t) => {
    const [x, y] = [tensor(ROWS), tensor([7, 8, 9])];
    const sum = (inputs, config, outputs = [y], options) => rt.calc('Sum', inputs, outputs, config, options);
    const cases = [
      [() => rt.calc('Summ', [x], [y]), 'UNKNOWN_FUNCTION', /Did you mean 'Sum'/],
      [() => rt.calc('constructor', [x], [y]), 'UNKNOWN_FUNCTION', /'constructor'/],
      [() => rt.calc({ ...Sum }, [x], [y]), 'UNKNOWN_FUNCTION', /handle/],
      [() => sum([x], { axis: 0 }, [y], { kernel: 'none' }), 'NO_KERNEL', /'portable' declined/],
      [() => sum([x], { axis: 0 }, [y], { device: 'tpu' }), 'NO_DEVICE', /'tpu'/],
      [() => sum([x], { axis: 0 }, [y], { kernl: 'portable' }), 'BAD_ARGUMENT', /Did you mean 'kernel'/],
      [() => sum([x], { axes: 0 }), 'BAD_CONFIG', /'axes'. Did you mean 'axis'/],
      [() => sum([x], { axis: 'rows' }), 'BAD_CONFIG', /config\.axis/],
      [() => sum([x], { axis: Int32Array.of(0) }), 'BAD_CONFIG', /config\.axis.*Array\.from/],
      [() => sum([x], { axis: Object.assign([], { length: 2 ** 30 }) }), 'LIMIT', /100000 values/],
      [() => sum([x], 0), 'BAD_CONFIG', /object/],
      [() => sum([x], { axis: 2 }), 'OUT_OF_RANGE', /Axis 2.*-2 to 1/],
      [() => sum(x, { axis: 0 }), 'BAD_ARGUMENT', /\[x\]/],
      [() => sum([ROWS], { axis: 0 }), 'BAD_ARGUMENT', /rt\.tensor/],
      [() => sum([x, x], { axis: 0 }), 'BAD_ARGUMENT', /\(x\), but got 2/],
      [() => sum([null], { axis: 0 }), 'BAD_ARGUMENT', /not optional/],
      [() => sum([x], { axis: 0 }, []), 'BAD_ARGUMENT', /null for an unwanted/],
      [() => sum([x], { axis: 0 }, [3]), 'BAD_ARGUMENT', /must be a tensor/],
      [() => sum([x], { axis: 0 }, [y.slice(0).broadcastTo([3])]), 'BAD_ARGUMENT', /broadcast/],
      [
        () => sum([x], { axis: 1 }),
        'SHAPE_MISMATCH',
        new RegExp(`^Sum\\(float32\\[2,3\\]\\) on ${device}: .*float32\\[2\\]`),
      ],
      [() => sum([x], { axis: 0, dtype: 'int32' }), 'DTYPE_MISMATCH', /int32\[3\], not float32\[3\]/],
      [() => rt.calc('Add', [x, x.T], [y]), 'SHAPE_MISMATCH', /\[2,3\] and \[3,2\]/],
      [() => rt.calc('Map', [y], [y], { code: '(x) => x + nope' }), 'BAD_CODE', /nope[^]*\^/],
      [() => rt.calc('Add', [y.cast('int8'), 300], [y.view({ dtype: 'int8', shape: [3] })]), 'OUT_OF_RANGE', /300/],
      [() => new BufferArgs().addArg(y, 'ADD_TO'), 'BAD_ARGUMENT', /'assign' or 'add'/],
      [() => rt.create('Sum', { keepdims: true }), 'BAD_CONFIG', /'keepDims'/],
    ];
    for (const [call, code, message] of cases) t.throws(call, { instanceOf: OpyardError, code, message }, String(call));
    t.deepEqual(await y.toArray(), [7, 8, 9]);
    sum([x], { axis: 0 });
    t.deepEqual(await y.toArray(), [5, 7, 9]);
  });

  test(`flush and sync can be called at any time on ${device}`, async (t) => {
    const y = tensor([1]).add(1);
    rt.flush();
    await rt.sync();
    t.deepEqual(await y.toArray(), [2]);
  });
}

test('data never changes device unasked', (t) => {
  const [cpu, gpu] = DEVICES.map((device) => rt.zeros([2], { device }));
  const mismatch = { code: 'DEVICE_MISMATCH', message: /\.to\('[cg]pu'\)/ };
  t.throws(() => rt.call('Add', [cpu, gpu]), mismatch);
  t.throws(() => rt.calc('Copy', [gpu], [cpu]), mismatch);
  t.throws(() => rt.call('Copy', [cpu], {}, { device: 'gpu' }), mismatch);
  t.throws(() => rt.create('Copy-GPU').calc([cpu], [cpu]), mismatch);
});

test('callAnywhere copies to a device with a kernel and back', async (t) => {
  const [a, b] = [
    [
      [2, 0],
      [1, 4],
    ],
    [2, 9],
  ].map((data) => rt.tensor(data, { device: 'gpu' }));
  t.throws(() => rt.call('Lstsq', [a, b]), { code: 'NO_KERNEL', message: /cpu \(ml-matrix\).*callAnywhere/ });
  const [x] = await rt.callAnywhere('Lstsq', [a, b]);
  t.deepEqual([x.device, await x.toArray()], ['gpu', [1, 2]]);
  const [mixed] = await rt.callAnywhere('Add', [rt.tensor([1, 1]), b]);
  t.deepEqual([mixed.device, await mixed.toArray()], ['cpu', [3, 10]]);
  await t.throwsAsync(rt.callAnywhere('Solve', [a, b], {}, { kernel: 'none' }), { code: 'NO_KERNEL' });
  await t.throwsAsync(rt.callAnywhere('Solve', [b, a]), { code: 'SHAPE_MISMATCH' });
});

test('functions lists sorted names, each of which is described in plain JSON, on cpu', (t) => {
  const names = rt.functions();
  t.deepEqual(names, names.toSorted());
  for (const name of names) t.deepEqual(JSON.parse(JSON.stringify(rt.describe(name))), rt.describe(name));
  const { config, kernels, ...rest } = rt.describe('Sum');
  t.like(rest, { name: 'Sum', inputs: ['x'], outputs: ['y'] });
  t.like(config, {
    type: 'object',
    additionalProperties: false,
    properties: { keepDims: { type: 'boolean', default: false } },
  });
  t.like(
    kernels.find(({ name }) => name === 'ml-matrix'),
    { device: 'cpu', priority: -1 },
  );
  t.truthy(rt.describe('Map').config.properties.code.anyOf);
});

test('infer gives shapes and dtypes with no data, and refuses what a call would, on cpu', (t) => {
  const spec = (dtype, ...shape) => ({ shape, dtype });
  t.deepEqual(rt.infer('Sum', [spec('int32', 3, 4)], { axis: 0 }), [spec('int64', 4)]);
  t.deepEqual(rt.infer('Add', [spec('float16', 2 ** 40, 1), 3]), [spec('float16', 2 ** 40, 1)]);
  t.deepEqual(rt.infer('Add', [rt.zeros([2]), spec('float64', 3, 1)]), [spec('float64', 3, 2)]);
  t.throws(() => rt.infer('MatMul', [spec('int8', 2, 3), spec('int8', 2, 3)]), {
    code: 'SHAPE_MISMATCH',
    message: /^MatMul/,
  });
  for (const inputs of [[{ shape: [2] }], [[2]], spec('int8', 2), undefined]) {
    t.throws(() => rt.infer('Sum', inputs), { code: 'BAD_ARGUMENT', message: /dtype|shape/ });
  }
});
