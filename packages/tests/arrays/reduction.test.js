import test from 'ava';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { DTYPES, REALS, assertHolds, assertRefused, at, dtypesFor, isComplex, isInexact } from './host-array.js';
import { less, smallValues, tabulate, totalType, upload, uploadAsView, valueOf, wildValues } from './host-array.js';

const meanType = (dtype) => (isInexact(dtype) ? dtype : 'float64');
const realType = (dtype) => ({ complex64: 'float32', complex128: 'float64' })[dtype] ?? meanType(dtype);
const TOLERANCE = { float16: 2e-3, float32: 1e-5, complex64: 1e-5, float64: 1e-12, complex128: 1e-12 };

const parts = (value) => (Array.isArray(value) ? value : [Number(value), 0]);
const add = (numbers) => numbers.reduce((a, b) => a + b, 0);
const sumOf = (line) => [0, 1].map((part) => add(line.map((value) => parts(value)[part])));
const as = (dtype, [re, im]) => (isComplex(dtype) ? [re, im] : valueOf(dtype, re));
const magnitude = (value) => Math.hypot(...parts(value));
const hasNaN = (value) => parts(value).some(Number.isNaN);

function variance(line, ddof) {
  const mean = sumOf(line).map((sum) => sum / line.length);
  return (
    add(line.map(parts).map(([re, im]) => (re - mean[0]) ** 2 + (im - mean[1]) ** 2)) / Math.max(0, line.length - ddof)
  );
}

function positionOf(line, beats) {
  return line.reduce(
    (best, value, i) => (!hasNaN(line[best]) && (hasNaN(value) || beats(value, line[best])) ? i : best),
    0,
  );
}
const [argMin, argMax] = [(line) => positionOf(line, less), (line) => positionOf(line, (a, b) => less(b, a))];

/** For each Function: the result's dtype, its value for a line of elements, and anything unusual about it. */
const REDUCTIONS = {
  Sum: [totalType, (line, dtype) => as(dtype, sumOf(line))],
  Mean: [
    meanType,
    (line, dtype) =>
      as(
        dtype,
        sumOf(line).map((sum) => sum / line.length),
      ),
  ],
  Var: [realType, (line) => variance(line, 0)],
  Std: [realType, (line) => Math.sqrt(variance(line, 1)), { config: { ddof: 1 } }],
  Norm: [realType, (line) => Math.sqrt(add(line.map((value) => magnitude(value) ** 2)))],
  LogSumExp: [meanType, (line) => Math.log(add(line.map((value) => Math.exp(Number(value))))), { dtypes: REALS }],
  All: [() => 'bool', (line) => Number(line.every(magnitude))],
  Any: [() => 'bool', (line) => Number(line.some(magnitude))],
  Min: [(dtype) => dtype, (line) => line[argMin(line)], { selects: true }],
  Max: [(dtype) => dtype, (line) => line[argMax(line)], { selects: true }],
  ArgMin: [() => 'int64', (line) => BigInt(argMin(line)), { selects: true, values: wildValues }],
  ArgMax: [() => 'int64', (line) => BigInt(argMax(line)), { selects: true, values: wildValues }],
};

async function checkReduction(t, name, x, tensor, axis) {
  const [typeOf, reduce, { config } = {}] = REDUCTIONS[name];
  const dtype = typeOf(x.dtype);
  const extent = x.shape.map((length, k) => (axis.includes(k) ? length : 1));
  const expected = tabulate(
    dtype,
    x.shape.map((length, k) => (axis.includes(k) ? 1 : length)),
    (kept) =>
      reduce(
        tabulate('', extent, (index) =>
          at(
            x,
            index.map((i, k) => i + kept[k]),
          ),
        ).values,
        dtype,
      ),
  );
  const [y] = rt.call(name, [tensor], { ...config, axis, keepDims: true });
  await assertHolds(t, y, expected, `${name} of ${x.dtype}[${x.shape}] over ${axis}`, TOLERANCE[dtype]);
}

/** Shapes with the axes to reduce. The long ones take several passes. */
const SMALL = [
  [[], []],
  [[5, 37], [1]],
  [
    [19, 3, 6],
    [0, 2],
  ],
  [[0, 3], [0]],
  [[0, 3], [1]],
];
const AWKWARD = [
  [[70_001], [0]],
  [[3, 33_001], [1]],
  [[33_001, 3], [0]],
  [[20_001, 3], [1]],
  [[1100, 37], [0]],
  [[7, 1031, 5], [1]],
  [
    [129, 2, 130],
    [0, 2],
  ],
  [
    [2, 3, 1, 2, 3, 2, 1, 3],
    [1, 3, 4, 7],
  ],
];

for (const device of DEVICES) {
  for (const [name, [, , { dtypes = DTYPES, selects, values = smallValues } = {}]] of Object.entries(REDUCTIONS)) {
    test(`${name} agrees with a loop in every dtype on ${device}`, async (t) => {
      const random = seeded(1);
      for (const dtype of dtypesFor(device, dtypes, [['Mean', 'Max', 'Any'].includes(name) ? 'int8' : 'float32'])) {
        for (const [shape, axis] of device === 'cpu' ? SMALL : SMALL.slice(2)) {
          const x = values(random, dtype, shape);
          const tensor = uploadAsView(random, x, device);
          if (selects && shape[axis[0]] === 0) await assertRefused(t, 'BAD_ARGUMENT', device, name, [tensor], { axis });
          else await checkReduction(t, name, x, tensor, axis);
        }
      }
    });
  }

  test(`reductions agree with a loop on awkward shapes and views on ${device}`, async (t) => {
    const random = seeded(2);
    const others = ['Min', 'Var', 'ArgMax', 'Mean', 'Max'];
    for (const [i, [shape, axis]] of AWKWARD.entries()) {
      const x = smallValues(random, 'float32', shape, 200);
      const tensors = [upload(x, device), uploadAsView(random, x, device)];
      for (const tensor of tensors) await checkReduction(t, 'Sum', x, tensor, axis);
      // They share Sum's passes, so on the GPU they take turns.
      for (const name of device === 'cpu' ? others : [others[i % others.length]])
        await checkReduction(t, name, x, random.pick(tensors), axis);
    }
  });

  const of = (name, values, config, dtype) =>
    rt.call(name, [rt.tensor(values, { dtype, device })], config)[0].toArray();

  test(`Prod multiplies integers in 64 bits, and gives 1 for nothing, on ${device}`, async (t) => {
    t.is(await of('Prod', Array(20).fill(-7), {}, 'int8'), 7n ** 20n);
    t.is(await of('Prod', [], {}), 1);
    t.is(await of('Prod', [200, 2], { dtype: 'uint8' }, 'uint8'), 144);
  });

  test(`NaN and the infinities give NumPy's answers on ${device}`, async (t) => {
    t.is(await of('Sum', [-0, -0]), 0);
    t.is(await of('Max', [NaN, NaN, NaN, 17]), NaN);
    t.is(await of('Min', [1, NaN, -Infinity]), NaN);
    t.is(await of('Max', [-Infinity, -Infinity]), -Infinity);
    t.is(await of('ArgMax', [5, 5]), 0n);
    t.is(await of('ArgMax', [1, NaN, 9, NaN]), 1n);
    t.is(await of('All', [NaN, 1]), true);
    t.is(await of('Var', [1, Infinity]), NaN);
    t.is(await of('Var', [-1e30, 1e30]), Infinity);
    t.is(await of('LogSumExp', [-Infinity, -Infinity]), -Infinity);
    t.is(await of('LogSumExp', [Infinity, 1, Infinity]), Infinity);
    t.is(await of('LogSumExp', [Infinity, NaN, 1]), NaN);
    t.is(await of('LogSumExp', [1e30, -1e30]), Math.fround(1e30));
    t.true(Math.abs((await of('LogSumExp', [0, -40])) / Math.exp(-40) - 1) < 1e-6);
  });

  test(`one element decides Any and All on ${device}`, async (t) => {
    const rowsOf = (usual, odd) =>
      [-1, 0, 36].map((place) => Array.from({ length: 37 }, (_, i) => (i === place ? odd : usual)));
    t.deepEqual(await of('Any', rowsOf(-0, 2), { axis: 1 }), [false, true, true]);
    t.deepEqual(await of('All', rowsOf(2, -0), { axis: 1 }), [true, false, false]);
  });

  test(`Norm takes any order on ${device}`, async (t) => {
    const x = [3, 0, -4];
    for (const [order, expected] of [
      [1, 7],
      [0, 2],
      [Infinity, 4],
      [-Infinity, 0],
      [-1, 0],
    ])
      t.is(await of('Norm', x, { order }), expected);
    t.true(Math.abs((await of('Norm', x, { order: 3 })) - Math.cbrt(91)) < 1e-5);
  });

  test(`integers are summed and averaged without loss on ${device}`, async (t) => {
    t.is(await of('Sum', [2n ** 32n - 1n, 1n]), 2n ** 32n);
    t.is(await of('Sum', [2 ** 31 - 1, 2 ** 31 - 1], {}, 'int32'), 2n ** 32n - 2n);
    t.is(await of('Mean', [1, 2, 3, 4], {}, 'int32'), 2.5);
  });

  test(`sums, means and variances of 10^8 elements around a large mean are accurate on ${device}`, async (t) => {
    const random = seeded(3);
    const row = Float32Array.from({ length: 10_000 }, () => 1e6 + 4 * random());
    const x = rt.tensor(row, { device }).broadcastTo([10_000, 10_000]);
    const [mean, spread] = [add([...row]) / row.length, variance([...row], 0)];
    for (const [name, expected] of Object.entries({ Sum: 1e8 * mean, Mean: mean, Var: spread })) {
      const actual = await rt.call(name, [x])[0].toArray();
      t.true(Math.abs(actual / expected - 1) < 1e-5, `${name} is ${actual}, not ${expected}`);
    }
    t.is(await of('Var', [50_000, 50_001, 50_002, 50_003]), 1.25);
    t.is(await of('Mean', Array(5000).fill(1000), {}, 'float16'), 1000);
  });
}
