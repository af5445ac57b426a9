// The three forms of `chunking` in a plug-in, and what checkFunction says of wrong ones.
import test from 'ava';
import { defineFunction, definePlugin, kernel, z } from 'opyard';
import { chunked } from 'opyard/chunked';
import { checkFunction } from 'opyard/testing';
import { rt } from '../support/runtime.js';
import { fresh, memoryFor, stored } from './arrays.js';

const ROWS = [
  [3, 1, 4, 1, 5],
  [9, 2, 6, 5, 3],
];

const FORMS = {
  /** The element some places to the right, minus this one. */
  Step: {
    outputs: ['y'],
    config: z.object({ reach: z.int().min(1).max(3).default(2) }),
    infer: ([x]) => [x],
    calc: ([x], ys, { config, calc }) =>
      calc('Generate', [x], ys, {
        shape: x.shape,
        constants: config,
        code: '(x, at) => x.atClamped(at.with(at.length - 1, at[at.length - 1] + reach)) - x.at(at)',
      }),
  },
  /** The sum and the greatest of each column. */
  Columns: {
    outputs: ['sum', 'top'],
    infer: ([{ shape, dtype }]) => [0, 1].map(() => ({ shape: shape.slice(1), dtype })),
    calc([x], [sum, top], { calc }) {
      calc('Sum', [x], [sum], { axis: 0, dtype: x.dtype });
      calc('Max', [x], [top], { axis: 0 });
    },
  },
  /** How many elements are below 4, and how many are not. */
  Halves: {
    outputs: ['counts'],
    infer: () => [{ shape: [2], dtype: 'int32' }],
    calc: ([x], ys, { calc }) =>
      calc('Accumulate', [x], ys, { shape: [2], dtype: 'int32', code: '(x) => ({ at: int32(x >= 4), value: 1 })' }),
  },
  /** x less its least element. */
  Lifted: {
    outputs: ['y'],
    infer: ([x]) => [x],
    calc: ([x], ys, { call, calc }) => calc('Subtract', [x, ...call('Min', [x])], ys),
  },
  /** x, by way of four copies. */
  Wasteful: {
    outputs: ['y'],
    infer: ([x]) => [x],
    calc: ([x], ys, { calc }) => calc('Copy', [x.copy().copy().copy().copy()], ys),
  },
};

let made = 0;
function pluggedIn(form, chunking) {
  const { calc, ...declared } = FORMS[form];
  const [name, examples] = [`${form}${made++}`, [{ inputs: [ROWS] }]];
  const fn = defineFunction({ ...declared, name, inputs: ['x'], dtypes: ['float32'], examples, chunking });
  const tensorsOf = (args) => args.all.map(({ tensor }) => tensor);
  const portable = kernel(fn, 'any', { calc: (xs, ys, context) => calc(tensorsOf(xs), tensorsOf(ys), context) });
  rt.use(definePlugin({ name, functions: [fn], kernels: [portable] }));
  return name;
}

const checked = (name) => checkFunction(rt, name, { devices: ['cpu'], effort: 'quick' });
const [ADD, MAX] = ['(a, b) => a + b', '(a, b) => max(a, b)'];
const x = rt.tensor(
  Float32Array.from({ length: 30 * 40 }, (_, i) => ((i * i * 37) % 11) + 1),
  { shape: [30, 40] },
);
const input = await chunked(rt).open(await stored(x, [8, 16]));

for (const [form, chunking] of [
  ['Step', { halo: ({ reach }) => reach }],
  ['Columns', { combine: [ADD, MAX], axis: () => 0 }],
  ['Halves', { combine: ADD }],
  ['Lifted', { calls: ([x], _, call) => call('Subtract', [x, ...call('Min', [x])]) }],
]) {
  test.serial(`${form} splits by its '${Object.keys(chunking)[0]}', which checkFunction passes`, async (t) => {
    const name = pluggedIn(form, chunking);
    const arrays = chunked(rt).call(name, [input]);
    const options = { out: [fresh()] };
    const big = chunked(rt, { memory: memoryFor(arrays, 4, options) });
    t.true(big.plan(arrays, options).some(({ tasks }) => tasks >= 4));
    const [found, expected] = [await big.compute(arrays, options), rt.call(name, [x])];
    for (const [i, y] of found.entries()) t.deepEqual(await y.toArray(), await expected[i].toArray());
    t.deepEqual((await checked(name)).failures, []);
  });
}

test.serial('checkFunction finds a wrong chunking', async (t) => {
  for (const [form, chunking, message] of [
    ['Step', { halo: ({ reach }) => reach - 1 }, /with a halo of 1, gives y\[.*where the whole call gives/],
    ['Step', { halo: () => [2] }, /its halo is 2, and not one number from 0 up, or 2 of them/],
    ['Step', { halo: () => 3, whole: ['weights'] }, /'whole' names 'weights'/],
    ['Columns', { combine: ADD, axis: () => 0 }, /combined from the last, give top\[/],
    ['Halves', { halo: () => 0 }, /outputs have the inputs' shape/],
    ['Lifted', { calls: ([x], _, call) => call('Subtract', [x, ...call('Max', [x])]) }, /its 'calls' give y\[/],
    ['Wasteful', { halo: () => 0 }, /need 'temporaries: \d', not 2/],
  ]) {
    const { failures } = await checked(pluggedIn(form, chunking));
    t.like(failures, [{ check: 'chunking' }]);
    t.regex(failures[0].message, message);
  }
});

test.serial('a job refuses a chunking that cannot be right', (t) => {
  const big = chunked(rt);
  for (const [form, chunking, message] of [
    ['Step', { halo: () => -1 }, /Step\d+: Its 'chunking' must give a halo from 0 up/],
    ['Step', { combine: ADD }, /does not follow from the axes it keeps/],
    ['Halves', { halo: () => 0 }, /outputs have the inputs' shape/],
    ['Lifted', { calls: ([x], _, call) => call('Min', [x]) }, /gives float32\[\], but 'infer' gives float32\[30,40\]/],
    ['Lifted', { radius: 2 }, /must have 'halo', 'combine' or 'calls'/],
  ]) {
    t.throws(() => big.plan(big.call(pluggedIn(form, chunking), [input])), { message });
  }
});
