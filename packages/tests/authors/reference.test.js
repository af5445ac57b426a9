import test from 'ava';
import { OpyardError, kernel } from 'opyard';
import { checkFunction } from 'opyard/testing';
import { DEVICES, rt } from '../support/runtime.js';
import { byHand, checkWith, culprits, declareScale, portable, scaleAll } from './scale.js';

const scaled = ([x], { factor }) => [x.data.map((value) => factor * value)];
const quick = (reference, devices = ['cpu']) => ({ effort: 'quick', devices, reference });
/** It gets its example right, whose values are positive. */
const WRONG = '(x) => factor * abs(x)';

test.serial('a lone wrong kernel passes with a note, and a reference catches it on each device', async (t) => {
  const Scale = declareScale();
  const alone = await checkWith([Scale], [portable(Scale, WRONG)], quick(undefined, DEVICES));
  t.true(alone.ok);
  t.is(alone.notes.length, 1);
  t.regex(alone.notes[0], /^Nothing was compared with the kernel 'portable'.*'reference'/);
  const held = await checkWith([Scale], [portable(Scale, WRONG)], quick(scaled, DEVICES));
  t.deepEqual(culprits(held), ['disagreement: portable on cpu', 'disagreement: portable on gpu']);
  t.regex(held.failures[0].message, /float32\[1,\d\].* = \d.*, but the reference gives -\d/);
});

test.serial('with a reference or a second kernel there is no note, and only the wrong one is blamed', async (t) => {
  const Scale = declareScale();
  const notesOf = async (...args) => (await checkWith([Scale], ...args)).notes;
  t.deepEqual(await notesOf([portable(Scale)], quick(scaled)), []);
  t.deepEqual(await notesOf([portable(Scale), byHand(Scale, scaleAll)], quick()), []);
  const report = await checkWith([Scale], [portable(Scale, WRONG), byHand(Scale, scaleAll)], quick(scaled));
  t.deepEqual(culprits(report), ['disagreement: portable on cpu']);
});

test.serial('a reference gets plain copies and the defaults, and may be async or refuse values', async (t) => {
  const Scale = declareScale({ examples: [{ inputs: [[[1, 2]]] }] });
  const seen = [];
  async function reference(inputs, config) {
    seen.push(structuredClone([inputs, config]));
    if (inputs[0].data.some((value) => value < 0)) throw new OpyardError('OUT_OF_RANGE', 'It takes no negative value.');
    const result = scaled(inputs, config);
    inputs[0].data.fill(NaN);
    return result;
  }
  t.deepEqual((await checkWith([Scale], [portable(Scale, WRONG)], quick(reference))).failures, []);
  t.deepEqual(seen[0], [[{ data: [1, 2], shape: [1, 2], dtype: 'float32' }], { factor: 2 }]);
});

test.serial('a reference that fails is reported once, and no kernel is blamed', async (t) => {
  const Scale = declareScale();
  const mistakes = [
    [([x]) => x.data, /one flat array for each output, as in \[y\]/],
    [([x]) => [[...x.data, 0]], /gives 3 values, not 2, for y/],
    [([x]) => [x.data.map(String)], /Value 0 .* is no number/],
    [([, missing]) => [missing.data], /undefined/],
  ];
  for (const [reference, message] of mistakes) {
    const { failures } = await checkWith([Scale], [portable(Scale)], quick(reference));
    t.deepEqual(
      failures.map(({ check }) => check),
      ['declaration'],
    );
    t.regex(failures[0].message, message);
  }
  await t.throwsAsync(checkFunction(rt, 'Add', { reference: 'Sum' }), { code: 'BAD_ARGUMENT' });
});

test.serial('a reference serves integers that wrap, complex numbers and sparse matrices', async (t) => {
  const negated = ([{ data, dtype }]) => [data.map((value) => (dtype === 'bool' ? !value : -value))];
  const negative = await checkFunction(rt, 'Negative', { devices: ['cpu'], effort: 'full', reference: negated });
  t.deepEqual([negative.failures, negative.notes.filter((note) => /compared/.test(note))], [[], []]);
  const Dense = declareScale({
    config: undefined,
    infer([{ shape, dtype }]) {
      if (String(shape) !== '2,3') throw new Error('It takes one shape.');
      return [{ shape, dtype }];
    },
    dtypes: ['float32'],
    examples: [
      { inputs: [{ format: 'csc', shape: [2, 3], indptr: [0, 1, 1, 3], indices: [1, 0, 0], values: [5, 2, 1] }] },
    ],
  });
  const calc = ([a], outputs, context) =>
    context.calc('MatMul', [a, context.tensor([1, 0, 0, 0, 1, 0, 0, 0, 1], { shape: [3, 3] })], outputs);
  const product = kernel(Dense, 'any', { handles: { sparse: true }, calc });
  const dense = await checkWith(
    [Dense],
    [product],
    quick(([a]) => [a.data]),
  );
  t.deepEqual([dense.failures, dense.notes], [[], []]);
});
