// Sums of one constant, where every rounding errs the same way, and sums of more terms than 32 bits count.
import test from 'ava';
import { sizeOf } from 'opyard';
import { agree } from '../support/agree.js';
import { DEVICES, rt } from '../support/runtime.js';

const TENTH = Math.fround(0.1);
const worst = (values, expected) => values.reduce((most, y, i) => Math.max(most, Math.abs(y / expected(i) - 1)), 0);

test('a broadcast of over 2^32 elements is summed whole on cpu', async (t) => {
  const ones = rt.tensor(1, { dtype: 'int32' }).broadcastTo([66_000, 66_001]);
  t.is(await rt.call('Sum', [ones], { dtype: 'uint32' })[0].toArray(), (66_000 * 66_001) % 2 ** 32);
});

// One long row, enough long rows for every thread, and the same down narrow and wide columns.
for (const [shape, axis] of [
  [[2 ** 22], 0],
  [[16, 100_000], 1],
  [[2 ** 19, 3], 0],
  [[16, 40_000, 4], 1],
  [[16, 4000, 24], 1],
]) {
  test(`CumSum of [${shape}] does not drift on cpu`, async (t) => {
    const x = rt.tensor(new Float32Array(sizeOf(shape)).fill(TENTH), { shape });
    const inner = sizeOf(shape.slice(axis + 1));
    const sums = await rt.call('CumSum', [x], { axis })[0].read();
    t.true(worst(sums, (i) => TENTH * ((Math.floor(i / inner) % shape[axis]) + 1)) < 1e-5);
  });
}

test('a scan in blocks keeps its order, in every layout, on cpu', async (t) => {
  for (const [length, width, order] of [
    [257, 1, 'C'],
    [40_001, 1, 'C'],
    [1301, 3, 'C'],
    [700, 70, 'C'],
    [700, 1030, 'C'],
    [700, 70, 'F'],
  ]) {
    const valueAt = (k, column) => ((k * 7 + column * 3) % 11) - 5;
    const place = (i) => (order === 'C' ? [Math.floor(i / width), i % width] : [i % length, Math.floor(i / length)]);
    const data = Float32Array.from({ length: length * width }, (_, i) => valueAt(...place(i)));
    const x = rt.tensor(data, { shape: [length, width], order });
    for (const exclusive of [false, true]) {
      // The alternating sum: associative, exact for these values, and changed by any swap.
      const [found] = rt.call('Scan', [x], {
        axis: 0,
        exclusive,
        identity: { sign: 1, sum: 0 },
        load: '(x) => ({ sign: float32(-1), sum: x })',
        code: '(a, b) => ({ sign: a.sign * b.sign, sum: a.sum * b.sign + b.sum })',
        store: '(r) => r.sum',
      });
      const expected = new Float32Array(data.length);
      for (let column = 0; column < width; column++) {
        for (let k = 0, sum = 0; k < length; k++) {
          const next = valueAt(k, column) - sum;
          expected[k * width + column] = exclusive ? sum : next;
          sum = next;
        }
      }
      agree(t, await found.read(), expected, `[${length}, ${width}] ${order} ${exclusive}`);
    }
  }
});

for (const device of DEVICES) {
  test(`many updates of one position do not drift on ${device}`, async (t) => {
    const count = device === 'cpu' ? 2 ** 20 : 2 ** 15;
    const indices = rt.tensor(new Int32Array(count).fill(1), { device });
    const [y] = rt.call('Scatter', [rt.zeros([3], { device }), indices, 0.1], { combine: 'add' });
    const [before, sum, after] = await y.toArray();
    t.deepEqual([before, after], [0, 0]);
    t.true(Math.abs(sum / (count * TENTH) - 1) < 5e-6, `${sum}`);
  });
}

test('crowded and lone positions each get all of their own updates on cpu', async (t) => {
  for (const [dtype, outer, length, inner] of [
    ['float32', 1, 50, 20],
    ['float64', 3, 7, 1],
    ['float32', 1, 100_000, 1],
  ]) {
    const count = 40_000;
    const indices = Int32Array.from({ length: count }, (_, k) => length ** (((k * Math.SQRT2) % 1) ** 3) - 1);
    const updates = Float64Array.from({ length: outer * count * inner }, (_, i) => (i % 13) - 5);
    const expected = new Float64Array(outer * length * inner).fill(2);
    const x = rt.tensor(expected, { shape: [outer, length, inner], dtype });
    updates.forEach((update, i) => {
      const row = Math.floor(i / inner);
      expected[(Math.floor(row / count) * length + indices[row % count]) * inner + (i % inner)] += update;
    });
    const args = [x, rt.tensor(indices), rt.tensor(updates, { shape: [outer, count, inner], dtype })];
    agree(t, await rt.call('Scatter', args, { axis: 1, combine: 'add' })[0].read(), expected, `${dtype} ${length}`);
  }
  const zeros = rt.call('Scatter', [rt.tensor([-0]), rt.zeros([300], { dtype: 'int32' }), rt.tensor(-0)], {
    combine: 'add',
  });
  t.deepEqual(await zeros[0].toArray(), [-0]);
});
