import test from 'ava';
import { agree } from '../support/agree.js';
import { rt } from '../support/runtime.js';

// More than one slab of the weights, and more rows than a thin product has.
const [m, k, n] = [64, 512, 600];
const whole = (length, span) => Array.from({ length }, (_, i) => ((i * i + 7 * (i >> 5)) % span) - (span >> 1));
const [x, w] = [whole(m * k, 255), whole(n * k, 15).map((value, i) => (i % 32 ? value : 7))];
const product = Array.from({ length: m * n }, (_, at) =>
  x
    .slice(k * Math.floor(at / n), k * Math.floor(at / n + 1))
    .reduce((sum, value, i) => sum + value * w[(at % n) * k + i], 0),
);

test('narrow weights are converted a slab at a time, and give the exact product, on cpu', (t) =>
  rt.scope(async (s) => {
    const [left, right] = [
      (dtype) => s.tensor(x, { shape: [m, k], dtype }),
      (dtype) => s.tensor(w, { shape: [n, k], dtype }),
    ];
    const calls = [
      ['MatMul', [left('float32'), right('float16')], { transposeB: true }],
      ['MatMul', [left('int8'), right('int8').T.copy()], { dtype: 'int32' }],
      ['QuantizedMatMul', [left('float32'), ...s.call('Quantize', [right('float32')])]],
    ];
    for (const call of calls) {
      const step = rt.record(() => rt.call(...call)[0]);
      agree(t, await step.result.read(), product, call[0]);
      t.is(step.nodes.at(-1).calls.filter((each) => each.function === 'MatMul').length, 2);
      step.dispose();
    }
  }));
