// Whatever goes wrong in a save, the old file stays whole and nothing is left beside it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import test from 'ava';
import { createRuntime } from 'opyard';
import { fromBytes, load, save, toBytes } from 'opyard/io';
import { ROOT, run, withFullDisk } from '../support/cli.js';
import { DEVICES, rt as both } from '../support/runtime.js';
import { scratchFolder } from '../support/scratch.js';
import { contentOf, expected, pattern } from './pattern.js';

const rt = await createRuntime({ devices: ['cpu'] });
const make = (dtype, shape) => rt.tensor(pattern(dtype, shape), { dtype, shape });

test('a failed save leaves the old file whole and nothing beside it', async (t) => {
  const folder = scratchFolder(t);
  const path = join(folder, 'a b.PNG');
  writeFileSync(path, 'old');
  mkdirSync(join(folder, 'folder.npy'));
  await t.throwsAsync(save(path, make('float32', [2, 2])), { code: 'DTYPE_MISMATCH', message: /Cast/ });
  await t.throwsAsync(save(path, make('uint8', [2, 2, 5])), { code: 'SHAPE_MISMATCH' });
  await t.throwsAsync(save(join(folder, 'folder.npy'), make('uint8', [2])), { code: 'BAD_FILE', message: /written/ });
  t.is(readFileSync(path, 'utf8'), 'old');
  t.deepEqual(readdirSync(folder).sort(), ['a b.PNG', 'folder.npy']);
  await save(path, make('uint8', [2, 2]));
  t.deepEqual(await contentOf(await load(rt, path)), expected('uint8', [2, 2]));
});

test('on a full disk, saving fails in every format and keeps the old file', async (t) => {
  const folder = scratchFolder(t);
  const names = ['csv', 'json', 'npy', 'npz', 'png', 'tif', 'tsv', 'txt'].map((extension) => `a.${extension}`);
  for (const name of names) writeFileSync(join(folder, name), 'old');
  const code = `
    import { randomBytes } from 'node:crypto';
    import { createRuntime } from 'opyard';
    import { save } from 'opyard/io';
    const rt = await createRuntime({ devices: ['cpu'] });
    const noise = rt.tensor(new Uint8Array(randomBytes(10000)), { shape: [100, 100] });
    for (const path of process.argv.slice(1)) await save(path, noise).catch((error) => console.log(error.code));`;
  const paths = [...names, 'new.csv'].map((name) => join(folder, name));
  const result = await withFullDisk(['--input-type=module', '-e', code, ...paths]);
  t.deepEqual(result, { status: 0, stdout: 'BAD_FILE\n'.repeat(paths.length), stderr: '' });
  t.deepEqual(readdirSync(folder).sort(), names);
  for (const name of names) t.is(readFileSync(join(folder, name), 'utf8'), 'old');
});

test('a program that is interrupted while it saves leaves no draft', async (t) => {
  const folder = scratchFolder(t);
  writeFileSync(join(folder, 'a.npy'), 'old');
  // The program signals itself when the draft appears, long before its 64 MB are written.
  const code = `
    import { watch } from 'node:fs';
    import { createRuntime } from 'opyard';
    import { save } from 'opyard/io';
    const rt = await createRuntime({ devices: ['cpu'] });
    watch(process.argv[1]).once('change', () => process.kill(process.pid, 'SIGINT'));
    await save(process.argv[1] + '/a.npy', rt.zeros([2 ** 24]));`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', code, folder], { cwd: ROOT });
  t.deepEqual(await once(child, 'exit'), [null, 'SIGINT']);
  t.deepEqual(readdirSync(folder), ['a.npy']);
  t.is(readFileSync(join(folder, 'a.npy'), 'utf8'), 'old');
});

test('a save goes through a link and into a pipe, and keeps the mode', async (t) => {
  const folder = scratchFolder(t);
  const [file, link, pipe] = ['file.csv', 'link.csv', 'pipe.csv'].map((name) => join(folder, name));
  writeFileSync(file, 'old');
  chmodSync(file, 0o660);
  symlinkSync(file, link);
  await save(link, rt.tensor([1, 2]));
  t.deepEqual([readFileSync(file, 'utf8'), lstatSync(file).mode & 0o777], ['1\n2\n', 0o660]);
  t.true(lstatSync(link).isSymbolicLink());
  await run('mkfifo', [pipe]);
  const [text] = await Promise.all([readFile(pipe, 'utf8'), save(pipe, rt.tensor([3]))]);
  t.deepEqual([text, lstatSync(pipe).isFIFO()], ['3\n', true]);
});

test('of two saves to one path the later wins, and the longest name can be saved', async (t) => {
  const path = join(scratchFolder(t), `${'n'.repeat(251)}.npy`);
  await Promise.all([save(path, rt.zeros([2 ** 20])), save(path, make('uint8', [2]))]);
  t.deepEqual(await contentOf(await load(rt, path)), expected('uint8', [2]));
});

test('more arrays than a .npz file can list are refused', async (t) => {
  const one = make('uint8', [1]);
  const arrays = Object.fromEntries(Array.from({ length: 65536 }, (_, i) => [`a${i}`, one]));
  await t.throwsAsync(save(join(scratchFolder(t), 'many.npz'), arrays), { code: 'LIMIT', message: /65,535/ });
});

test('the later of two saves wins, though the earlier one waits for its values, on gpu', async (t) => {
  const path = join(scratchFolder(t), 'a.csv');
  const [slow, refused] = [both.tensor([1], { device: 'gpu' }), both.zeros([1, 1, 1])];
  const saves = await Promise.allSettled([slow, refused, both.tensor([2])].map((x) => save(path, x)));
  t.deepEqual(
    saves.map(({ reason }) => reason?.code),
    [undefined, 'SHAPE_MISMATCH', undefined],
  );
  t.is(readFileSync(path, 'utf8'), '2\n');
});

for (const device of DEVICES) {
  test(`files take their tensors and options as of the call on ${device}`, async (t) => {
    const folder = scratchFolder(t);
    const [x, header] = [both.zeros([1, 2], { dtype: 'int32', device }), ['a', 'b']];
    const written = [1, 2].flatMap((n) => {
      x.write([n, 10 * n]);
      header[0] = `a${n}`;
      return [save(join(folder, `${n}.csv`), x, { header }), toBytes('npz', { x, turned: x.T })];
    });
    x.dispose();
    const [, archive] = await Promise.all(written);
    t.is(readFileSync(join(folder, '1.csv'), 'utf8'), 'a1,b\n1,10\n');
    t.is(readFileSync(join(folder, '2.csv'), 'utf8'), 'a2,b\n2,20\n');

    const options = { columns: [0], device };
    const loads = [load(both, join(folder, '1.csv'), options), fromBytes(both, archive, 'npz:turned', options)];
    options.columns[0] = 1;
    options.device = 'none';
    archive.fill(0);
    const values = await Promise.all(loads.map(async (loading) => (await loading).toArray()));
    t.deepEqual(values, [[[1]], [[1], [10]]]);
  });
}
