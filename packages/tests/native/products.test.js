import test from 'ava';
import { createRuntime, partsOf, sizeOf } from 'opyard';
import { addressOf } from 'opyard/cpu';
import { agree } from '../support/agree.js';
import { convolve, product } from '../support/plain-loops.js';
import { PINNED, noise, plugin, random, rt, valuesOf, whole } from './runtime.js';

const leading = (shape) => shape.slice(0, -2).map(() => null);
const swapped = (items) => [...items.slice(0, -2), items.at(-1), items.at(-2)];
const grown = (shape, rows, columns) => [...shape.slice(0, -2), rows(shape.at(-2)), columns(shape.at(-1))];
const same = (length) => length;

/** Ways for matrices to lie in memory. BLAS reads the first four in place. */
const VIEWS = [
  (shape, dtype) => whole(shape, dtype),
  (shape, dtype) => whole(swapped(shape), dtype).transpose(swapped([...shape.keys()])),
  (shape, dtype) =>
    whole(
      grown(
        shape,
        (m) => m + 1,
        (n) => n + 3,
      ),
      dtype,
    ).slice(...leading(shape), [1], [2, -1]),
  (shape, dtype) => whole(shape, dtype).slice(...leading(shape).map(() => [null, null, -1])),
  (shape, dtype) =>
    whole(
      grown(shape, same, (n) => 2 * n),
      dtype,
    ).slice(...leading(shape), null, [0, null, 2]),
  (shape, dtype) => whole(shape, dtype).slice(...leading(shape), [null, null, -1]),
];
const repeating = (shape, dtype) => whole(shape.slice(-1), dtype).broadcastTo(shape);

/** The product of two stacks by plain loops, on the real and the imaginary parts. */
async function expectedProduct(a, b, batch) {
  const [[m, k], n, parts] = [a.shape.slice(-2), b.shape.at(-1), partsOf(a.dtype)];
  const [left, right] = await Promise.all([a, b].map((x) => x.broadcastTo([...batch, ...x.shape.slice(-2)]).read()));
  const part = (values, which) => values.filter((_, i) => i % parts === which);
  const times = (i, j) => product(part(left, i), part(right, j), [sizeOf(batch), m, k, n]);
  if (parts === 1) return times(0, 0);
  const [rr, ii, ri, ir] = [times(0, 0), times(1, 1), times(0, 1), times(1, 0)];
  return Float64Array.from(Array.from(rr, (_, i) => [rr[i] - ii[i], ri[i] + ir[i]]).flat());
}

for (const dtype of ['float32', 'float64', 'complex64', 'complex128']) {
  test.serial(`MatMul of ${dtype} takes any views and batches, and assigns or adds`, async (t) => {
    for (let trial = 0; trial < 60; trial++) {
      const [m, k, n] = [0, 0, 0].map(() => random.pick([1, 2, 7, 19]));
      const batch = random.pick([[], [], [3], [2, 3]]);
      const own = () => random.pick([batch, batch, batch.slice(1), [], batch.map(() => 1)]);
      const [first, second] = random.pick([
        [batch, own()],
        [own(), batch],
      ]);
      const [a, b] = [
        [...first, m, k],
        [...second, k, n],
      ].map((shape) => random.pick([...VIEWS, repeating])(shape, dtype));
      const y = random.pick(VIEWS)([...batch, m, n], dtype);
      const [transposeA, transposeB, adds] = [0, 0, 0].map(() => random() < 0.5);
      const given = (x, turn) => (turn ? x.transpose(swapped([...x.shape.keys()])) : x);
      const [before, sums] = [await y.read(), await expectedProduct(a, b, batch)];
      const options = { ...PINNED, mode: adds ? 'add' : 'assign' };
      rt.calc('MatMul', [given(a, transposeA), given(b, transposeB)], [y], { transposeA, transposeB }, options);
      agree(
        t,
        await valuesOf(y),
        sums.map((sum, i) => sum + (adds ? before[i] : 0)),
        `trial ${trial}`,
      );
    }
  });
}

test.serial('MatMul takes vectors, and an output that is also an input', async (t) => {
  const [vector, stack] = [whole([5]), whole([2, 5, 5])];
  const [row, column] = [vector.reshape([1, 5]), vector.reshape([5, 1])];
  const times = (a, b) => valuesOf(rt.call('MatMul', [a, b], {}, PINNED)[0]);
  agree(t, await times(vector, stack), await expectedProduct(row, stack, [2]), 'a row');
  agree(t, await times(stack, vector), await expectedProduct(stack, column, [2]), 'a column');
  agree(t, await times(vector, vector), await expectedProduct(row, column, []), 'both');
  const squares = await expectedProduct(stack, stack, [2]);
  rt.calc('MatMul', [stack, stack], [stack], {}, PINNED);
  agree(t, await valuesOf(stack), squares, 'in place');
});

test.serial('products and convolutions overwrite NaN, and work past the first 2 GiB of memory', async (t) => {
  const high = await createRuntime({ devices: ['cpu'], plugins: [plugin] });
  // It takes the addresses, and its pages are never touched.
  high.device('cpu').allocate(2 ** 31);
  for (const [name, inputs, config] of [
    ['MatMul', [whole([90, 70]), whole([70, 80])]],
    ['Conv', [whole([2, 16, 20, 20]), whole([16, 16, 3, 3])], { paddings: [1, 1] }],
    ['Conv', [whole([2, 16, 20, 20]), whole([16, 16, 5, 5])], { paddings: [2, 2] }],
  ]) {
    const [expected] = rt.call(name, inputs, config, { kernel: 'wasm' });
    const copies = await Promise.all(inputs.map(async (x) => high.tensor(await x.read(), { shape: x.shape })));
    const y = high.zeros(expected.shape).add(NaN);
    t.true([...copies, y].every((each) => addressOf(each) > 2 ** 31));
    high.calc(name, copies, [y], config, PINNED);
    agree(t, await valuesOf(y), await valuesOf(expected), name);
  }
  await high.dispose();
});

/** Holds Conv and both of its gradients to plain loops. */
async function checkConvolution(
  t,
  inputShape,
  filterShape,
  given,
  { make = whole, dtype = 'float32', tolerance, spoil } = {},
) {
  const config = { strides: [1, 1], paddings: [0, 0], dilations: [1, 1], groups: 1, ...given };
  const [x, w] = [make(inputShape, dtype), make(filterShape, dtype)];
  const [{ shape }] = rt.infer('Conv', [x, w], config);
  const dy = make(shape, dtype);
  spoil?.({ x, w, dy });
  const data = { x: await x.read(), w: await w.read(), dy: await dy.read() };
  const { y, dx, dw } = convolve(data, inputShape, filterShape, shape, config);
  for (const [name, inputs, more, expected] of [
    ['Conv', [x, w], {}, y],
    ['ConvGradInput', [dy, w], { inputShape }, dx],
    ['ConvGradFilter', [dy, x], { filterShape }, dw],
  ]) {
    const [{ shape: own }] = rt.infer(name, inputs, { ...config, ...more });
    const output = whole(own, dtype);
    rt.calc(name, inputs, [output], { ...config, ...more }, PINNED);
    agree(
      t,
      await valuesOf(output),
      expected,
      `${name} ${JSON.stringify([inputShape, filterShape, given])}`,
      tolerance,
    );
  }
}

test.serial('Conv and its gradients take any strides, paddings, dilations and groups', async (t) => {
  for (let trial = 0; trial < 80; trial++) {
    const pair = (most) => [random.int(1, most), random.int(1, most)];
    const [groups, taps, strides, dilations] = [random.int(1, 3), pair(3), pair(trial % 2 ? 3 : 1), pair(2)];
    const paddings = [0, 0, 0, 0].map(() => (trial % 4 === 0 ? 0 : random.int(0, 6)));
    const [channels, filters] = pair(3);
    const inputShape = [random.int(1, 3), groups * channels, random.int(5, 9), random.int(5, 19)];
    const filterShape = [groups * filters, channels, ...(trial % 8 === 0 ? [1, 1] : taps)];
    const dtype = random.pick(['float32', 'float64']);
    await checkConvolution(t, inputShape, filterShape, { groups, strides, dilations, paddings }, { dtype });
  }
});

test.serial('large convolutions go in blocks: of images, of rows, or of a part of a row', async (t) => {
  await checkConvolution(t, [45, 40, 7, 7], [1, 40, 5, 5], { paddings: [2, 2] });
  await checkConvolution(t, [2, 40, 35, 66], [2, 20, 5, 5], { paddings: [2, 1], strides: [1, 2], groups: 2 });
  await checkConvolution(t, [1, 100, 1, 2500], [1, 100, 1, 9], { paddings: [0, 5] });
  await checkConvolution(t, [2, 1100, 40, 30], [1, 1100, 1, 1], {});
});

test.serial("3x3 filters of many channels, which go by Winograd's method, are exact on whole numbers", async (t) => {
  await checkConvolution(t, [3, 16, 15, 13], [17, 16, 3, 3], { paddings: [1, 1] });
  await checkConvolution(t, [2, 18, 20, 18], [16, 18, 3, 3], {});
  await checkConvolution(t, [1, 16, 23, 27], [16, 16, 3, 3], { paddings: [2, 0, 1, 2] });
  await checkConvolution(t, [200, 16, 3, 1], [16, 16, 3, 3], { paddings: [1, 1] });
  await checkConvolution(t, [2, 16, 20, 20], [16, 16, 3, 3], { paddings: [1, 1] }, { make: noise, tolerance: 1e-4 });
});

test.serial("Winograd's method in several blocks agrees with the built-in kernel", async (t) => {
  const inputs = [whole([3, 64, 61, 59]), whole([48, 64, 3, 3])];
  const [found, expected] = ['native', 'wasm'].map(
    (kernel) => rt.call('Conv', inputs, { paddings: [1, 1] }, { kernel })[0],
  );
  agree(t, await valuesOf(found), await valuesOf(expected), 'the results');
});

test.serial('an infinity or a huge value reaches only the results whose window has it', async (t) => {
  for (const [which, value] of [
    ['x', Infinity],
    ['w', -Infinity],
    ['dy', NaN],
  ]) {
    const spoil = (tensors) => tensors[which].slice(0, 1, 0, 0).write(value);
    await checkConvolution(t, [2, 16, 16, 16], [16, 16, 3, 3], { paddings: [1, 1] }, { spoil });
  }
  const [x, w] = [whole([1, 16, 26, 26]), whole([16, 16, 3, 3])];
  const beside = () => valuesOf(rt.call('Conv', [x, w], {}, PINNED)[0].slice(null, null, null, [1]));
  const before = await beside();
  x.slice(0, 3, 5, 0).write(1e30);
  agree(t, await beside(), before, 'the other columns');
});
