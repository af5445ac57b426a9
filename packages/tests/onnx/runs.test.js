// Recordings, control flow, and shapes that depend on data: a replay must never use what the host knew of another run.
import test from 'ava';
import { createRuntime, defineFunction, definePlugin, kernel, z } from 'opyard';
import { loadOnnx } from 'opyard/onnx';
import { float32, graph, int64, model, node, tensor } from '../../../scripts/onnx-writer.js';
import { DEVICES, rt } from '../support/runtime.js';
import { runnerOf } from './running.js';
import '../support/steady-memory.js';

/** For tests that leave tensors to the garbage collector, which would upset those that count the others'. */
const untidy = await createRuntime({ devices: DEVICES });

const subgraph = (parts) => ({ graph: graph(parts) });

/** Doubles `x` and adds the outer `step`, until the sum passes 50. It also gives each turn's number. */
const DOUBLING = {
  inputs: { most: 'int64[]', x: 'float32[n]', step: 'float32[]' },
  outputs: { y: 'float32', turns: 'int64' },
  nodes: [
    node('Loop', 'most - x', 'y turns', {
      body: subgraph({
        inputs: { i: 'int64[]', on: 'bool[]', a: 'float32' },
        outputs: { more: 'bool[]', b: 'float32', i: 'int64[]' },
        weights: { limit: float32(50) },
        nodes: [
          node('Sum', 'a a step', 'b'),
          node('ReduceSum', 'b', 'sum', { keepdims: 0 }),
          node('Less', 'sum limit', 'more'),
        ],
      }),
    }),
  ],
};

for (const device of DEVICES) {
  test.serial(`a shape that is data is read anew in each run on ${device}`, async (t) => {
    const nodes = [node('Neg', 'minus', 'shape'), node('Reshape', 'x shape', 'a'), node('Transpose', 'a', 'y')];
    const run = await runnerOf(
      t,
      { inputs: { x: 'float32[4]', minus: 'int64[2]' }, outputs: { y: 'float32' }, nodes },
      { device },
    );
    t.deepEqual(await run({ x: [1, 2, 3, 4], minus: [-2, -2] }), {
      y: [
        [1, 3],
        [2, 4],
      ],
    });
    t.deepEqual(await run({ x: [5, 6, 7, 8], minus: [-4, -1] }), { y: [[5, 6, 7, 8]] });
    t.deepEqual(await run({ x: [8, 7, 6, 5], minus: [-2, -2] }), {
      y: [
        [8, 6],
        [7, 5],
      ],
    });
    await t.throwsAsync(run({ x: [8, 7, 6, 5], minus: [-3, -2] }), {
      code: 'SHAPE_MISMATCH',
      message: /^Reshape 'a': /,
    });
  });

  test.serial(`the same count of other elements is selected anew on ${device}`, async (t) => {
    const nodes = [node('NonZero', 'x', 'at'), node('Gather', 'x at', 'y'), node('Size', 'y', 'count')];
    const run = await runnerOf(
      t,
      { inputs: { x: 'float32[3]' }, outputs: { y: 'float32', count: 'int64' }, nodes },
      { device },
    );
    t.deepEqual(await run({ x: [1, 0, 3] }), { y: [[1, 3]], count: 2n });
    t.deepEqual(await run({ x: [0, 5, 6] }), { y: [[5, 6]], count: 2n });
    t.deepEqual(await run({ x: [0, 0, 0] }), { y: [[]], count: 0n });
  });

  test.serial(`If takes the branch of each run, and a constant failure only in its own, on ${device}`, async (t) => {
    const branch = (...nodes) => subgraph({ outputs: { z: 'float32' }, nodes });
    const inner = {
      then_branch: branch(node('Reshape', 'one three', 'z')),
      else_branch: branch(node('Add', 'x one', 'z')),
    };
    const outer = { then_branch: branch(node('Neg', 'x', 'z')), else_branch: branch(node('If', 'fails', 'z', inner)) };
    const parts = { inputs: { test: 'bool[]', fails: 'bool[]', x: 'float32[1]' }, outputs: { y: 'float32' } };
    const weights = { one: float32(1), three: int64([3]) };
    const run = await runnerOf(t, { ...parts, weights, nodes: [node('If', 'test', 'y', outer)] }, { device });
    for (const x of [2, 7]) {
      t.deepEqual(await run({ test: true, fails: true, x: [x] }), { y: [-x] });
      t.deepEqual(await run({ test: false, fails: false, x: [x] }), { y: [x + 1] });
    }
    await t.throwsAsync(run({ test: false, fails: true, x: [1] }), { code: 'SHAPE_MISMATCH' });
  });

  test.serial(`Loop ends by its count or its condition, and sees each run's outer values, on ${device}`, async (t) => {
    const run = await runnerOf(t, DOUBLING, { device });
    t.deepEqual(await run({ most: 2, x: [1, 2], step: 1 }), { y: [7, 11], turns: [0n, 1n] });
    const held = rt.memory();
    t.deepEqual(await run({ most: 99, x: [1, 2], step: 3 }), { y: [29, 37], turns: [0n, 1n, 2n] });
    t.deepEqual(await run({ most: 0, x: [1, 2], step: 3 }), { y: [1, 2], turns: [] });
    t.deepEqual(rt.memory(), held);
  });

  test.serial(`Scan goes along any axis, in either direction, on ${device}`, async (t) => {
    const body = subgraph({
      inputs: { a: 'float32', row: 'float32' },
      outputs: { b: 'float32', c: 'float32' },
      nodes: [node('Add', 'a row', 'b'), node('Identity', 'b', 'c')],
    });
    const ways = {
      scan_input_axes: [-1],
      scan_input_directions: [1],
      scan_output_axes: [1],
      scan_output_directions: [1],
    };
    const nodes = [node('Scan', 'start x', 'total y', { body, num_scan_inputs: 1, ...ways })];
    const parts = {
      inputs: { x: 'float32[2,3]' },
      outputs: { total: 'float32', y: 'float32' },
      weights: { start: float32([0, 100]) },
      nodes,
    };
    const run = await runnerOf(t, parts, { device });
    t.deepEqual(
      await run({
        x: [
          [1, 2, 3],
          [4, 5, 6],
        ],
      }),
      {
        total: [6, 115],
        y: [
          [6, 5, 3],
          [115, 111, 106],
        ],
      },
    );
  });

  test.serial(`shapes that keep changing are run call by call, loops included, on ${device}`, async (t) => {
    const nodes = [node('Neg', 'given', 'x'), ...DOUBLING.nodes];
    const inputs = { most: 'int64[]', given: 'float32[n]', step: 'float32[]' };
    const run = await runnerOf(t, { ...DOUBLING, inputs, nodes }, { device, cache: 2 });
    const held = [];
    for (let n = 1; n <= 7; n++) {
      t.deepEqual(await run({ most: 2, given: Array(n).fill(n), step: 1 }), {
        y: Array(n).fill(3 - 4 * n),
        turns: [0n, 1n],
      });
      held.push(rt.memory()[device].tensors);
    }
    // In the end, only the loop's body has recordings.
    t.true(held[6] === held[5] && held[6] < held[3], held.join());
  });

  test.serial(`outputs are the caller's own, and runs that overlap keep theirs, on ${device}`, async (t) => {
    const weights = { w: tensor(new Float32Array(100).fill(7)) };
    const outputs = { x: 'float32', w: 'float32', y: 'float32', same: 'float32' };
    const nodes = [node('Neg', 'x', 'y'), node('Identity', 'y', 'same')];
    const loaded = await loadOnnx(untidy, model({ inputs: { x: 'float32[1]' }, outputs, weights, nodes }), { device });
    const inputs = [1, 2].map((value) => untidy.tensor([value], { device }));
    const [first, second] = await Promise.all(inputs.map((x) => loaded.run({ x })));
    first.x.write([0]);
    first.y.write([0]);
    first.w.write(new Float32Array(100));
    loaded.dispose();
    const read = [inputs[0], first.same, second.y, second.w.slice([99])].map((each) => each.toArray());
    t.deepEqual(await Promise.all(read), [[1], [-1], [-2], [7]]);
    await t.throwsAsync(loaded.run({ x: inputs[0] }), { code: 'DISPOSED' });
  });

  test.serial(`an index out of range fails its run alone on ${device}`, async (t) => {
    const parts = { inputs: { at: 'int64[1,1]' }, outputs: { y: 'float32' }, weights: { x: float32([4, 5]) } };
    const run = await runnerOf(t, { ...parts, nodes: [node('GatherND', 'x at', 'y')] }, { device });
    await t.throwsAsync(run({ at: [[2]] }), { code: 'OUT_OF_RANGE', message: /index 2 is outside an axis of 2/ });
    t.deepEqual(await run({ at: [[-1]] }), { y: [5] });
  });
}

test.serial('random operators draw anew in each run, from their distributions', async (t) => {
  const nodes = [
    node('RandomNormal', '', 'normal', { shape: [4000], mean: 2.5, scale: 0.5, seed: 1.5 }),
    node('Bernoulli', 'chance', 'coins'),
  ];
  const weights = { chance: tensor(new Float32Array(4000).fill(0.25)) };
  const run = await runnerOf(t, { outputs: { normal: 'float32', coins: 'float32' }, weights, nodes });
  const [first, second] = [await run(), await run()];
  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  t.true(
    Math.abs(mean(first.normal) - 2.5) < 0.05 && Math.abs(mean(first.normal.map((x) => (x - 2.5) ** 2)) - 0.25) < 0.05,
  );
  t.true(Math.abs(mean(first.coins) - 0.25) < 0.07 && first.coins.every((coin) => coin === 0 || coin === 1));
  t.notDeepEqual(first.normal, second.normal);
  t.notDeepEqual(first.coins, second.coins);
});

test.serial('shape arithmetic is exact past 2^53, and launches nothing', async (t) => {
  const nodes = [node('Shape', 'x', 'shape'), node('Mul', 'shape factor', 'y')];
  const parts = (factor) => ({
    inputs: { x: 'float32[n]' },
    outputs: { y: 'int64' },
    weights: { factor: int64(factor) },
    nodes,
  });
  t.deepEqual(await (await runnerOf(t, parts(2n ** 60n + 1n)))({ x: [1, 2, 3] }), { y: [3n * 2n ** 60n + 3n] });
  const run = await runnerOf(t, parts(5));
  await run({ x: [1, 2, 3] });
  const { result, calls } = await rt.profile(() => run({ x: [1, 2, 3] }));
  t.deepEqual([result, calls], [{ y: [15n] }, []]);
});

/** A runtime with a Function whose portable kernel counts how often it is opened. */
async function withPlugin(t, name) {
  const counts = { traced: 0 };
  const config = z.object({
    gain: z.number(),
    offsets: z.array(z.int()).default([0]),
    flips: z.boolean().default(false),
  });
  const fn = defineFunction({ name, inputs: ['x'], outputs: ['y'], config, infer: ([x]) => [x] });
  const calc = (inputs, outputs, { config: { gain, offsets, flips }, calc: inner }) => {
    counts.traced++;
    inner('Map', inputs, outputs, {
      code: '(x) => x * gain + offset',
      constants: { gain: flips ? -gain : gain, offset: offsets.at(-1) },
    });
  };
  const plugin = definePlugin({ name: 'own', functions: [fn], kernels: [kernel(fn, 'any', { calc })] });
  const runtime = await createRuntime({ devices: DEVICES, plugins: [plugin] });
  t.teardown(() => runtime.dispose());
  return { runtime, counts };
}

const UNARY = { inputs: { x: 'float32[n]' }, outputs: { y: 'float32' } };

for (const device of DEVICES) {
  test.serial(`a plug-in serves another domain, and shadows no standard node, on ${device}`, async (t) => {
    const { runtime } = await withPlugin(t, 'Gelu');
    const nodes = [
      node('Gelu', 'x', 'a'),
      node('my.own:Gelu', 'a', 'b', { gain: 0.5, offsets: [9, 1], flips: 1 }),
      node('com.microsoft:Gelu', 'b', 'y', { gain: 2 }),
    ];
    const run = await runnerOf(t, { ...UNARY, opset: 20, nodes }, { runtime, device });
    t.deepEqual(await run({ x: [-20, 20] }), { y: [2, -18] });
    const wrong = await runnerOf(
      t,
      { ...UNARY, nodes: [node('my.own:Gelu', 'x', 'y', { gian: 1 })] },
      { runtime, device },
    );
    await t.throwsAsync(wrong({ x: [1] }), { code: 'BAD_CONFIG', message: /Gelu 'y'.*Did you mean 'gain'/ });
  });
}

test.serial('each set of shapes is recorded once and fused, in a bounded cache', async (t) => {
  const { runtime, counts } = await withPlugin(t, 'Gain');
  const nodes = [node('Neg', 'x', 'a'), node('my.own:Gain', 'a', 'b', { gain: 3 }), node('Relu', 'b', 'y')];
  const run = await runnerOf(t, { ...UNARY, nodes }, { runtime, cache: 2 });
  await run({ x: [1] });
  await run({ x: [1, 2] });
  const [traced, held] = [counts.traced, runtime.memory().cpu.tensors];
  const { result, calls } = await runtime.profile(() => run({ x: [-4] }));
  t.deepEqual([result, counts.traced], [{ y: [12] }, traced]);
  t.is(calls.filter(({ name }) => name !== 'Copy').length, 1);
  for (let length = 3; length < 20; length++)
    t.deepEqual(await run({ x: Array(length).fill(-1) }), { y: Array(length).fill(3) });
  t.true(runtime.memory().cpu.tensors <= held);
});

test.serial('the event loop turns between launches, in the first run too', async (t) => {
  let [turns, isDone] = [0, false];
  const seen = [];
  const Note = defineFunction({ name: 'Note', inputs: ['x'], outputs: ['y'], infer: ([x]) => [x] });
  const plugin = definePlugin({
    name: 'note',
    functions: [Note],
    kernels: [kernel(Note, 'cpu', { calc: () => void seen.push(turns) })],
  });
  const runtime = await createRuntime({ devices: ['cpu'], plugins: [plugin] });
  const nodes = ['x a', 'a b', 'b y'].map((names) => node('my.own:Note', ...names.split(' ')));
  const run = await runnerOf(t, { ...UNARY, nodes }, { runtime });
  const tick = () => isDone || setImmediate(tick, turns++);
  tick();
  await run({ x: [1] })
    .then(() => run({ x: [1] }))
    .finally(() => (isDone = true));
  t.is(new Set(seen).size, 6, seen.join());
});

test.serial('disposing a model ends a loop that would never end, and frees all', async (t) => {
  const before = rt.memory();
  const body = subgraph({
    inputs: { i: 'int64[]', on: 'bool[]', a: 'float32' },
    outputs: { on: 'bool[]', a: 'float32' },
    nodes: [],
  });
  const loaded = await loadOnnx(
    rt,
    model({ outputs: { y: 'float32' }, weights: { x: float32([1]) }, nodes: [node('Loop', '- - x', 'y', { body })] }),
  );
  const running = loaded.run();
  setTimeout(() => loaded.dispose());
  await t.throwsAsync(running, { code: 'DISPOSED' });
  t.deepEqual(rt.memory(), before);
});

test.serial('neither recordings nor results end with the scope of an input, however many shapes come', async (t) => {
  const nodes = [node('Transpose', 'x', 'a'), node('Flatten', 'a', 'y', { axis: 0 })];
  const loaded = await loadOnnx(
    untidy,
    model({ inputs: { x: 'float32[2,n]' }, outputs: { x: 'float32', y: 'float32' }, nodes }),
  );
  for (const n of [2, 2, 3, 4, 5, 6, 7, 8, 8, 2]) {
    let results;
    const rows = [Array(n).fill(n), Array(n).fill(-1)];
    await untidy.scope(async (scope) => void (results = await loaded.run({ x: scope.tensor(rows) })));
    t.deepEqual([await results.x.toArray(), await results.y.toArray()], [rows, [Array(n).fill([n, -1]).flat()]]);
  }
});

test.serial('wrong inputs are refused by name', async (t) => {
  const loaded = await loadOnnx(
    untidy,
    model({ inputs: { pixels: 'float32[n,2]' }, outputs: { y: 'float32' }, nodes: [node('Neg', 'pixels', 'y')] }),
  );
  const cases = [
    [{}, 'BAD_ARGUMENT', /'pixels' is missing/],
    [{ pixel: untidy.zeros([1, 2]) }, 'BAD_ARGUMENT', /Did you mean 'pixels'/],
    [[untidy.zeros([1, 2])], 'BAD_ARGUMENT', /by name/],
    [{ pixels: [[1, 2]] }, 'BAD_ARGUMENT', /must be a tensor/],
    [{ pixels: untidy.zeros([1, 3]) }, 'SHAPE_MISMATCH', /must be float32\[n,2\], but is float32\[1,3\]/],
    [{ pixels: untidy.zeros([1, 2], { dtype: 'float64' }) }, 'DTYPE_MISMATCH', /but is float64/],
    [{ pixels: untidy.zeros([1, 2], { device: 'gpu' }) }, 'DEVICE_MISMATCH', /\.to\('cpu'\)/],
  ];
  for (const [inputs, code, message] of cases) await t.throwsAsync(loaded.run(inputs), { code, message });
});
