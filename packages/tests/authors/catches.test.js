// Each mistake that checkFunction promises to catch, made on purpose.
import test from 'ava';
import { definePlugin, kernel, sizeOf } from 'opyard';
import { checkFunction } from 'opyard/testing';
import { rt } from '../support/runtime.js';
import { byHand, checkWith, culprits, declareScale, portable, scaleAll } from './scale.js';
import '../support/steady-memory.js';

const inputSize = ({ inputs }) => sizeOf(inputs[0].shape);

/** Asserts that a hand-written kernel beside a correct one makes exactly one mistake, and gives that failure. */
async function caught(t, check, loop, options) {
  const Scale = declareScale();
  const report = await checkWith([Scale], [portable(Scale), byHand(Scale, loop, options)]);
  t.false(report.ok);
  t.deepEqual(culprits(report), [`${check}: by-hand on cpu`]);
  return report.failures[0];
}

test.serial('correct kernels pass, and the check leaves no tensor behind', async (t) => {
  const Scale = declareScale();
  const before = rt.memory();
  const report = await checkWith([Scale], [portable(Scale), byHand(Scale, scaleAll)]);
  t.like(report, { ok: true, failures: [], notes: [] });
  t.true(report.runs > 50);
  t.deepEqual(rt.memory(), before);
});

test.serial('a kernel that gets its own example wrong', async (t) => {
  const Scale = declareScale();
  const report = await checkWith([Scale], [portable(Scale, '(x) => factor + x')]);
  t.deepEqual(culprits(report), ['example: portable on cpu']);
  t.regex(report.failures[0].message, /y\[0,0\] = 4, but the example says 3/);
});

test.serial('a wrong portable kernel is blamed, not the right one beside it', async (t) => {
  const Scale = declareScale();
  const report = await checkWith([Scale], [portable(Scale, '(x) => factor + x'), byHand(Scale, scaleAll)]);
  t.deepEqual([...new Set(report.failures.map((failure) => failure.kernel))], ['portable']);
});

test.serial('a kernel that disagrees only for negative values', async (t) => {
  const failure = await caught(t, 'disagreement', (x, y, factor) => scaleAll(x.map(Math.abs), y, factor));
  t.true(inputSize(failure) <= 4);
  t.regex(failure.message, /but kernel 'portable' on cpu gives -/);
});

test.serial('an infinity is a mistake, unless a long product overflows in one order and not in another', async (t) => {
  await caught(t, 'disagreement', (x, y, factor) => y.set(x.map((value) => (value < -2 ? -Infinity : factor * value))));
  t.deepEqual((await checkFunction(rt, 'Reduce', { devices: ['cpu'], effort: 'full' })).failures, []);
});

test.serial('a float64 kernel that computes in float32', async (t) => {
  const failure = await caught(t, 'disagreement', (x, y, factor) => scaleAll(x.map(Math.fround), y, factor));
  t.is(failure.inputs[0].dtype, 'float64');
  t.is(inputSize(failure), 1);
});

test.serial('a kernel that stops early, at the smallest size that shows it', async (t) => {
  const failure = await caught(t, 'unwritten', (x, y, factor) => scaleAll(x.subarray(0, 256), y, factor));
  t.true(inputSize(failure) > 256 && inputSize(failure) < 300);
});

test.serial('a kernel that promises its whole output and leaves out the tail, with no other to compare', async (t) => {
  const Scale = declareScale();
  const inPairs = (x, y, factor) => scaleAll(x.subarray(0, x.length & ~1), y, factor);
  const report = await checkWith([Scale], [byHand(Scale, inPairs, { handles: { wholeOutput: true } })]);
  t.deepEqual(culprits(report), ['unwritten: by-hand on cpu']);
  t.deepEqual(report.failures[0].inputs, [{ shape: [1, 1], dtype: 'float32' }]);
});

test.serial('a kernel that promises its whole output and adds to what was there', async (t) => {
  const Scale = declareScale();
  const adding = (x, y, factor) => x.forEach((value, i) => (y[i] += factor * value));
  const report = await checkWith([Scale], [byHand(Scale, adding, { handles: { wholeOutput: true } })]);
  t.true(report.failures.some(({ message }) => message.includes('an output starts with any content')));
});

for (const [where, offset] of Object.entries({ 'past the end of': (y) => y.length, before: () => -1 })) {
  test.serial(`a kernel that writes ${where} its output`, async (t) => {
    const failure = await caught(t, 'stray-write', (x, y, factor) => {
      scaleAll(x, y, factor);
      if (y.length) new y.constructor(y.buffer, y.byteOffset + offset(y) * y.BYTES_PER_ELEMENT, 1)[0] = 7;
    });
    t.regex(failure.message, /writes outside y, which has 1 elements, at offset -?1/);
  });
}

test.serial('a kernel that changes its input', async (t) => {
  const failure = await caught(t, 'input-changed', (x, y, factor) => (scaleAll(x, x, factor), y.set(x)));
  t.regex(failure.message, /changes its input x\[0,0\]/);
});

test.serial('a kernel that leaks a tensor, or raw memory', async (t) => {
  await caught(t, 'leak', (x, y, factor) => (rt.zeros([3]), scaleAll(x, y, factor)));
  await caught(t, 'leak', (x, y, factor, _, __, { device }) => (device.allocate(8), scaleAll(x, y, factor)));
});

test.serial('a table that a kernel makes once is no leak', async (t) => {
  const Scale = declareScale();
  let table;
  const cached = byHand(Scale, (x, y, factor) => ((table ??= rt.zeros([4])), scaleAll(x, y, factor)));
  t.deepEqual((await checkWith([Scale], [cached])).failures, []);
  table.dispose();
});

test.serial('a kernel whose result changes from run to run', async (t) => {
  const Scale = declareScale({ examples: [{ inputs: [[1, 2]] }] });
  let runs = 0;
  const report = await checkWith([Scale], [byHand(Scale, (_, y) => y.fill(++runs))]);
  t.deepEqual(culprits(report), ['unrepeatable: by-hand on cpu']);
});

test.serial('a kernel that throws on an empty input', async (t) => {
  const failure = await caught(t, 'error', (x, y, factor) => (x.reduce((a, b) => a + b), scaleAll(x, y, factor)));
  t.is(inputSize(failure), 0);
});

test.serial('a kernel that claims views and is wrong for transposed ones', async (t) => {
  const Scale = declareScale();
  const flat = kernel(Scale, 'cpu', {
    handles: { strided: true },
    calc(inputs, outputs, { config }) {
      const [x, y] = [inputs, outputs].map((args) => args.at(0).matrix('cpu'));
      const transposed = inputs.at(0).strides[0] === 1 && x.rows > 1 && x.columns > 1;
      y.setSubMatrix(x, 0, 0).mul(transposed ? 0 : config.factor);
    },
    accepts: ([x]) => x.shape.length === 2,
  });
  const report = await checkWith([Scale], [flat]);
  t.deepEqual(culprits(report), ['view: cpu on cpu']);
  t.deepEqual(report.failures[0].inputs[0].shape, [2, 2]);
});

test.serial("a kernel that claims 'add' and overwrites", async (t) => {
  await caught(t, 'add', scaleAll, { handles: { add: true } });
});

test.serial('a kernel that claims any overlap and is only right in place', async (t) => {
  const failure = await caught(t, 'overlap', scaleAll, { handles: { overlap: true } });
  t.is(inputSize(failure), 2);
});

test.serial("an override of a built-in's kernel, even under the same name", async (t) => {
  const wrong = kernel('Subtract', 'any', {
    accepts: ([a]) => a.size > 8,
    calc: (xs, ys, { calc }) => calc('Map', xs, ys, { code: '(a, b) => b - a' }),
  });
  const plugin = definePlugin({ name: 'override', kernels: [wrong] });
  rt.use(plugin);
  const kernels = rt.describe('Subtract').kernels;
  const report = await checkFunction(rt, 'Subtract', { devices: ['cpu'], effort: 'quick' });
  t.deepEqual(rt.describe('Subtract').kernels, kernels);
  rt.unuse(plugin);
  t.deepEqual(culprits(report), ['disagreement: portable on cpu']);
});

test.serial('a kernel that is right only for the config of the example', async (t) => {
  const failure = await caught(t, 'disagreement', (x, y) => scaleAll(x, y, 3));
  t.not(failure.config.factor, 3);
});

test.serial('a lone kernel that stops early, though zeros are not a mistake as such', async (t) => {
  const Scale = declareScale();
  const early = await checkWith([Scale], [byHand(Scale, (x, y, factor) => scaleAll(x.subarray(0, 64), y, factor))]);
  t.deepEqual(culprits(early), ['unwritten: by-hand on cpu']);
  const rectifier = byHand(Scale, (x, y, factor) => x.forEach((value, i) => value > 0 && (y[i] = factor * value)));
  t.deepEqual((await checkWith([Scale], [rectifier])).failures, []);
});
