import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { publint } from 'publint';
import { codeBlocks } from '../manual/code-blocks.js';
import { ROOT } from '../support/cli.js';
import { copySources, must, pack, projectWith, scratchFolder } from './installation.js';
import { tryTypescriptPlugin } from './typescript-plugin.js';

const folder = scratchFolder();
const source = await copySources(folder);
const git = (...args) => must(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args);
await git('init');
await git('add', '.');
await git('commit', '--no-gpg-sign', '--no-verify', '-m', 'The working tree');

// Both ways build with npm alone.
await must(source, 'npm', 'install', '--ignore-scripts');
const tarball = await pack(source, folder);
const projects = {
  'a tarball': await projectWith(join(folder, 'from-tarball'), tarball),
  git: await projectWith(join(folder, 'from-git'), `git+${pathToFileURL(source).href}`),
};
const project = projects['a tarball'];
test.after.always(() => rmSync(folder, { recursive: true }));

for (const [origin, cwd] of Object.entries(projects)) {
  test.serial(`installed from ${origin}, it runs the README's first example`, async (t) => {
    writeFileSync(join(cwd, 'first.js'), codeBlocks(join(ROOT, 'README.md'))[0].code);
    t.regex(await must(cwd, process.execPath, 'first.js'), /\[ 5, 7, 9 \].*720n/s);
  });

  for (const device of ['cpu', 'gpu']) {
    test.serial(`installed from ${origin}, the command line runs on ${device}`, async (t) => {
      const opyard = (...args) => must(cwd, 'npx', '--no', '--', 'opyard', 'call', ...args, '--device', device);
      await opyard('Add', '[[1, 2], [30, 40]]', '3', '--out', 'y.npy');
      const printed = await opyard('Sum', 'y.npy', '--axis', '0', '--json');
      t.deepEqual(JSON.parse(printed), [{ shape: [2], dtype: 'int64', data: [37, 48] }]);
    });
  }
}

test.serial('publint finds nothing', async (t) => {
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer } });
  // That example is a package of its own, to be copied out. Nothing imports it from here.
  const isOurs = ({ args }) => args.filePath !== './examples/plugins/typescript/package.json';
  t.deepEqual(messages.filter(isOurs), []);
});

test.serial('it has a licence, credits and the manual, and brings no tool of development', (t) => {
  const installed = join(project, 'node_modules');
  t.deepEqual(readdirSync(join(installed, 'opyard')).sort(), [
    'CREDITS.md',
    'LICENSE',
    'README.md',
    'dist',
    'docs',
    'examples',
    'package.json',
  ]);
  const text = readFileSync(join(installed, 'opyard/package.json'), 'utf8');
  t.notRegex(text, /workspace:/);
  t.deepEqual(
    readdirSync(installed).filter((name) => name in JSON.parse(text).devDependencies),
    [],
  );
});

for (const [module, moduleResolution] of [
  ['nodenext', 'nodenext'],
  ['esnext', 'bundler'],
]) {
  test.serial(`the types resolve under ${moduleResolution}, and can be augmented`, async (t) => {
    copyFileSync(new URL('consumer.ts.txt', import.meta.url), join(project, 'consumer.ts'));
    const compilerOptions = { module, moduleResolution, target: 'es2022', strict: true, noEmit: true, types: [] };
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['consumer.ts'] }));
    t.is(await must(project, process.execPath, join(ROOT, 'node_modules/typescript/bin/tsc')), '');
  });
}

test.serial('the TypeScript example is built, minified, installed elsewhere and called by name', (t) =>
  tryTypescriptPlugin(t, projects.git, project),
);
