// New names never break old programs.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { createRuntime, defineFunction, definePlugin, kernel } from 'opyard';
import * as builtIns from 'opyard/ops';

const declare = (name, more) => defineFunction({ name, inputs: ['x'], outputs: ['y'], infer: ([x]) => [x], ...more });
const by = (target, code, more) =>
  kernel(target, 'any', { calc: (inputs, outputs, { calc }) => calc('Map', inputs, outputs, { code }), ...more });

const [Newer, Older, Caller] = [declare('Twice', { shadowable: true }), declare('Twice'), declare('Caller')];
const library = definePlugin({
  name: 'library',
  functions: [Newer, Caller],
  kernels: [by(Newer, '(x) => 2 * x'), kernel(Caller, 'any', { calc: (xs, ys, { calc }) => calc(Newer, xs, ys) })],
});
const older = definePlugin({ name: 'older', functions: [Older], kernels: [by('Twice', '(x) => x + 100')] });

async function runtimeWith(t, plugins) {
  const rt = await createRuntime({ devices: ['cpu'], plugins });
  t.teardown(() => rt.dispose());
  return [rt, (target) => rt.call(target, [rt.tensor(3)])[0].toArray()];
}

test.serial(
  "a plug-in's Function shadows a shadowable one, which its handle still reaches, until it is unused",
  async (t) => {
    const [rt, call] = await runtimeWith(t, [library]);
    t.is(await call('Twice'), 6);
    rt.use(older);
    t.deepEqual([await call('Twice'), await call(Older), await call(Newer), await call('Caller')], [103, 103, 6, 6]);
    t.is(rt.functions().filter((name) => name === 'Twice').length, 1);
    t.is(rt.describe('Twice').kernels.length, 1);
    t.throws(() => rt.use(definePlugin({ name: 'third', functions: [declare('Twice')] })), { code: 'DUPLICATE' });
    rt.unuse(older);
    t.is(await call('Twice'), 6);
  },
);

test.serial(
  'the order of loading does not matter, and a kernel stays with the Function that it was added to',
  async (t) => {
    const [, call] = await runtimeWith(t, [older, library]);
    t.deepEqual([await call('Twice'), await call(Newer)], [103, 6]);
    const faster = definePlugin({ name: 'faster', kernels: [by('Twice', '(x) => 7 * x', { priority: 1 })] });
    const [, again] = await runtimeWith(t, [library, faster, older]);
    t.deepEqual([await again('Twice'), await again(Newer)], [103, 21]);
  },
);

test('a built-in is shadowable exactly if the first release lacked it', (t) => {
  const first = readFileSync(new URL('../surface/first-functions.txt', import.meta.url), 'utf8').split(/\s+/);
  const wrong = Object.values(builtIns).filter(({ name, shadowable = false }) => shadowable === first.includes(name));
  t.deepEqual(
    wrong.map(({ name }) => name),
    [],
  );
});

test.serial("kernel code's own names win over the library's", async (t) => {
  const [rt] = await runtimeWith(t, []);
  const functions = 'const dot = (a, b) => a * b + 1, rsqrt = (a) => -a; function zeros() { return 7; }';
  const code = { kernel: 'const build = 2; return dot(rsqrt(input1), build) + zeros() + full + exp2;', functions };
  t.is(await rt.call('Map', [rt.tensor(3)], { code, constants: { full: 100, exp2: 1000 } })[0].toArray(), 1102);

  for (const name of 'rsqrt exp2 erfc lgamma popcount mulHigh uniform normal philox'.split(' ')) {
    const run = (config) => rt.call('Map', [rt.tensor(3)], config)[0].toArray();
    const helper = `function ${name}(x) { return 5 * x; }`;
    t.is(await run({ code: { kernel: `return ${name}(input1);`, functions: helper } }), 15, name);
    t.is(await run({ code: `(x) => { const y = ${name}(x); ${helper} return y; }` }), 15, name);
    t.is(await run({ code: `(${name}) => ${name} + 1` }), 4, name);
    t.is(await run({ code: `(x) => x * ${name}`, constants: { [name]: 7 } }), 21, name);
  }
});
