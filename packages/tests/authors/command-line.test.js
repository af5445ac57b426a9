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
  const wrong = "(xs, ys, { calc }) => calc('Map', xs, ys, { code: '(dy, x) => x > 0 ? dy : 0.25' })";
  const byHand = `kernel('MyOpGrad', 'cpu', { name: 'mine', calc: ${wrong} })`;
  writeFileSync(join(folder, 'plugin.js'), source.replace('[portable]', `[portable, ${byHand}]`));
  const broken = await check();
  t.is(broken.status, 1);
  t.regex(broken.stdout, /^FAIL MyOp .*\n {2}gradient: MyOp\(float32\[\d\].*finite differences/);
  const { MyOp, ...others } = JSON.parse((await check('--json', '--functions', 'MyOp')).stdout);
  t.like(MyOp.failures[0], { check: 'gradient', kernel: 'mine', device: 'cpu' });
  t.deepEqual(others, {});
});

test('new --typescript writes a package that compiles and passes its test, and a slip in its code does not compile', async (t) => {
  const cwd = project(t);
  const made = await opyard(['new', 'my-op', '--typescript'], { cwd });
  t.regex(made.stdout, /plugin\.ts\. Run `npm install --save-dev typescript` in the project/, made.stderr);
  const folder = join(cwd, 'my-op');
  const node = (...args) => run(process.execPath, args, { cwd: folder });
  const tsc = () => node(join(ROOT, 'node_modules/typescript/bin/tsc'));
  t.like(await tsc(), { status: 0, stdout: '' });
  const tested = await node('--test');
  t.is(tested.status, 0, tested.stdout);
  t.notRegex(tested.stdout, /Nothing was compared/);
  const called = await opyard(
    ['--plugin', 'my-op', 'call', 'MyOpGrad', '[8.0, 8.0]', '[-2.0, 3.0]', '--slope', '0.25', '--json'],
    { cwd },
  );
  t.deepEqual(JSON.parse(called.stdout)[0].data, [2, 8]);
  const file = join(folder, 'plugin.ts');
  writeFileSync(file, readFileSync(file, 'utf8').replace('this.slope', 'this.slop'));
  t.regex((await tsc()).stdout, /Property 'slop' does not exist/);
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
