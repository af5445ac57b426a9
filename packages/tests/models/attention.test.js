import test from 'ava';
import { sizeOf } from 'opyard';
import { agree } from '../support/agree.js';
import { attend as expected } from '../support/plain-loops.js';
import { DEVICES, rt } from '../support/runtime.js';

const noise = (shape, seed) => ({
  shape,
  data: Float32Array.from({ length: sizeOf(shape) }, (_, i) => 2 * Math.sin(seed + i * i)),
});

for (const device of DEVICES) {
  const on = (s, { data, shape }) => s.tensor(data, { shape, device });

  for (const [what, n] of [
    ['one query', 1],
    ['blocks of queries', 20],
  ]) {
    test.serial(`with ${what}, a replay follows the length, and what lies past it is unseen, on ${device}`, (t) =>
      rt.scope(async (s) => {
        const m = 600;
        const [q, k, v] = [noise([2, n, 8], 1), noise([1, m, 8], 2), noise([1, m, 4], 3)];
        const [inputs, count] = [[q, k, v].map((x) => on(s, x)), s.tensor(m, { dtype: 'int32', device })];
        const step = rt.record(() => rt.call('Attention', [...inputs, null, count], { causal: true })[0]);
        t.teardown(() => step.dispose());
        t.regex(String(step.nodes.at(-1).calls.map((call) => call.function)), /Tiles.*Vectorize/, 'the keys are split');
        for (const length of [600, 333, 64, 7, 0]) {
          for (const [i, { data, shape }] of [k, v].entries())
            inputs[i + 1].write(data.slice().fill(NaN, length * shape[2]));
          count.write(length);
          step.replay();
          agree(t, await step.result.read(), expected(q, k, v, { causal: true, length }), `length ${length}`, 1e-5);
        }
        count.write(m + 1);
        await t.throwsAsync(async () => (step.replay(), await step.result.read()), {
          code: 'OUT_OF_RANGE',
          message: /'length'/,
        });
      }),
    );
  }

  test.serial(`batches broadcast, heads share keys, and a query with every key masked gives zeros on ${device}`, (t) =>
    rt.scope(async (s) => {
      const [n, m] = [70, 90];
      const [q, k, v] = [noise([2, 3, 4, n, 5], 1), noise([3, 2, m, 5], 2), noise([3, 2, m, 7], 3)];
      const counts = (head, i, j) => i !== 66 && (i + 2 * j + Math.floor(head / 12)) % 3 > 0;
      const data = Uint8Array.from({ length: 2 * n * m }, (_, at) =>
        counts(12 * Math.floor(at / n / m), Math.floor(at / m) % n, at % m),
      );
      const mask = s.tensor(data, { shape: [2, 1, 1, n, m], dtype: 'bool', device });
      const [y] = s.call('Attention', [...[q, k, v].map((x) => on(s, x)), mask]);
      t.deepEqual(y.shape, [2, 3, 4, n, 7]);
      agree(t, await y.read(), expected(q, k, v, { added: (...at) => (counts(...at) ? 0 : -Infinity) }), 'y', 1e-5);
    }),
  );
}

test('shapes and dtypes that do not fit are refused', (t) => {
  const spec = (shape, dtype = 'float32') => ({ shape, dtype });
  const [q, k] = [spec([4, 3, 8]), spec([2, 5, 8])];
  const cases = [
    [[spec([3, 8]), k, k], 'SHAPE_MISMATCH'],
    [[q, spec([2, 5, 7]), k], 'SHAPE_MISMATCH'],
    [[q, k, spec([2, 6, 8])], 'SHAPE_MISMATCH'],
    [[spec([3, 3, 8]), k, k], 'SHAPE_MISMATCH'],
    [[q, k, k, spec([2, 3, 5], 'bool')], 'SHAPE_MISMATCH'],
    [[q, k, k, spec([3, 5], 'int32')], 'DTYPE_MISMATCH'],
    [[q, k, k, null, spec([1], 'int32')], 'SHAPE_MISMATCH'],
    [[q, k, k, null, spec([])], 'DTYPE_MISMATCH'],
  ];
  for (const [inputs, code] of cases) t.throws(() => rt.infer('Attention', inputs), { code });
});
