// Random programs, dtypes, shapes and views against an interpreter. OPYARD_SEEDS=100-5000 runs those seeds instead.
import test from 'ava';
import { BufferArgs } from 'opyard';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { DTYPES, cast, doubt, isFloat, isInteger, operation } from './model.js';
import { named, randomBody } from './programs.js';
import { broadcasting, indicesOf, modelValues, randomShape, randomView } from './views.js';

/** A software adapter takes long over each shader. */
const SEEDS = { cpu: '0-19', gpu: '0-1' };

/** The result of `compute`, or undefined where this device need not give exactly that. */
function certain(device, compute) {
  doubt.raised = false;
  const value = compute();
  return doubt.raised && device === 'gpu' ? undefined : value;
}

const inputsFor = (view, random, shape) =>
  [0, 1, 2].map((i) => view(i ? broadcasting(random, shape) : shape, random.pick(DTYPES)));
const leavesFor = (inputs) => inputs.map(({ dtype }, i) => named('xyz'[i], dtype));
const namesAt = (inputs, index) => Object.fromEntries(inputs.map((input, i) => ['xyz'[i], input.at(index)]));

function map(random, view, device) {
  const shape = randomShape(random, 300);
  const inputs = inputsFor(view, random, shape);
  const { text, dtype, run } = randomBody(random, leavesFor(inputs), random.pick(DTYPES), 4);
  const expected = indicesOf(shape).map((index) => certain(device, () => run(namesAt(inputs, index))));
  return { inputs, config: { code: `(x, y, z) => ${text}` }, shape, dtype, expected };
}

function generate(random, view, device) {
  const shape = randomShape(random, 300);
  const nearby = () => shape.map((length) => (random() < 0.6 ? length : random.int(0, length + 2)));
  const inputs = [0, 1].map(() => view(nearby(), random.pick(DTYPES)));
  const leaves = [0, 0, 1, 1].map((which) => {
    const [input, clamps] = [inputs[which], random() < 0.5];
    const shifts = shape.map(() => random.pick([0, 0, 0, -1, 1, 2]));
    function run({ index }) {
      const moved = index.map((i, axis) => i + shifts[axis]);
      const held = moved.map((i, axis) => Math.max(0, Math.min(i, input.shape[axis] - 1)));
      const found = !input.shape.includes(0) && (clamps || String(held) === String(moved));
      return found ? input.at(held) : cast(0, input.dtype);
    }
    const indices = shifts.map((shift, axis) => `index[${axis}] + ${shift}`);
    return { text: `${'xy'[which]}.${clamps ? 'atClamped' : 'at'}(${indices.join(', ')})`, dtype: input.dtype, run };
  });
  if (shape.length > 0) leaves.push({ text: 'int32(index[0])', dtype: 'int32', run: ({ index }) => BigInt(index[0]) });
  const { text, dtype, run } = randomBody(random, leaves, random.pick(DTYPES), 2);
  const expected = indicesOf(shape).map((index) => certain(device, () => run({ index })));
  return { inputs, config: { shape, code: `(x, y, index) => ${text}` }, shape, dtype, expected };
}

/** An exactly associative way to fold the values of a body. Two of them depend on the order. */
function randomFold(random, { text, dtype }) {
  const [plus, times] = [operation('a + b', dtype), operation('a * b', dtype)];
  const load = `(x, y, z, i) => ${text}`;
  const simple = (code, combine, identity, commutative) => ({
    config: { load, code: `(a, b) => ${code}`, identity, commutative },
    lift: (x) => x,
    combine,
    store: (x) => x ?? cast(identity, dtype),
  });
  const folds = [
    simple('max(a, b)', operation('max(a, b)', dtype), dtype === 'bool' ? false : -Infinity, random() < 0.5),
    isFloat(dtype)
      ? simple('isNaN(b) ? a : b', (a, b) => (Number.isNaN(b) ? a : b), NaN, false)
      : simple('b ? b : a', (a, b) => b || a, 0, false),
  ];
  if (isInteger(dtype)) {
    folds.push(simple('a + b', plus, 0, random() < 0.5), {
      config: {
        load: `(x, y, z, i) => { const v = (() => ${text})(); return { scale: v | 1, shift: v }; }`,
        code: '(a, b) => ({ scale: a.scale * b.scale, shift: a.shift * b.scale + b.shift })',
        store: '(r) => r.shift',
        identity: { scale: 1, shift: 0 },
      },
      lift: (x) => [x | 1n, x],
      combine: (a, b) => [times(a[0], b[0]), plus(times(a[1], b[0]), b[1])],
      store: (r) => r?.[1] ?? 0n,
    });
  }
  return random.pick(folds);
}

/** Folds each line along `axes`, and gives `visit` every prefix. An undefined prefix is an empty one. */
function folding(random, view, device, chooseAxes) {
  const shape = randomShape(random, random.pick([100, 1000, 6000]));
  if (shape.length === 0) shape.push(1);
  const axes = chooseAxes([...shape.keys()]);
  const inputs = inputsFor(view, random, shape);
  const position = { text: 'int32(i)', dtype: 'int32', run: (names) => names.i };
  const body = randomBody(random, [...leavesFor(inputs), position], random.pick(DTYPES), 1);
  const { config, lift, combine, store } = randomFold(random, body);
  const kept = shape.map((length, axis) => (axes.includes(axis) ? 1 : length));
  const along = indicesOf(shape.map((length, axis) => (axes.includes(axis) ? length : 1)));
  const fold = (start, reverse, visit) => {
    let [prefix, sure] = [undefined, true];
    const known = () => (sure ? store(prefix) : undefined);
    for (const [i, offset] of reverse ? [...along.entries()].reverse() : along.entries()) {
      const index = start.map((each, axis) => each + offset[axis]);
      const before = known();
      const value = certain(device, () => body.run({ ...namesAt(inputs, index), i: BigInt(i) }));
      sure &&= value !== undefined;
      if (sure) prefix = prefix === undefined ? lift(value) : combine(prefix, lift(value));
      visit?.(index, before, known());
    }
    return known();
  };
  return { inputs, config, shape, axes, kept, dtype: body.dtype, fold };
}

function reduce(random, view, device) {
  const { config, axes, kept, fold, ...call } = folding(random, view, device, (all) =>
    all.filter(() => random() < 0.6),
  );
  const expected = indicesOf(kept).map((start) => fold(start, false));
  return { ...call, config: { ...config, axis: axes, keepDims: true }, shape: kept, expected };
}

function scan(random, view, device) {
  const { config, axes, kept, fold, ...call } = folding(random, view, device, (all) => [random.pick(all)]);
  const [exclusive, reverse, results] = [random() < 0.3, random() < 0.3, new Map()];
  for (const start of indicesOf(kept))
    fold(start, reverse, (index, before, after) => results.set(String(index), exclusive ? before : after));
  const expected = indicesOf(call.shape).map((index) => results.get(String(index)));
  return { ...call, config: { ...config, axis: axes[0], exclusive, reverse }, expected };
}

/** Runs one call into a view, and says what is wrong in the view or around it. */
async function problemOf(s, name, makeCall, seed, device, tally) {
  const random = seeded(seed);
  const view = (shape, dtype) => randomView(s, random, { shape, dtype, device });
  const { inputs, config, shape, dtype, expected } = makeCall(random, view, device);
  const [output, adds] = [view(shape, dtype), random() < 0.25];
  const wanted = [...output.values];
  indicesOf(shape).forEach((index, i) => {
    const at = output.offsetOf(index);
    const sum = () => operation('a + b', dtype)(wanted[at], expected[i]);
    wanted[at] = adds && expected[i] !== undefined ? certain(device, sum) : expected[i];
  });
  tally.certain += expected.filter((value) => value !== undefined).length;
  const args = inputs.reduce((all, { tensor }) => all.addArg(tensor), new BufferArgs());
  rt.create(name, config).calc(args, new BufferArgs().addArg(output.tensor, adds ? 'add' : 'assign'));
  const got = modelValues(await output.owner.read(), dtype);
  const at = wanted.findIndex((value, i) => value !== undefined && !Object.is(value, got[i]));
  const layouts = [...inputs, output].map(({ tensor: x }) => `${x.dtype}[${x.shape}] by [${x.strides}]`);
  const call = `${layouts.join(', ')}${adds ? ', added' : ''}\n${JSON.stringify(config, null, 1)}`;
  return at >= 0 && `cell ${at} is ${got[at]}, not ${wanted[at]}, for ${call}`;
}

for (const device of DEVICES) {
  for (const [name, makeCall] of Object.entries({ Map: map, Generate: generate, Reduce: reduce, Scan: scan })) {
    test.serial(`random calls of ${name} agree with the interpreter on ${device}`, async (t) => {
      const [first, last] = (process.env.OPYARD_SEEDS ?? SEEDS[device]).split('-').map(Number);
      const [problems, tally] = [[], { certain: 0 }];
      for (let seed = first; seed <= last; seed++) {
        const problem = await rt
          .scope((s) => problemOf(s, name, makeCall, seed, device, tally))
          .catch((error) => error.stack);
        if (problem) problems.push(`seed ${seed}: ${problem}`);
      }
      t.is(problems.length, 0, problems.slice(0, 5).join('\n\n'));
      t.true(tally.certain > 0, 'some results were compared');
    });
  }
}
