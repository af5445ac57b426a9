// How the command line reads its inputs, and that it never loses an output in silence.
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { FILES, pattern } from '../io/pattern.js';
import { ROOT, opyard, withFullDisk } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const cwd = scratchFolder();
copyFileSync(new URL('cells.ome.tif', FILES), join(cwd, 'cells.tif'));
writeFileSync(join(cwd, 'birds.txt'), 'kind\x1b:mass:length\nfinch:20:NA\ncrow:500:45\n');

async function output(t, line) {
  const { status, stdout, stderr } = await opyard(line.split(' '), { cwd });
  t.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return stdout;
}

test.serial('call takes the options of loading as flags', async (t) => {
  const line = 'call Negative --columns length,1 birds.txt --missing=nan --separator : --skip-footer 0 --json';
  t.like(JSON.parse(await output(t, line)), [{ shape: [2, 2], data: ['NaN', -20, -45, -500] }]);
  t.regex(await output(t, 'call Max --axes cells.tif --axis 1'), /^uint8\[2,5,7\]/);
});

test.serial('a Function keeps a flag that loading has too', async (t) => {
  t.regex(await output(t, 'call Transpose cells.tif --axes 2,0,1'), /^uint8\[7,6,5\]/);
  t.regex(await output(t, 'call Transpose cells.tif --load-axes --axes 1,0,2,3'), /^uint8\[3,2,5,7\]/);
  const slip = await opyard(['call', 'Sum', 'cells.tif', '--axes', '0'], { cwd });
  t.regex(slip.stderr, /no flag --axes.*--axis/);
});

test.serial('inspect shows an image and a table', async (t) => {
  t.is(
    await output(t, 'inspect cells.tif'),
    'uint8[6,5,7]\naxes: IYX\nwith --axes: uint8[2,3,5,7], CZYX\npixel sizes: Z 300 nm, Y 0.5 µm, X 0.25 µm\n',
  );
  t.like(JSON.parse(await output(t, 'inspect cells.tif --axes --json')), [{ shape: [2, 3, 5, 7], axes: 'CZYX' }]);
  t.is(
    await output(t, 'inspect birds.txt --separator :'),
    'float64[2,3]\ncolumns:\n  0  kind    text\n  1  mass    numbers\n  2  length  numbers, 1 missing\n',
  );
});

const RAMPS = ['call', 'Map', `[${Array.from({ length: 100 }, (_, i) => i).join()}]`, '--code', '(x) => [x, x * 1e9]'];

for (const [what, args, message, redirect] of [
  ['a second --out on a full disk', [...RAMPS, '--out', 'old.csv', '--out', 'b.csv'], /b.csv: .*file too large/],
  ['a second --out in the wrong format', [...RAMPS, '--out', 'old.csv', '--out', 'b.png'], /b.png: A PNG/],
  ['one --out named twice', [...RAMPS, '--out', 'old.csv', '--out', './old.csv'], /named twice/],
  ['new on a full disk', ['new', 'deep/my-op'], /plugin.js: .*file too large/],
  ['printing to a file on a full disk', [...RAMPS, '--json'], /output cannot be written: file too large/, '> log'],
  ['printing to a full device', [...RAMPS, '--json'], /output cannot be written: no space left/, '> /dev/full'],
]) {
  test.serial(`${what} fails, says why, and changes no file`, async (t) => {
    const folder = scratchFolder(t);
    for (const name of ['log', 'old.csv']) writeFileSync(join(folder, name), 'old');
    const { status, stdout, stderr } = await withFullDisk([`${ROOT}dist/node/cli.js`, ...args], {
      cwd: folder,
      redirect,
    });
    t.deepEqual({ status, stdout }, { status: 1, stdout: '' });
    t.regex(stderr, message);
    t.regex(stderr, /^error: .*\n$/);
    t.deepEqual(readdirSync(folder).sort(), ['log', 'old.csv']);
    t.is(readFileSync(join(folder, 'old.csv'), 'utf8'), 'old');
  });
}

test('convert takes a stack to Zarr and back, and replaces nothing unasked', async (t) => {
  const own = { cwd: scratchFolder(t) };
  const line = (words) => opyard(words.split(' '), own);
  const stack = join(cwd, 'cells.tif');
  t.like(await line(`convert ${stack} a.zarr --axes --chunks 1,2,4,4 --compression blosc --memory 1MiB`), {
    status: 0,
  });
  const [outline, refusal] = await Promise.all([
    line('inspect a.zarr'),
    line(`convert ${stack} a.zarr`),
    line('convert a.zarr a.npy'),
  ]);
  t.is(outline.stdout, 'uint8[2,3,5,7]\nchunks: 1,2,4,4\n');
  t.regex(refusal.stderr, /^error: a.zarr: It exists.*--overwrite/);
  t.deepEqual([...readFileSync(join(own.cwd, 'a.npy')).subarray(-210)], pattern('uint8', [210]));
});
