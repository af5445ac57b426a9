import test from 'ava';
import { agree } from '../support/agree.js';
import { DEVICES, rt } from '../support/runtime.js';

// More than one slab of the weights, and enough rows for blocks on a GPU.
const [m, k, n] = [65, 512, 600];
const whole = (length, span) => Array.from({ length }, (_, i) => ((i * i + 7 * (i >> 5)) % span) - (span >> 1));
const [x, w] = [whole(m * k, 255), whole(n * k, 15).map((value, i) => (i % 32 ? value : 7))];
const product = Array.from({ length: m * n }, (_, at) =>
  x
    .slice(k * Math.floor(at / n), k * Math.floor(at / n + 1))
    .reduce((sum, value, i) => sum + value * w[(at % n) * k + i], 0),
);

for (const device of DEVICES)
  test(`narrow weights are converted a piece at a time, and give the exact product, on ${device}`, (t) =>
    rt.scope(async (s) => {
      const [left, right] = [
        (dtype) => s.tensor(x, { shape: [m, k], dtype, device }),
        (dtype) => s.tensor(w, { shape: [n, k], dtype, device }),
      ];
      const calls = [
        ['MatMul', [left('float32'), right('float16')], { transposeB: true }],
        ['MatMul', [left('int8'), right('int8').T.copy()], { dtype: 'int32' }],
        ['QuantizedMatMul', [left('float32'), ...s.call('Quantize', [right('float32')])]],
      ];
      for (const call of calls) {
        const step = rt.record(() => rt.call(...call)[0]);
        agree(t, await step.result.read(), product, call[0]);
        const [name, count] = device === 'cpu' ? ['MatMul', 2] : ['Tiles', 1];
        t.is(step.nodes.at(-1).calls.filter((each) => each.function === name).length, count);
        step.dispose();
      }
    }));
