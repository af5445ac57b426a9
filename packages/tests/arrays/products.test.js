import test from 'ava';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { assertHolds, assertRefused, at, smallValues, tabulate, upload, uploadAsView } from './host-array.js';

function dot(a, b) {
  const [kept, axis] = [a.shape.length - 1, Math.max(0, b.shape.length - 2)];
  return tabulate(a.dtype, [...a.shape.slice(0, -1), ...b.shape.toSpliced(axis, 1)], (index) => {
    let sum = 0;
    for (let k = 0; k < a.shape[kept]; k++)
      sum += at(a, [...index.slice(0, kept), k]) * at(b, index.slice(kept).toSpliced(axis, 0, k));
    return sum;
  });
}

for (const device of DEVICES) {
  test(`Dot contracts inputs of any rank on ${device}`, async (t) => {
    const random = seeded(1);
    const pairs = ['5003 5003', '3,4 4', '4 2,4,3', '2,3,4 4,5', '2,3,4 5,4,2', '3,4 2,2,4,3', '2,0 0,3'];
    for (const pair of pairs) {
      const [a, b] = pair.split(' ').map((shape) => smallValues(random, 'float32', shape.split(',').map(Number)));
      const [y] = rt.call('Dot', [uploadAsView(random, a, device), uploadAsView(random, b, device)]);
      await assertHolds(t, y, dot(a, b), pair, 0);
    }
    const x = rt.tensor([1, 2, 3], { device });
    t.deepEqual(await rt.call('Dot', [2, x])[0].toArray(), [2, 4, 6]);
    await assertRefused(t, 'SHAPE_MISMATCH', device, 'Dot', [x, x.slice([1])]);
  });

  test(`a sum of products starts from +0, in every kernel, on ${device}`, async (t) => {
    const [a, b] = [
      [-1, -2],
      [0, 0],
    ].map((values) => rt.tensor(values, { device }));
    for (const kernel of [undefined, 'portable']) t.is(await rt.call('MatMul', [a, b], {}, { kernel })[0].toArray(), 0);
  });

  test(`Outer flattens and promotes its inputs on ${device}`, async (t) => {
    const random = seeded(2);
    const [a, b] = [smallValues(random, 'int8', [3, 7]), smallValues(random, 'float32', [2, 19])];
    const [y] = rt.call('Outer', [uploadAsView(random, a, device), upload(b, device)]);
    await assertHolds(
      t,
      y,
      tabulate('float32', [21, 38], ([i, j]) => a.values[i] * b.values[j]),
      'Outer',
    );
  });
}
