import { mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { ROOT, opyard, run } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

/** An empty project in which opyard is installed. */
function project(t) {
  const cwd = scratchFolder(t);
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/opyard'), 'junction');
  return cwd;
}

test('new writes a package whose test passes, and check catches a mistake made in it', async (t) => {
  const cwd = project(t);
  const made = await opyard(['new', 'my-op'], { cwd });
  t.like(made, { status: 0, stderr: '' });
  t.notRegex(made.stdout, /npm install/, 'the project has opyard already');
  const folder = join(cwd, 'my-op');
  t.like(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')), { name: 'my-op', exports: './plugin.js' });
  const tested = await run(process.execPath, ['--test'], { cwd: folder });
  t.is(tested.status, 0, tested.stdout);
  t.regex(tested.stdout, /MyOpGrad passes its checks on cpu/);

  const check = (...flags) => opyard(['check', './plugin.js', '--devices', 'cpu', ...flags], { cwd: folder });
  t.regex(
    (await opyard(['check', 'my-op', '--devices', 'cpu'], { cwd })).stdout,
    /^ok +MyOp \(\d+ runs\)\n  note: Nothing was compared .*\nok +MyOpGrad/,
  );
  const source = readFileSync(join(folder, 'plugin.js'), 'utf8');
  t.true(source.trimEnd().split('\n').length <= 40);
  writeFileSync(join(folder, 'plugin.js'), source.replace('slope * dy', 'slope'));
  const broken = await check();
  t.is(broken.status, 1);
  t.regex(broken.stdout, /^FAIL MyOp .*\n {2}gradient: MyOp\(float32\[\d\].*finite differences/);
  const { MyOp, ...others } = JSON.parse((await check('--json', '--functions', 'MyOp')).stdout);
  t.like(MyOp.failures[0], { check: 'gradient', kernel: 'portable', device: 'cpu' });
  t.deepEqual(others, {});
});

test('new refuses a bad name or a folder in use, and writes nothing', async (t) => {
  const cwd = project(t);
  mkdirSync(join(cwd, 'taken'));
  writeFileSync(join(cwd, 'taken/plugin.js'), 'mine');
  const refusals = { taken: /not an empty folder/, "it's": /cannot name a Function/, 'mat-mul': /is a built-in/ };
  for (const [name, message] of Object.entries(refusals)) {
    const { status, stderr } = await opyard(['new', name], { cwd });
    t.is(status, 1);
    t.regex(stderr, message);
  }
  t.deepEqual(readdirSync(cwd).sort(), ['node_modules', 'taken']);
  t.is(readFileSync(join(cwd, 'taken/plugin.js'), 'utf8'), 'mine');
});

test('check holds a kernel to the plain function that --reference exports under its name', async (t) => {
  const file = join(scratchFolder(t), 'plain.mjs');
  writeFileSync(file, 'export const Softplus = ([x]) => [x.data.map((value) => Math.max(value, 0))];');
  const flags = ['--functions', 'Softplus', '--devices', 'cpu', '--effort', 'quick', '--reference', file];
  const { status, stdout } = await opyard(['check', 'examples/plugins/softplus.js', ...flags]);
  t.is(status, 1);
  t.regex(stdout, /disagreement: .*but the reference gives/);
});

test('check says what is wrong with its arguments', async (t) => {
  t.regex((await opyard(['check', 'nowhere.js'])).stderr, /nowhere.js does not exist/);
  const misspelt = await opyard(['check', 'examples/plugins/softplus.js', '--functions', 'Softplsu']);
  t.regex(misspelt.stderr, /Did you mean 'Softplus'/);
});
