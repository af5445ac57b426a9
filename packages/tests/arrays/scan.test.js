import test from 'ava';
import { sizeOf } from 'opyard';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { FLOATS, assertHolds, dtypesFor, smallValues, tabulate, upload } from './host-array.js';
import { totalType, uploadAsView, valueOf } from './host-array.js';

function limitOf(dtype, sign) {
  if (FLOATS.includes(dtype)) return sign * Infinity;
  const bits = BigInt(/\d+/.exec(dtype)?.[0] ?? 1);
  const least = dtype.startsWith('int') ? -(1n << (bits - 1n)) : 0n;
  const limit = sign < 0 ? least : least + (1n << bits) - 1n;
  return bits === 64n ? limit : Number(limit);
}

/** For each Function: the result's dtype, how it combines, and what an exclusive scan starts with. */
const SCANS = {
  CumSum: [totalType, (a, b) => a + b, (dtype) => valueOf(dtype, 0)],
  CumProd: [totalType, (a, b) => a * b, (dtype) => valueOf(dtype, 1)],
  CumMin: [(dtype) => dtype, (a, b) => (b < a ? b : a), (dtype) => limitOf(dtype, 1)],
  CumMax: [(dtype) => dtype, (a, b) => (b > a ? b : a), (dtype) => limitOf(dtype, -1)],
};

async function checkScan(t, name, x, tensor, config) {
  const [typeOf, combine, identityOf] = SCANS[name];
  const { axis = 0, exclusive, reverse } = config;
  const [dtype, shape] = [typeOf(x.dtype), config.axis === undefined ? [sizeOf(x.shape)] : x.shape];
  const [length, stride] = [shape[axis], sizeOf(shape.slice(axis + 1))];
  const values = [...x.values];
  tabulate(dtype, shape, (index, first) => {
    if (index[axis] > 0) return;
    let total = identityOf(dtype);
    for (let i = 0; i < length; i++) {
      const place = first + stride * (reverse ? length - 1 - i : i);
      const next = combine(total, valueOf(dtype, x.values[place]));
      values[place] = exclusive ? total : next;
      total = next;
    }
  });
  const label = `${name} of ${x.dtype}[${x.shape}] ${JSON.stringify(config)}`;
  await assertHolds(t, rt.call(name, [tensor], config)[0], { dtype, shape, values }, label);
}

for (const device of DEVICES) {
  for (const name of Object.keys(SCANS)) {
    test(`${name} agrees with a loop in every direction on ${device}`, async (t) => {
      const random = seeded(1);
      const kinds = ['bool', 'int8', 'uint16', 'int32', 'uint64', ...FLOATS];
      const onGpu = { CumMax: 'bool', CumMin: 'float16' }[name] ?? 'int8';
      for (const dtype of dtypesFor(device, kinds, [onGpu])) {
        const x = smallValues(random, dtype, [3, 11], name === 'CumProd' ? 2 : 9);
        for (const config of [{ axis: 1 }, { axis: 0, exclusive: true }, { axis: 1, exclusive: true, reverse: true }]) {
          await checkScan(t, name, x, uploadAsView(random, x, device), config);
        }
      }
    });
  }

  test(`CumSum carries across blocks on awkward shapes and views on ${device}`, async (t) => {
    const random = seeded(2);
    const cases = [
      [[]],
      [[0, 3], 0],
      [[70_001], 0],
      [[3, 33_001], 1],
      [[33_001, 3], 0],
      [[9001, 3], 1],
      [[1100, 37], 0],
      [[7, 1031, 5], 1],
      [[131, 257]],
      [[2, 3, 1, 2, 3, 2, 1, 3], 4],
    ];
    for (const [i, [shape, axis]] of cases.entries()) {
      const x = smallValues(random, 'float32', shape);
      if (device === 'cpu' || i % 2 === 0) await checkScan(t, 'CumSum', x, upload(x, device), { axis });
      if (device === 'cpu' || i % 2 === 1)
        await checkScan(t, 'CumSum', x, uploadAsView(random, x, device), { axis, exclusive: true, reverse: true });
    }
  });

  test(`-0 is less than 0 in any order, and no 1 enters a complex product, on ${device}`, async (t) => {
    const of = (name, x, config) =>
      rt
        .call(name, [x], config)[0]
        .read()
        .then((values) => [...values]);
    const zeros = rt.tensor([0, -0, -0, 0], { shape: [2, 2], device });
    t.deepEqual(await of('CumMin', zeros, { axis: 1 }), [0, -0, -0, -0]);
    t.deepEqual(await of('Max', zeros, { axis: 1 }), [0, 0]);
    t.deepEqual(await of('Prod', rt.tensor(Float32Array.of(Infinity, 1), { dtype: 'complex64', device })), [
      Infinity,
      1,
    ]);
  });

  test(`a NaN stays in a running maximum, and complex numbers multiply, on ${device}`, async (t) => {
    t.deepEqual(await rt.call('CumMax', [rt.tensor([1, NaN, 3], { device })])[0].toArray(), [1, NaN, NaN]);
    const x = rt.tensor(Float32Array.of(1, 1, 1, 1, 2, 1), { dtype: 'complex64', device });
    t.deepEqual([...(await rt.call('CumProd', [x])[0].read())], [1, 1, 0, 2, -2, 4]);
  });
}
