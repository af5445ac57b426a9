import test from 'ava';
import { checkFunction } from 'opyard/testing';
import { z } from 'opyard';
import { rt } from '../support/runtime.js';
import { byHand, checkWith, declareScale, portable, scaleAll } from './scale.js';

async function messageFor(overrides, kernelsOf = (fn) => [portable(fn)]) {
  const Scale = declareScale(overrides);
  const { failures } = await checkWith([Scale], kernelsOf(Scale));
  return failures.map(({ check, message }) => `${check}: ${message}`).join('\n');
}

test.serial('mistakes in a declaration are failures that say what to do', async (t) => {
  t.regex(await messageFor({}, () => []), /^declaration: .*no kernel for cpu/);
  t.regex(await messageFor({ examples: [{ inputs: [[1]], config: { factr: 2 } }] }), /Example 0 .*'factor'\?/);
  t.regex(await messageFor({ examples: [{ inputs: [[1]], outputs: [[2, 2]] }] }), /float32\[2\], but infer gives/);
  t.regex(await messageFor({ examples: [], config: z.object({ factor: z.number() }) }), /needs 'examples'/);
});

test.serial('a kernel that declines every case is noted, and an extra example reaches it', async (t) => {
  const Scale = declareScale();
  const choosy = byHand(Scale, () => {}, { accepts: (_, { factor }) => factor === 7 });
  const report = await checkWith([Scale], [portable(Scale), choosy]);
  t.true(report.ok);
  t.regex(report.notes[0], /'by-hand' on cpu declined every case/);
  const examples = [{ inputs: [[1]], config: { factor: 7 } }];
  t.false((await checkWith([Scale], [portable(Scale), choosy], { devices: ['cpu'], examples })).ok);
});

test.serial('a case is sought for a kernel that takes only some shapes', async (t) => {
  const Scale = declareScale();
  const tiled = byHand(Scale, () => {}, { accepts: ([x]) => x.size > 0 && x.size % 64 === 0 });
  const report = await checkWith([Scale], [portable(Scale), tiled], { devices: ['cpu'], effort: 'quick' });
  t.is(report.failures[0].kernel, 'by-hand');
});

test.serial('a tolerance admits a kernel that approximates', async (t) => {
  const Scale = declareScale();
  const kernels = [portable(Scale), byHand(Scale, (x, y, factor) => scaleAll(x, y, factor * 1.001))];
  t.false((await checkWith([Scale], kernels)).ok);
  t.true((await checkWith([Scale], kernels, { devices: ['cpu'], tolerance: 1e-2 })).ok);
});

test.serial('one seed gives one report', async (t) => {
  const Scale = declareScale();
  const kernels = [portable(Scale), byHand(Scale, (x, y, factor) => scaleAll(x.map(Math.abs), y, factor))];
  const reportFor = (seed) => checkWith([Scale], kernels, { devices: ['cpu'], seed });
  t.deepEqual(await reportFor(1), await reportFor(1));
  t.notDeepEqual(await reportFor(1), await reportFor(2));
});

test.serial('bad arguments are refused', async (t) => {
  await t.throwsAsync(checkFunction(rt, 'Summ'), { code: 'UNKNOWN_FUNCTION' });
  await t.throwsAsync(checkFunction(rt, 'Sum', { devices: ['tpu'] }), { code: 'NO_DEVICE' });
  await t.throwsAsync(checkFunction(rt, 'Sum', { effort: 'huge' }), { message: /quick, normal or full/ });
  await t.throwsAsync(checkFunction(rt, 'Sum', { efort: 'full' }), { message: /Did you mean 'effort'/ });
  await t.throwsAsync(checkFunction(Promise.resolve(rt), 'Sum'), { message: /await createRuntime/ });
});
