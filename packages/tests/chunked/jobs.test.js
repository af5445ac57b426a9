// Laziness, the bound on memory, and resuming.
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync, truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import test from 'ava';
import { defineFunction, definePlugin, kernel, z } from 'opyard';
import { chunked } from 'opyard/chunked';
import { load, save } from 'opyard/io';
import { rt } from '../support/runtime.js';
import { fresh, memoryFor, stored } from './arrays.js';
import '../support/steady-memory.js';

const imageOf = (seed) =>
  rt.tensor(
    Float32Array.from({ length: 48 * 64 }, (_, i) => (i * i * seed) % 251),
    { shape: [48, 64] },
  );
const [x, big] = [imageOf(37), chunked(rt)];
const input = await big.open(await stored(x, [16, 16]));

let chunksDone = 0;
const Tally = defineFunction({
  name: 'Tally',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({ add: z.number().default(0) }),
  infer: ([spec]) => [spec],
  chunking: { halo: () => 0 },
});
const tally = kernel(Tally, 'cpu', {
  calc: (xs, ys, { config, calc }) => (chunksDone++, calc('Add', [xs.at(0), config.add], ys)),
});
rt.use(definePlugin({ name: 'tally', functions: [Tally], kernels: [tally] }));

/** The calls that count objects, on a runtime or a session. */
function objectsOf(caller, image) {
  const [blurred] = caller.call('GaussianBlur', [image], { sigma: 1 });
  const [mask] = caller.call('Greater', [blurred, ...caller.call('OtsuThreshold', [blurred])]);
  return caller.call('Label', [mask]);
}

/** Runs a job until a part of its tasks are done. */
async function stopped(t, arrays, options, settings, part = 0.5) {
  const stop = new AbortController();
  const onProgress = ({ done, tasks }) => done >= part * tasks && stop.abort(new Error('enough'));
  const job = chunked(rt, { ...settings, onProgress, signal: stop.signal }).compute(arrays, options);
  await t.throwsAsync(job, { message: 'enough' });
}

/** Runs a job to its end, and gives its results and its last report. */
async function finished(arrays, options, settings) {
  let last;
  const results = await chunked(rt, { ...settings, onProgress: (progress) => (last = progress) }).compute(
    arrays,
    options,
  );
  return { results, ...last };
}

test.serial('a chain is lazy, and runs as one fused pass with nothing stored on the way', async (t) => {
  chunksDone = 0;
  const chain = (caller, image) =>
    caller.call('Sqrt', caller.call('Add', [...caller.call('Abs', caller.call('Tally', [image])), 1]));
  const [y] = chain(big, input);
  t.is(chunksDone, 0);
  const [out, memory] = [fresh(), memoryFor([y], 4)];
  const [stage, ...others] = chunked(rt, { memory }).plan([y], { out: [out] });
  t.deepEqual([stage.functions, others], [['Tally', 'Abs', 'Add', 'Sqrt'], []]);

  const { result, calls } = await rt.profile(() => finished([y], { out: [out] }, { memory }));
  t.is(chunksDone, stage.tasks);
  t.like(result, { fraction: 1, secondsLeft: 0, done: stage.tasks, resumed: 0 });
  t.false(calls.some((call) => ['Abs', 'Sqrt'].includes(call.function)));
  t.deepEqual(readdirSync(out), ['c', 'zarr.json']);
  t.deepEqual(await (await load(rt, out)).read(), await chain(rt, x)[0].read());
});

test.serial('a call is checked at once, and takes a tensor and a config as they are then', async (t) => {
  t.throws(() => big.call('GaussianBlur', [input], { sigma: [1] }), { code: 'BAD_CONFIG' });
  t.throws(() => big.call('Add', [input, rt.zeros([5])]), { code: 'SHAPE_MISMATCH' });
  t.throws(() => big.call('Abs', ['in.zarr']), { message: /An input is a chunked array/ });
  t.throws(() => chunked(rt, { memory: 'lots' }), { message: /a size such as 512MiB/ });
  t.throws(() => chunked(rt, { memroy: 1 }), { message: /Did you mean 'memory'/ });
  await t.throwsAsync(big.open(fresh(), { levle: 1 }), { message: /Did you mean 'level'/ });
  await t.throwsAsync(input.save(fresh('.npy')), { code: 'BAD_ARGUMENT', message: /names a \.npy file/ });
  await t.throwsAsync(big.compute([input, input], { out: ['a.zarr', './a.zarr'] }), { message: /one place/ });

  const [offset, config] = [rt.tensor([2]), { axis: [0, 1] }];
  const [top] = big.call('Max', big.call('Add', [input, offset]), config);
  offset.write([100]);
  offset.dispose();
  config.axis.pop();
  t.is(await top.toArray(), 2 + Math.max(...(await x.read())));
});

test.serial(
  'a plan over the bound is refused with an amount that is enough, and tensors stay within that',
  async (t) => {
    const cpu = rt.device('cpu');
    const wide = await big.open(await stored(rt.zeros([250, 260], { dtype: 'int32' }), [128, 128]));
    const recipes = [
      () => objectsOf(big, input),
      () => big.call('DifferenceOfGaussians', big.call('TopHat', [wide], { radius: 2 }), { sigma1: 1, sigma2: 2 }),
      () => big.call('CumSum', [wide], { axis: 0 }),
      () => big.call('MatMul', [wide, wide], { transposeB: true }),
    ];
    for (const [i, arrays] of recipes.map((recipe) => recipe()).entries()) {
      const out = [fresh()];
      const { message } = await t.throwsAsync(chunked(rt, { memory: 999 }).compute(arrays, { out }), {
        code: 'OUT_OF_MEMORY',
      });
      t.false(existsSync(out[0]));
      const [, enough] = /needs (\S+) of memory, but the bound is 999B/.exec(message);
      t.notThrows(() => chunked(rt, { memory: enough }).plan(arrays, { out }));
      if (i === 0) continue;

      const [memory, before] = [memoryFor(arrays, 6, { out }), rt.memory().cpu.bytes];
      let peak = 0;
      cpu.allocate = (bytes) => {
        peak = Math.max(peak, rt.memory().cpu.bytes + bytes - before);
        return Object.getPrototypeOf(cpu).allocate.call(cpu, bytes);
      };
      await chunked(rt, { memory }).compute(arrays, { out });
      delete cpu.allocate;
      t.true(peak > memory / 20 && peak <= memory, `${peak} of ${memory}`);
    }
    await t.throwsAsync(chunked(rt, { memory: '8KiB' }).compute([input]), { message: /needs 12KiB.*Save it to Zarr/ });
  },
);

test.serial('tasks whose halos touch one chunk share its reading', async (t) => {
  const path = await stored(x, [8, 8], { compression: 'gzip' });
  let fetched = 0;
  const server = createServer(({ url, method }, response) => {
    if (method === 'GET' && url.startsWith('/c/')) fetched++;
    response.end(readFileSync(join(path, url)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const [y] = big.call('MeanFilter', [await big.open(`http://127.0.0.1:${server.address().port}`)], { radius: 1 });
  const options = { out: [fresh()] };
  const { results } = await finished([y], options, { memory: memoryFor([y], 24, options) });
  t.deepEqual(await results[0].read(), await rt.call('MeanFilter', [x], { radius: 1 })[0].read());
  t.true(fetched >= 48 && fetched <= 2 * 48, `${fetched} requests`);
});

test.serial('a Function that cannot be split runs whole if it fits, and otherwise says so', async (t) => {
  const [flipped] = big.call('Roll', [input], { shift: 5, axis: 1 });
  t.deepEqual(await flipped.read(), await rt.call('Roll', [x], { shift: 5, axis: 1 })[0].read());
  t.throws(() => chunked(rt, { memory: '32KiB' }).plan([flipped], { out: [fresh()] }), {
    message: /Roll cannot be split/,
  });
});

test.serial('empty arrays, single values and copies', async (t) => {
  const [empty, single] = await Promise.all(
    [rt.zeros([0, 3]), rt.tensor(7)].map(async (each) => big.open(await stored(each))),
  );
  t.deepEqual(await big.call('Sum', [empty], { axis: 0 })[0].toArray(), [0, 0, 0]);
  t.deepEqual((await big.call('Abs', [empty])[0].save(fresh())).shape, [0, 3]);
  t.deepEqual(await big.call('CumSum', big.call('Add', [single, 1]))[0].toArray(), [8]);
  t.deepEqual(await (await input.save(fresh(), { chunks: [5, 100] })).read(), await x.read());
});

test.serial('a slice takes a part, and drops the axes that it indexes', async (t) => {
  const wide = x.reshape([2, 1, 24, 64]);
  const opened = await big.open(await stored(wide, [1, 1, 8, 16]));
  const blurredPart = (caller, image) =>
    caller.call('MeanFilter', [image.slice(-1, 0, null, [5, -3])], { radius: 2 })[0].slice([3, 99]);
  const y = blurredPart(big, opened);
  const [found] = await chunked(rt, { memory: memoryFor([y], 4) }).compute([y]);
  t.deepEqual(await found.toArray(), await blurredPart(rt, wide).toArray());
  t.deepEqual(await big.call('Sum', [y.slice([4, 2])])[0].toArray(), 0);
  t.throws(() => opened.slice(2), { code: 'OUT_OF_RANGE' });
  t.throws(() => opened.slice([0, 2, 2]), { code: 'BAD_ARGUMENT' });
});

test.serial('an image with no objects is measured in chunks too', async (t) => {
  const [labels] = big.call('Map', [input], { code: '(x) => int32(x < 0)' });
  const columns = big.call('LabelStatistics', [labels, input], { count: 0 });
  const results = await chunked(rt, { memory: '16KiB' }).compute(columns);
  t.deepEqual(await Promise.all(results.map((column) => column.toArray())), [[], [], [], [], []]);
});

test.serial('a stopped job is no whole array, and resumes without doing a chunk twice', async (t) => {
  const [y] = big.call('Tally', [input], { add: 1 });
  const [options, memory] = [{ out: [fresh()] }, memoryFor([y], 12)];
  chunksDone = 0;
  await stopped(t, [y], options, { memory });
  await t.throwsAsync(big.open(options.out[0]), { message: /unfinished/ });
  const { results, resumed, tasks } = await finished([y], options, { memory });
  t.true(resumed >= tasks / 2 && resumed < tasks);
  t.is(chunksDone, tasks);
  t.deepEqual(await results[0].read(), await x.add(1).read());
});

test.serial('a job of many stages resumes from any of them, also with another bound', async (t) => {
  const [arrays, expected] = [objectsOf(big, input), objectsOf(rt, x)];
  const [options, memory] = [{ out: [fresh()] }, memoryFor(arrays, 4)];
  for (const part of [0.2, 0.7]) await stopped(t, arrays, options, { memory }, part);
  await stopped(t, arrays, options, { memory: 2 * memory });
  const { results, resumed } = await finished(arrays, options, { memory });
  t.true(resumed > 8);
  for (const [i, result] of results.entries()) t.deepEqual(await result.read(), await expected[i].read());
  t.deepEqual(readdirSync(options.out[0]), ['c', 'zarr.json']);
});

test.serial('a job keeps no chunk of another config, input, tensor or version', async (t) => {
  const path = await stored(x, [16, 16]);
  async function jobOf({ add = 1, factor = 1 }) {
    const [scaled] = big.call('Multiply', [await big.open(path), rt.tensor([factor])]);
    return big.call('Tally', [scaled], { add });
  }
  const memory = memoryFor(await jobOf({}), 6);
  for (const change of [{ add: 2 }, { factor: 3 }, { version: 'new' }, { image: imageOf(41) }]) {
    const { add = 1, factor = 1, version, image = x } = change;
    const options = { out: [fresh()] };
    await stopped(t, await jobOf({}), options, { memory });
    if (image !== x) await save(path, image, { chunks: [16, 16], overwrite: true });
    const { results, resumed } = await finished(await jobOf(change), options, { memory, version });
    t.is(resumed, 0);
    t.deepEqual(await results[0].read(), await image.multiply(factor).add(add).read());
  }
});

test.serial('a job that saves nothing resumes from its scratch, and leaves no chunk there', async (t) => {
  const arrays = big.call('Sum', big.call('Cast', [input], { dtype: 'int32' }));
  const settings = { memory: memoryFor(arrays, 12), scratch: fresh('') };
  await stopped(t, arrays, {}, settings);
  const { results, resumed } = await finished(arrays, {}, settings);
  t.true(resumed > 0);
  t.is(await results[0].toArray(), BigInt((await x.read()).reduce((a, b) => a + b)));
  t.deepEqual(readdirSync(settings.scratch), []);
});

test.serial('a failure gives its cause, frees its tensors, and leaves the array that was there', async (t) => {
  const [path, out] = [await stored(x, [16, 16]), await stored(x)];
  const [checked] = big.call('Map', [input], { code: "(x) => { check(x < 240, 'too bright'); return x; }" });
  const [measured] = big.call('LabelStatistics', [...big.call('Cast', [input], { dtype: 'uint8' }), input], {
    count: 9,
  });
  const [cut] = big.call('Abs', [await big.open(path)]);
  truncateSync(join(path, 'c/1/2'), 10);
  const before = rt.memory();
  await t.throwsAsync(checked.save(out, { overwrite: true }), { code: 'OUT_OF_RANGE', message: /too bright/ });
  await t.throwsAsync(measured.save(out, { overwrite: true }), { code: 'OUT_OF_RANGE', message: /above 'count'/ });
  await t.throwsAsync(cut.save(out, { overwrite: true }), { code: 'BAD_FILE' });
  t.deepEqual(rt.memory(), before);
  t.deepEqual(await (await load(rt, out)).read(), await x.read());
});

test.serial('an array can be replaced by what is computed from it', async (t) => {
  const path = await stored(x, [16, 16]);
  const [y] = big.call('MeanFilter', [await big.open(path)], { radius: 3 });
  const [saved] = await chunked(rt, { memory: memoryFor([y], 6) }).compute([y], { out: [path], overwrite: true });
  t.deepEqual(await saved.read(), await rt.call('MeanFilter', [x], { radius: 3 })[0].read());
});

test.serial('an array of more than 2^32 elements is planned', (t) => {
  const [rows, columns] = [2 ** 17, 2 ** 16].map((stop) => rt.zeros([stop], { dtype: 'uint8' }));
  const [sum] = big.call('Add', [rows.reshape([-1, 1]), columns]);
  const stages = big.plan([...big.call('ArgMax', [sum]), big.call('Label', [sum])[1]]);
  t.true(stages.some(({ tasks }) => tasks > 100));
});

test.serial('an input that was replaced after it was opened is refused, never taken for the old one', async (t) => {
  for (const other of [imageOf(41), rt.zeros([50, 70])]) {
    const path = await stored(x, [16, 16]);
    const opened = await big.open(path);
    await save(path, other, { chunks: [16, 16], overwrite: true });
    for (const array of [opened, ...big.call('Sum', [opened])])
      await t.throwsAsync(array.read(), { code: 'BAD_FILE', message: /replaced after it was opened/ });
  }
});

test.serial('an optional input may be left out before one that is given', async (t) => {
  // With one key, every query gets its value.
  const [queries, value] = [rt.zeros([1, 1, 1, 2]), rt.tensor([[[[3, 5]]]])];
  const [y] = big.call('Attention', [queries, value, value, null, rt.tensor([1], { dtype: 'int32', shape: [] })], {
    causal: true,
  });
  t.deepEqual([...(await y.read())], [3, 5]);
});

test.serial('a chain of 1,000 calls is computed, and a longer one is refused', async (t) => {
  let y = rt.tensor([1, 2]);
  for (let i = 0; i < 1000; i++) [y] = big.call('Add', [y, 1]);
  t.deepEqual([...(await y.read())], [1001, 1002]);
  t.throws(() => big.call('Add', [y, 1]), { code: 'LIMIT', message: /at most 1000 calls/ });
});
