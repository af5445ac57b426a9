// Whatever goes wrong in a save, the old file stays whole and nothing is left beside it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import test from 'ava';
import { createRuntime } from 'opyard';
import { load, save } from 'opyard/io';
import { ROOT, run, withFullDisk } from '../support/cli.js';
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
