// The checks of the tuned products, which two test files run: with relaxed SIMD and without.
import { BufferArgs, sizeOf } from 'opyard';
import { holds } from '../support/holds.js';
import { convolve, product } from '../support/plain-loops.js';
import { seeded } from '../support/random.js';
import { LAYOUTS, runtimeWith, sample } from './samples.js';

const ROUNDS = Number(process.env.OPYARD_ROUNDS ?? 1);

/** Calls a Function into a view that holds wrong values, to assign or to add. The cells around it must stay as they are. */
async function checkInto(t, rt, random, { name, inputs, config, shape, dtype, expected }) {
  const mode = random.pick(['assign', 'add']);
  const frame = rt.tensor(new Float64Array(sizeOf(shape) + 16).fill(7), { dtype });
  const inner = frame.slice([8, -8]);
  const output = random() < 0.7 ? inner.reshape(shape) : inner.reshape(shape.toReversed()).T;
  rt.create(name, config).calc(BufferArgs.from(inputs), new BufferArgs().addArg(output, mode));
  const label = `${name}(${inputs.map((x) => `${x.dtype}[${x.shape.join()}]`).join()}) ${JSON.stringify(config)} ${mode}`;
  await holds(t, output, mode === 'add' ? expected.map((value) => value + 7) : expected, label);
  for (const edge of [
    [0, 8],
    [-8, null],
  ])
    await holds(t, frame.slice(edge), Array(8).fill(7), `Beside ${label}`);
}

/** Declares the tests. `fused` says whether the engine is expected to round a product and a sum once. */
export async function testProducts(test, { fused }) {
  const [alone, rt] = await Promise.all([1, 3].map(runtimeWith));

  test.serial('MatMul agrees with a plain loop for any size, layout and batch', async (t) => {
    const random = seeded(1);
    const sizes = [
      [1, 131, 301, 263],
      [1, 5, 9001, 7],
      [1, 700, 33, 3],
      [1, 2, 300, 900],
      [300, 3, 3, 3],
      [40, 4, 4, 4],
    ];
    for (let i = 0; i < 40 * ROUNDS; i++)
      sizes.push([random.int(1, 4), ...[0, 1, 2].map(() => random.int(1, random.pick([9, 70])))]);
    for (const [batch, m, k, n] of sizes) {
      const dtype = random.pick(['float32', 'float32', 'float64', 'int32', 'int64']);
      const steps = random.pick([
        [1, 1],
        [1, 1],
        [0, 1],
        [1, 0],
      ]);
      const [a, b] = [
        [m, k],
        [k, n],
      ].map((matrix, i) =>
        sample(rt, { shape: [steps[i] ? batch : 1, ...matrix], dtype, layout: random.pick(LAYOUTS) }, () =>
          random.int(-9, 9),
        ),
      );
      const config = { transposeA: random() < 0.5, transposeB: random() < 0.5 };
      const inputs = [a, b].map(({ tensor }, i) =>
        Object.values(config)[i] ? tensor.transpose([0, 2, 1]).copy() : tensor,
      );
      const expected = product(a.values, b.values, [batch, m, k, n], steps);
      await checkInto(t, rt, random, { name: 'MatMul', inputs, config, shape: [batch, m, n], dtype, expected });
    }
  });

  test.serial('MatMul of a matrix and a vector agrees with a plain loop, on either side', async (t) => {
    const random = seeded(5);
    for (const dtype of ['float32', 'float64', 'int32', 'int64']) {
      const [m, k] = [random.int(64, 300), random.int(32, 1500)];
      const [a, b] = [[m, k], [k]].map((shape) =>
        sample(rt, { shape, dtype, layout: 'inset' }, () => random.int(-9, 9)),
      );
      const common = { name: 'MatMul', dtype, expected: product(a.values, b.values, [1, m, k, 1]) };
      for (const call of [
        { inputs: [a.tensor, b.tensor], config: {}, shape: [m] },
        { inputs: [a.tensor.T, b.tensor.reshape([k, 1])], config: { transposeA: true }, shape: [m, 1] },
        { inputs: [b.tensor, a.tensor.T], config: {}, shape: [m] },
        { inputs: [b.tensor.reshape([1, k]), a.tensor], config: { transposeB: true }, shape: [1, m] },
      ]) {
        t.is(rt.explain('MatMul', call.inputs, call.config).kernel, 'wasm-vector');
        await checkInto(t, rt, random, { ...common, ...call });
      }
      const spaced = rt.zeros([m, 2], { dtype }).slice(null, 1);
      rt.calc('MatMul', [a.tensor, b.tensor], [spaced]);
      await holds(t, spaced, common.expected, 'A strided output');
    }
  });

  test.serial('MatMul multiplies complex numbers', async (t) => {
    const random = seeded(2);
    for (const [dtype, m, k, n] of [
      ['complex64', 37, 290, 21],
      ['complex128', 5, 2100, 6],
    ]) {
      const [a, b] = [m * k, k * n].map((size) => Float64Array.from({ length: 2 * size }, () => random.int(-9, 9)));
      const part = (values, which) => values.filter((_, i) => i % 2 === which);
      const [rr, ri, ir, ii] = [0, 1, 2, 3].map((i) => product(part(a, i >> 1), part(b, i & 1), [1, m, k, n]));
      const [y] = rt.call('MatMul', [rt.tensor(a, { shape: [m, k], dtype }), rt.tensor(b, { shape: [k, n], dtype })]);
      await holds(
        t,
        y,
        [...rr].flatMap((_, i) => [rr[i] - ii[i], ri[i] + ir[i]]),
        dtype,
      );
    }
  });

  test.serial('MatMul sums float16 in float32, wraps narrow integers, and promotes', async (t) => {
    const call = (left, right, k) => {
      const [a, b] = [
        [left, [9, k]],
        [right, [k, 9]],
      ].map(([dtype, shape]) => rt.tensor(Array(9 * k).fill(3), { shape, dtype }));
      return rt.call('MatMul', [a, b])[0];
    };
    await holds(t, call('float16', 'float16', 4096), Array(81).fill(9 * 4096), 'float16');
    await holds(t, call('int8', 'int8', 50), Array(81).fill(450 - 512), 'int8');
    await holds(t, call('uint8', 'float64', 50), Array(81).fill(450), 'mixed');
    await holds(t, call('bool', 'bool', 256), Array(81).fill(1), 'bool');
  });

  test.serial('Conv and its gradients agree with plain loops', async (t) => {
    const random = seeded(3);
    const plain = { strides: [1, 1], paddings: [0, 0, 0, 0], dilations: [1, 1], groups: 1 };
    const layer = (inputShape, filterShape, config) => ({ inputShape, filterShape, config });
    const layers = [
      layer([9, 1, 28, 28], [8, 1, 5, 5], plain),
      layer([5, 16, 12, 12], [10, 16, 5, 5], plain),
      layer([2, 70, 17, 19], [21, 70, 1, 1], plain),
      layer([2, 3, 90, 130], [3, 1, 3, 3], { ...plain, paddings: [1, 1, 1, 1], groups: 3 }),
      layer([1, 2, 131, 150], [2, 1, 5, 3], { ...plain, paddings: [2, 1, 2, 1], strides: [2, 2], groups: 2 }),
    ];
    for (let i = 0; i < 60 * ROUNDS; i++) {
      const draw = (count, ...values) => Array.from({ length: count }, () => random.pick(values));
      const config = {
        strides: draw(2, 1, 1, 2, 3),
        paddings: draw(4, 0, 0, 1, 2, 4),
        dilations: draw(2, 1, 1, 2),
        groups: random.int(1, 3),
      };
      const [[channels, filters], taps] = [draw(2, 1, 1, 2, 5, 9), draw(2, 1, 2, 3, 4)];
      const image = taps.map((length) => 2 * length + random.int(-1, 14));
      layers.push(
        layer(
          [random.int(1, 3), channels * config.groups, ...image],
          [filters * config.groups, channels, ...taps],
          config,
        ),
      );
    }
    const kernels = new Set();
    for (const { inputShape, filterShape, config } of layers) {
      const dtype = random.pick(['float32', 'float32', 'float64']);
      const [{ shape }] = rt.infer(
        'Conv',
        [inputShape, filterShape].map((each) => ({ shape: each, dtype })),
        config,
      );
      const [x, w, dy] = [inputShape, filterShape, shape].map((each) =>
        sample(rt, { shape: each, dtype }, () => random.int(-9, 9)),
      );
      const { y, dx, dw } = convolve(
        { x: x.values, w: w.values, dy: dy.values },
        inputShape,
        filterShape,
        shape,
        config,
      );
      for (const call of [
        { name: 'Conv', inputs: [x.tensor, w.tensor], config, shape, expected: y },
        {
          name: 'ConvGradInput',
          inputs: [dy.tensor, w.tensor],
          config: { ...config, inputShape },
          shape: inputShape,
          expected: dx,
        },
        {
          name: 'ConvGradFilter',
          inputs: [dy.tensor, x.tensor],
          config: { ...config, filterShape },
          shape: filterShape,
          expected: dw,
        },
      ]) {
        kernels.add(`${call.name} ${rt.explain(call.name, call.inputs, call.config).kernel}`);
        await checkInto(t, rt, random, { ...call, dtype });
      }
    }
    t.is([...kernels].filter((name) => name.includes('wasm')).length, 7);
  });

  test.serial('an infinity reaches only the sums that it is a term of', async (t) => {
    for (const filters of [1, 5]) {
      const x = rt.tensor(new Float32Array(42).fill(1).with(6, Infinity), { shape: [1, 1, 6, 7] });
      const dy = rt.tensor(new Float32Array(filters * 20).fill(1), { shape: [1, filters, 4, 5] });
      const [dw] = rt.call('ConvGradFilter', [dy, x], { filterShape: [filters, 1, 3, 3] });
      await holds(
        t,
        dw,
        Array.from({ length: 9 * filters }, (_, i) => (i % 9 === 2 ? Infinity : 20)),
        'dw',
      );
    }
  });

  test.serial('products have the same bits on one thread and on three', async (t) => {
    const [x, w, dy] = [
      [6, 12, 20, 20],
      [24, 12, 3, 3],
      [6, 24, 18, 18],
    ];
    for (const [name, shapes, config] of [
      [
        'MatMul',
        [
          [300, 700],
          [700, 290],
        ],
      ],
      [
        'MatMul',
        [
          [20, 9000],
          [9000, 30],
        ],
      ],
      ['Conv', [x, w]],
      ['ConvGradInput', [dy, w], { inputShape: x }],
      ['ConvGradFilter', [dy, x], { filterShape: w }],
      ['ConvGradFilter', [dy, x], { filterShape: [24, 1, 3, 3], groups: 12 }],
    ]) {
      const [one, three] = [alone, rt].map(
        (each) =>
          each.call(
            name,
            shapes.map((shape) => sample(each, { shape }, seeded(4)).tensor),
            config,
          )[0],
      );
      await holds(t, three, await one.read(), name);
    }
  });

  test.serial(`a product and a sum are rounded ${fused ? 'once' : 'apart'}`, async (t) => {
    const near = 1 + 2 ** -12;
    const a = rt.tensor(Array.from({ length: 8 }, () => [-1, near]));
    const b = rt.tensor([Array(8).fill(1), Array(8).fill(near)]);
    await holds(t, rt.call('MatMul', [a, b])[0], Array(64).fill(2 ** -11 + (fused ? 2 ** -24 : 0)), 'MatMul');
  });
}
