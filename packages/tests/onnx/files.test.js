// What a model's file may hold, and what is refused.
import { mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { OpyardError, createRuntime } from 'opyard';
import { load, save } from 'opyard/io';
import { loadOnnx } from 'opyard/onnx';
import { operatorTable } from '../../../scripts/onnx-table.js';
import { ELEMENTS, float32, graph, model, node } from '../../../scripts/onnx-writer.js';
import { ROOT, opyard } from '../support/cli.js';
import { rt } from '../support/runtime.js';
import { scratchFolder } from '../support/scratch.js';
import { runnerOf } from './running.js';
import '../support/steady-memory.js';

const UNARY = { inputs: { x: 'float32[n]' }, outputs: { y: 'float32' } };
const MODELS = join(ROOT, 'packages/tests/onnx/models');
const adding = (w) => model({ ...UNARY, weights: { w }, nodes: [node('Add', 'x w', 'y')] });
const own = (name, nodes, more) => ({ name, domain: 'own', inputs: ['a'], outputs: ['b'], nodes, ...more });

test('functions are expanded with their attributes and defaults, and nodes may come in any order', async (t) => {
  const slope = { float: undefined, reference: 'slope' };
  const defaults = node('', '', '', { slope: 0.5 }).attributes;
  const functions = [
    own('Leak', [node('LeakyRelu', 'a', 'b', { alpha: slope })], { defaults }),
    own('Twice', [node('own:Leak', 'a', 'x', { slope }), node('own:Leak', 'x', 'b')]),
  ];
  const nodes = [node('own:Twice', 'a', 'y', { slope: 0.25 }), node('own:Twice', 'x', 'a')];
  const run = await runnerOf(t, { ...UNARY, functions, nodes });
  t.deepEqual(await run({ x: [-64, 3] }), { y: [-2, 3] });
});

test('weights may be listed as numbers, and an input with an initializer is a constant', async (t) => {
  const listed = (dtype, values) => ({ type: ELEMENTS.indexOf(dtype), shape: [2], ...values });
  const weights = {
    a: listed('float16', { int32s: [0x3c00, 0xc100] }),
    b: listed('int8', { int32s: [-128, 5] }),
    c: listed('int64', { int64s: ['-9223372036854775807', 3] }),
    d: listed('float64', { doubles: [0.1, -0] }),
  };
  const outputs = { a: 'float16', b: 'int8', c: 'int64', d: 'float64' };
  const run = await runnerOf(t, { inputs: { d: 'float64[2]' }, outputs, weights, nodes: [] });
  t.deepEqual(await run(), { a: [1, -2.5], b: [-128, 5], c: [1n - 2n ** 63n, 3n], d: [0.1, -0] });
});

test('loading lists every missing operator, those of subgraphs included', async (t) => {
  const branch = { graph: graph({ outputs: { z: 'float32' }, nodes: [node('Deep', 'x', 'z')] }) };
  const nodes = [
    node('my.own:Missing', 'x', 'a'),
    // The built-in Functions of these names are not ONNX's operators.
    node('com.microsoft:Attention', 'a', 'b'),
    node('Sort', 'b', 'c'),
    node('If', 'c', 'y', { then_branch: branch, else_branch: branch }),
  ];
  const message = /missing: Attention \(com.microsoft\), Deep, Missing \(my.own\), Sort\./;
  await t.throwsAsync(loadOnnx(rt, model({ ...UNARY, nodes })), { code: 'UNKNOWN_FUNCTION', message });
  await t.throwsAsync(loadOnnx(rt, model({ ...UNARY, opset: 99, nodes: [node('Neg', 'x', 'y')] })), {
    message: /Opset 99/,
  });
});

test("an attribute's text never becomes kernel code", async (t) => {
  const nodes = [node('GridSample', 'x x', 'y', { mode: '(at) => [[0, 1]]' })];
  const run = await runnerOf(t, { inputs: { x: 'float32' }, outputs: { y: 'float32' }, nodes });
  await t.throwsAsync(run({ x: [[[0]]] }), {
    code: 'NO_KERNEL',
    message: /'mode' = '\(at\) => \[\[0, 1\]\]' is not supported/,
  });
});

const doubling = Array.from({ length: 40 }, (_, i) =>
  own(`F${i}`, i < 39 ? [node(`own:F${i + 1}`, 'a', 'c'), node(`own:F${i + 1}`, 'c', 'b')] : [node('Neg', 'a', 'b')]),
);
const withNodes = (nodes, functions) => model({ ...UNARY, nodes, functions });

const DAMAGED = [
  ['an empty file', new Uint8Array(0), /not an ONNX model/],
  ['text', Buffer.from('version https://git-lfs.github.com/spec/v1\n'), /damaged/],
  ['a file that is cut short', adding(float32([1, 2])).subarray(0, 40), /damaged/],
  ['a length past the end', Uint8Array.of(0x3a, 0xff, 0xff, 0xff, 0x7f, 0), /damaged/],
  [
    'a claimed size past the data',
    adding({ ...float32([1]), shape: [2 ** 20, 2 ** 20] }),
    /of 4398046511104 bytes, but has 4/,
  ],
  ['a negative length', adding({ ...float32([1]), shape: [-1, -1] }), /the shape \[-1,-1\]/],
  ['an unknown element type', adding({ ...float32([1]), type: 99 }), /99 is not the number/],
  ['a cycle', withNodes([node('Add', 'x y', 'a'), node('Neg', 'a', 'y')]), /cycle/],
  ['a node that reads itself', withNodes([node('Neg', 'y', 'y')]), /cycle/],
  ['a value that nothing gives', withNodes([node('Neg', 'z', 'y')]), /Nothing gives the value 'z'/],
  ['a value given twice', withNodes([node('Neg', 'x', 'y'), node('Abs', 'x', 'y')]), /'y' is given twice/],
  [
    'a function that calls itself',
    withNodes([node('own:F', 'x', 'y')], [own('F', [node('own:F', 'a', 'b')])]),
    /calls itself/,
  ],
  ['functions that double 40 times', withNodes([node('own:F0', 'x', 'y')], doubling), /more than 500000 nodes/],
];

for (const [what, bytes, message] of DAMAGED)
  test(`${what} is BAD_FILE`, (t) => t.throwsAsync(loadOnnx(rt, bytes), { code: 'BAD_FILE', message }));

test.serial("external data is read from the model's folder, and from nowhere else", async (t) => {
  const outside = scratchFolder(t);
  const [folder, bytes] = [join(outside, 'model'), float32(Array.from({ length: 102 }, (_, i) => i)).raw];
  mkdirSync(join(folder, 'data'), { recursive: true });
  for (const path of [join(folder, 'data/w.bin'), join(outside, 'w.bin')]) writeFileSync(path, bytes);
  symlinkSync(join(outside, 'w.bin'), join(folder, 'link.bin'));
  const path = join(folder, 'model.onnx');
  const written = (entries) => {
    const external = Object.entries(entries).map(([key, value]) => ({ key, value }));
    writeFileSync(path, adding({ type: 1, shape: [100], location: 1, external }));
    return path;
  };
  const file = readFileSync(written({ location: 'data/w.bin', offset: '8' }));
  for (const loaded of [
    await loadOnnx(rt, path),
    await loadOnnx(rt, file, { externalData: { 'data/w.bin': bytes } }),
  ]) {
    const { y } = await loaded.run({ x: rt.tensor([1000]) });
    t.deepEqual(await y.slice([0, 100, 99]).toArray(), [1002, 1101]);
  }
  await t.throwsAsync(loadOnnx(rt, file), { code: 'BAD_FILE', message: /by its path, or give 'externalData'/ });
  const cases = [
    ...['../w.bin', 'data/../../w.bin', join(outside, 'w.bin'), 'link.bin'].map((location) => [
      { location },
      /outside the model's folder/,
    ]),
    [{ location: 'data/w.bin', offset: '12' }, /has 408 bytes, but a tensor claims 400 from byte 12/],
    [{ location: 'data/w.bin', offset: '-4' }, /does not say where/],
    [{ location: 'data' }, /is not a file/],
    [{ location: 'lost.bin' }, /'lost.bin' cannot be read/],
  ];
  for (const [entries, message] of cases)
    await t.throwsAsync(loadOnnx(rt, written(entries)), { code: 'BAD_FILE', message });
  await t.throwsAsync(loadOnnx(rt, join(folder, 'lost.onnx')), {
    code: 'BAD_FILE',
    message: /lost\.onnx: It cannot be read/,
  });
});

test.serial('damaged models load or give an OpyardError, run or give one, and leave nothing behind', async (t) => {
  const runtime = await createRuntime({ devices: ['cpu'] });
  const files = readdirSync(MODELS).filter((name) => name.endsWith('.onnx'));
  const arrays = await Promise.all(files.map((name) => load(runtime, join(MODELS, name.replace('.onnx', '.npz')))));
  const [before, end] = [runtime.memory(), Date.now() + 1000 * Number(process.env.OPYARD_FUZZ_SECONDS ?? 0)];
  const outcomes = new Set();
  let state = 1;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  for (let round = 0; round < 300 || Date.now() < end; round++) {
    const which = round % files.length;
    const bytes = readFileSync(join(MODELS, files[which]));
    for (let changes = 1 + below(3); changes > 0; changes--) {
      const at = below(bytes.length);
      bytes[at] = [0, 255, bytes[at] + 1, bytes[at] - 1, below(256)][below(5)];
    }
    let loaded;
    try {
      loaded = await loadOnnx(runtime, bytes);
      const results = await loaded.run(
        Object.fromEntries(loaded.inputs.map(({ name }) => [name, arrays[which][`0/${name}`]])),
      );
      for (const result of Object.values(results)) result.dispose();
      outcomes.add('ran');
    } catch (error) {
      if (!(error instanceof OpyardError) || error.code === 'KERNEL_FAILED') t.fail(`round ${round}: ${error.stack}`);
      outcomes.add(error.code);
    }
    loaded?.dispose();
  }
  t.true(['ran', 'BAD_FILE', 'UNKNOWN_FUNCTION'].every((outcome) => outcomes.has(outcome)));
  t.deepEqual(runtime.memory(), before);
});

test('opyard run takes files, literals and a plug-in, and saves or prints its outputs', async (t) => {
  const folder = scratchFolder(t);
  const [path, x, out] = ['m.onnx', 'x.npy', 'out.npz'].map((name) => join(folder, name));
  const nodes = [node('my.own:Scale', 'x', 'y', { factor: 2.5 }), node('Gather', 'y at', 'picked')];
  writeFileSync(
    path,
    model({ inputs: { x: 'float32[n]', at: 'int32[1]' }, outputs: { y: 'float32[n]', picked: 'float32' }, nodes }),
  );
  await save(x, rt.tensor([2, 4]));
  const run = (...args) => opyard(['run', path, '--plugin', './examples/plugins/scale.js', ...args]);

  t.like(await run('--input', `x=${x}`, '--input', 'at=[1]', '--device', 'gpu', '--out', out), {
    status: 0,
    stdout: '',
  });
  const { y, picked } = await load(rt, out);
  t.deepEqual([await y.toArray(), await picked.toArray()], [[5, 10], [10]]);
  t.is((await run('--input', 'x=[2, 6]', '--input', 'at=[0]', '--out', `y=${x}`)).stdout, 'picked: float32[1]\n[5]\n');
  t.deepEqual(await (await load(rt, x)).toArray(), [5, 15]);
  t.regex((await run('--describe')).stdout, /^input x: float32\[n\]\ninput at: int32\[1\]\noutput y/);
  const refused = await run('--input', 'ar=[0]');
  t.regex(refused.stderr, /one of these names and '=': x, at/);
  t.not(refused.status, 0);
});

test("the manual's table of operators is the generated one", (t) => {
  t.true(readFileSync(join(ROOT, 'docs/onnx.md'), 'utf8').includes(operatorTable()), 'Run pnpm docs:generate.');
});
