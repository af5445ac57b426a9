import test from 'ava';
import { defineFunction, kernel, z } from 'opyard';
import { rt } from '../support/runtime.js';
import { checkWith, culprits, declareScale, portable } from './scale.js';

/** Checks a Function of one input, given the code of it and of its gradient. */
function checkPair(code, gradientCode, { inputs = ['dy', 'x'], outputs = ['dx'], dtypes } = {}) {
  const examples = [{ inputs: [[[-1, 2]]] }];
  const Grad = declareScale({ inputs, outputs, examples: undefined });
  const Forward = declareScale({ gradient: Grad.name, examples, ...(dtypes && { dtypes }) });
  return checkWith([Forward, Grad], [portable(Forward, code), portable(Grad, gradientCode)]);
}

test.serial('a right gradient passes, from the input or from the output', async (t) => {
  t.deepEqual((await checkPair('(x) => factor * x * x', '(dy, x) => 2 * factor * x * dy')).failures, []);
  const fromOutput = await checkPair('(x) => 1 / (x * x + 1)', '(dy, x, y) => -2 * x * y * y * dy', {
    inputs: ['dy', 'x', 'y'],
  });
  t.deepEqual(fromOutput.failures, []);
});

test.serial('a gradient that is checked by its own name is held to its forward Function', async (t) => {
  const infer = (inputs) => rt.infer('Multiply', inputs);
  const check = (code, examples) => {
    const Grad = declareScale({ inputs: ['dy', 'x'], outputs: ['dx'], examples, infer });
    const Forward = declareScale({ gradient: Grad.name, examples: [{ inputs: [[[-1, 2]]] }] });
    return checkWith([Grad, Forward], [portable(Forward, '(x) => x * x'), portable(Grad, code)]);
  };
  for (const examples of [undefined, [{ inputs: [[3], [4]] }]]) {
    t.deepEqual((await check('(dy, x) => 2 * x * dy', examples)).failures, []);
    t.deepEqual(culprits(await check('(dy, x) => 100 * x * dy', examples)), ['gradient: portable on cpu']);
  }
});

test.serial('a kink is no mistake', async (t) => {
  t.deepEqual((await checkPair('(x) => max(x, 0)', '(dy, x) => x > 0 ? dy : 0')).failures, []);
});

for (const [mistake, code] of Object.entries({
  'is 1% off': '(dy, x) => 2.02 * factor * x * dy',
  'forgets dy': '(dy, x) => 2 * factor * x',
  'has the wrong sign below 0': '(dy, x) => 2 * factor * abs(x) * dy',
})) {
  test.serial(`a gradient that ${mistake}`, async (t) => {
    const report = await checkPair('(x) => factor * x * x', code);
    t.deepEqual(culprits(report), ['gradient: portable on cpu']);
    t.regex(report.failures[0].message, /gives dx\[.*but finite differences give/);
  });
}

test.serial('without float64, differences are taken in float32', async (t) => {
  const check = (code) => checkPair('(x) => factor * x * x', code, { dtypes: ['float32'] });
  t.true((await check('(dy, x) => 2 * factor * x * dy')).ok);
  t.false((await check('(dy, x) => 2.2 * factor * x * dy')).ok);
});

test.serial('a gradient gets the shape of the input through its config', async (t) => {
  const Grad = defineFunction({
    name: 'TotalGrad',
    inputs: ['dy'],
    outputs: ['dx'],
    config: z.object({ inputShape: z.shape() }),
    infer: ([{ dtype }], { inputShape }) => [{ shape: inputShape, dtype }],
  });
  const Total = declareScale({ gradient: 'TotalGrad', infer: ([{ dtype }]) => [{ shape: [], dtype }], examples: [] });
  const report = await checkWith(
    [Total, Grad],
    [
      kernel(Total, 'any', { calc: (xs, ys, { calc }) => calc('Sum', xs, ys) }),
      kernel(Grad, 'any', {
        calc: (xs, ys, { calc }) => calc('Copy', [xs.at(0).tensor.broadcastTo(ys.at(0).shape)], ys),
      }),
    ],
    { devices: ['cpu'], reference: ([x]) => [[x.data.reduce((sum, value) => sum + value, 0)]] },
  );
  t.like(report, { ok: true, notes: [] });
});

test.serial('a gradient whose arguments match nothing, or that is missing', async (t) => {
  const misnamed = await checkPair('(x) => x', '(dy, x) => dy', { inputs: ['dy', 'input'] });
  t.regex(misnamed.failures[0].message, /The input 'input' of \w+ must be one of: dy, x, y/);
  const Lonely = declareScale({ gradient: 'Nowhere' });
  t.regex((await checkWith([Lonely], [portable(Lonely)])).failures[0].message, /'Nowhere' is not a Function/);
});

test.serial('a gradient with no example is checked on those of its forward Function', async (t) => {
  const Grad = declareScale({ inputs: ['dy'], outputs: ['dx'], examples: undefined });
  const Forward = declareScale({ gradient: Grad.name });
  const wrong = kernel(Grad, 'cpu', { accepts: (_, { factor }) => factor === 3, calc() {} });
  const report = await checkWith([Grad, Forward], [portable(Forward), portable(Grad), wrong]);
  t.deepEqual(culprits(report), ['unwritten: cpu on cpu']);
});
