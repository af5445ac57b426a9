// The commands that look into kernels.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { wgslOf } from 'opyard/gpu';
import { opyard } from '../support/cli.js';
import { rt } from '../support/runtime.js';
import { scratchFolder } from '../support/scratch.js';

const SOFTPLUS = ['--plugin', 'examples/plugins/softplus.js'];
const SCALE = ['--plugin', 'examples/plugins/scale.js'];
/** Hides the drivers from Vulkan's loader. Other systems keep their adapter. */
const NO_ADAPTER = { env: { ...process.env, VK_ICD_FILENAMES: '/none', VK_DRIVER_FILES: '/none' } };

async function json(t, args, options) {
  const { status, stdout, stderr } = await opyard([...args, '--json'], options);
  t.is(status, 0, stderr);
  return JSON.parse(stdout);
}

test('explain shows every stage on both devices, and with no adapter the WGSL that a real one gets', async (t) => {
  const code = '(x) => x * x + 1';
  const [cpu, gpu] = await json(t, ['explain', 'Map', 'float32[1001]', '--code', code], NO_ADAPTER);
  const stages = ['calls', 'tree', 'lowered', 'optimised', 'schedule'];
  t.deepEqual(
    cpu.sections.map(({ stage }) => stage),
    [...stages, 'wasm'],
  );
  t.deepEqual(
    gpu.sections.map(({ stage }) => stage),
    [...stages, 'launches', 'wgsl'],
  );
  t.regex(cpu.sections.at(-1).text, /f32x4\.mul/);
  t.regex(gpu.sections.at(-2).text, /^shader 1 on \[\d+, 1, 1\] workgroups$/);
  if (process.platform === 'linux') t.regex(gpu.adapter, /no adapter/);
  const [real] = wgslOf(rt, () => rt.call('Map', [rt.zeros([1001], { device: 'gpu' })], { code }));
  t.is(gpu.sections.at(-1).text, real);
});

test('explain picks stages, and names the kernels that declined', async (t) => {
  const { stdout } = await opyard([
    ...SCALE,
    'explain',
    'Scale',
    '[1.5]',
    '--factor',
    '2',
    '--stage',
    'calls',
    '--device',
    'gpu',
  ]);
  t.regex(stdout, /^# Scale on gpu .*kernel 'portable'\n'wgsl' declined: .*\n\n## calls\n.*Scale.*\n .*Map.*\n$/);
});

test('bench times each kernel that takes the call, beside a copy', async (t) => {
  const flags = ['--shape', '64,32', '--input-dtype', 'float64', '--factor', '2', '--seconds', '0'];
  const { call, rows } = await json(t, [...SCALE, 'bench', 'Scale', ...flags]);
  t.is(call, 'Scale(float64[64,32])');
  const named = (test) =>
    rows
      .filter(test)
      .map(({ device, kernel }) => `${device} ${kernel}`)
      .sort();
  const timed = [
    'cpu a plain copy',
    'cpu matrix',
    'cpu portable',
    'cpu typed-arrays',
    'gpu a plain copy',
    'gpu portable',
  ];
  t.deepEqual(
    named(({ ms }) => ms > 0),
    timed,
  );
  t.deepEqual(
    named(({ chosen }) => chosen),
    ['cpu matrix', 'gpu portable'],
  );
  t.regex(rows.find(({ kernel }) => kernel === 'wgsl').declined, /^[^']*float32[^']*$/);
  for (const { ms, gbPerSecond } of rows.filter((row) => row.ms))
    t.is(Math.round(gbPerSecond * ms * 1e6), 2 * 8 * 64 * 32);
});

test('explain and bench say what is wrong with their arguments', async (t) => {
  const mistakes = [
    [['bench', 'Sum'], /Give the inputs \(x\) by --shape/],
    [['bench', 'Sum', '--shape', '3,a'], /A shape is whole numbers/],
    [['explain', 'Sum', 'flaot32[3]'], /Did you mean 'float32'/],
    [['explain', 'Sum', '[1]', '--stage', 'ir'], /--stage is one of/],
  ];
  for (const [args, message] of mistakes) {
    const { status, stderr } = await opyard([...args, '--device', 'cpu']);
    t.is(status, 1);
    t.regex(stderr, message);
  }
});

test('--plugin takes the name of a package that is installed around the folder', async (t) => {
  const project = scratchFolder(t);
  const [folder, cwd] = [join(project, 'node_modules/@acme/ops'), join(project, 'deeper')];
  for (const each of [folder, cwd]) mkdirSync(each, { recursive: true });
  const manifest = { name: '@acme/ops', type: 'module', exports: { import: './main.js' } };
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  const source = new URL(`../../../${SOFTPLUS[1]}`, import.meta.url).href;
  writeFileSync(join(folder, 'main.js'), `export { default } from '${source}';`);
  t.like(await json(t, ['--plugin', '@acme/ops', 'call', 'Softplus', '[200]'], { cwd }), [{ data: [200] }]);
  const { stderr } = await opyard(['--plugin', '@acme/other', 'list'], { cwd });
  t.regex(stderr, /@acme\/other does not exist, as a file or as an installed package/);
});
