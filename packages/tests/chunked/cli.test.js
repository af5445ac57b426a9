import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { load, openZarr, save } from 'opyard/io';
import { opyard, run } from '../support/cli.js';
import { rt } from '../support/runtime.js';
import { fresh, stored } from './arrays.js';

const values = Array.from({ length: 40 * 60 }, (_, i) => (i * i * 37) % 251);
const x = rt.tensor(values, { shape: [40, 60], dtype: 'uint16' });
const input = await stored(x, [16, 32], { compression: 'gzip' });
const contentOf = async (path) => (await load(rt, path)).read();

test('call runs from Zarr to Zarr, and replaces an output only when asked', async (t) => {
  const out = fresh();
  const words = ['call', 'GaussianBlur', input, '--out', out, '--memory', '96KiB'];
  t.like(await opyard([...words, '--sigma', '2']), { status: 0, stdout: '' });
  t.regex((await opyard([...words, '--sigma', '1'])).stderr, /It exists.*--overwrite/);
  t.deepEqual(await contentOf(out), await rt.call('GaussianBlur', [x], { sigma: 2 })[0].read());

  const again = await opyard([...words, '--sigma', '1', '--overwrite', '--chunks', '10,20', '--compression', 'zstd']);
  t.is(again.status, 0, again.stderr);
  t.deepEqual(await contentOf(out), await rt.call('GaussianBlur', [x], { sigma: 1 })[0].read());
  t.deepEqual((await openZarr(out)).chunks, [10, 20]);
  t.regex(readFileSync(join(out, 'zarr.json'), 'utf8'), /zstd/);
});

test('call prints the outputs that it does not save, and mixes Zarr with other files', async (t) => {
  const [labels, small, sums] = [fresh(), fresh('.npy'), fresh('.npy')];
  await save(small, rt.tensor(values.slice(0, 60)));
  const [labelled] = await Promise.all([
    opyard(['call', 'Label', input, '--out', labels, '--json']),
    opyard(['call', 'MatMul', input, small, '--out', sums]),
  ]);
  const [expected, count] = rt.call('Label', [x]);
  t.deepEqual(JSON.parse(labelled.stdout), [
    { out: labels },
    { shape: [], dtype: 'int32', data: [await count.toArray()] },
  ]);
  t.deepEqual(await contentOf(labels), await expected.read());
  const rows = Array.from({ length: 40 }, (_, i) => values.slice(60 * i, 60 * i + 60));
  t.deepEqual(
    [...(await contentOf(sums))],
    rows.map((row) => row.reduce((sum, value, k) => sum + value * values[k], 0)),
  );
});

test('call refuses what cannot work before it starts', async (t) => {
  const out = fresh();
  const cases = [
    [['Fft', input, '--out', out, '--memory', '20KiB'], /needs \d+KiB of memory.*Fft cannot be split/],
    [['Sum', input, '--out', fresh('.xyz')], /\.xyz/],
    [['Abs', '[1]', '--memory', '1GiB'], /--memory is for a call on Zarr/],
  ];
  const results = await Promise.all(cases.map(([words]) => opyard(['call', ...words])));
  for (const [i, { status, stderr }] of results.entries()) {
    t.is(status, 1);
    t.regex(stderr, cases[i][1]);
  }
  t.false(existsSync(out));
});

test("a plug-in splits, keeps its own flags, and shows a long job's progress", async (t) => {
  const [plugin, out] = [fresh('.mjs'), fresh()];
  writeFileSync(
    plugin,
    `import { defineFunction, definePlugin, kernel, z } from 'opyard';
    const Raise = defineFunction({
      name: 'Raise', inputs: ['x'], outputs: ['y'], config: z.object({ memory: z.int() }),
      infer: ([x]) => [x], chunking: { halo: () => 0 },
    });
    // Each chunk takes an hour, by this clock.
    let hours = 0;
    performance.now = () => 3.6e6 * hours;
    const raise = kernel(Raise, 'any', {
      calc: (xs, ys, { config, calc }) => (hours++, calc('Add', [xs.at(0), config.memory], ys)),
    });
    export default definePlugin({ name: 'raise', functions: [Raise], kernels: [raise] });`,
  );
  const words = ['call', 'Raise', input, '--plugin', plugin, '--memory', '5', '--zarr-memory', '16KiB', '--out', out];
  const { stderr } = await opyard(words);
  t.regex(stderr, /^\d+%, \d+ h \d+ min left: Raise, \d of \d+ tasks$/m);
  t.deepEqual(
    [...(await contentOf(out))],
    values.map((value) => value + 5),
  );
});

test('the example counts the objects of a generated stack', async (t) => {
  const [stack, folder] = [fresh(), fresh('')];
  const node = (name, ...words) => run(process.execPath, [`examples/count-objects/${name}.js`, ...words]);
  t.regex((await node('generate', stack, '--shape', '90,46,135')).stdout, /: 6 objects/);
  const { stdout } = await node('main', stack, '--memory', '24MiB', '--device', 'cpu', '--out', folder);
  t.regex(stdout, /: 6 objects above/);
  const table = readFileSync(/Wrote (.*\.csv)/.exec(stdout)[1], 'utf8');
  const cells = table
    .trim()
    .split('\n')
    .slice(1)
    .map((line) =>
      line
        .split(',')
        .slice(-3)
        .map((at) => Math.floor(at / 45))
        .join(),
    );
  t.deepEqual(cells.sort(), ['0,0,0', '0,0,1', '0,0,2', '1,0,0', '1,0,1', '1,0,2']);
});
