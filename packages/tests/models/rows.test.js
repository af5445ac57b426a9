import test from 'ava';
import { agree } from '../support/agree.js';
import { DEVICES, rt } from '../support/runtime.js';

const SPECIAL = [NaN, -Infinity, Infinity, 0, -0];

for (const device of DEVICES) {
  test.serial(`TopK is the start of a stable sort, for few and for many, on ${device}`, (t) =>
    rt.scope(async (s) => {
      const data = Float32Array.from({ length: 300 }, (_, i) => (i % 100 < 5 ? SPECIAL[i % 5] : ((i * 37) % 51) - 25));
      const compare = (a, b) => Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || Number(a > b) - Number(a < b);
      for (const [k, largest] of [
        [5, false],
        [299, true],
        [299, false],
      ]) {
        const order = [...data.keys()].sort((i, j) => (largest ? -1 : 1) * compare(data[i], data[j])).slice(0, k);
        const [values, indices] = s.call('TopK', [s.tensor(data, { device })], { k, largest });
        t.deepEqual([await values.toArray(), await indices.toArray()], [order.map((i) => data[i]), order.map(BigInt)]);
      }
    }),
  );

  test.serial(`LayerNorm keeps its digits around a large mean on ${device}`, (t) =>
    rt.scope(async (s) => {
      const data = Float32Array.from({ length: 70 }, (_, i) => 1e6 + Math.sin(i));
      const mean = data.reduce((a, b) => a + b) / data.length;
      const spread = Math.sqrt(data.reduce((sum, x) => sum + (x - mean) ** 2, 0) / data.length + 1e-5);
      const [y] = s.call('LayerNorm', [s.tensor(data, { device })]);
      agree(
        t,
        await y.read(),
        Array.from(data, (x) => (x - mean) / spread),
        'y',
        2e-6,
      );
    }),
  );
}
