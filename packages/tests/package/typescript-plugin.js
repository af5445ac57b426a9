// The life of examples/plugins/typescript: built and checked in one project, and then used in another.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT, run } from '../support/cli.js';
import { env, must, pack } from './installation.js';

const CONSUMER = `
import { createRuntime } from 'opyard';
import signals from 'opyard-signals';

const rt = await createRuntime({ plugins: [signals], devices: ['cpu', 'gpu'] });
for (const device of ['cpu', 'gpu']) {
  const tensor = (...values: number[]) => rt.tensor(values, { device });
  const [x, ones, signal] = [tensor(1, -7), tensor(1, 1), tensor(10, 20, 60)];
  const results = [
    rt.call('Snake', [x], { frequency: 2 }),
    rt.call('SnakeGrad', [ones, x], { frequency: 2 }),
    rt.call('NormalizeGrad', [ones, x, ones]).slice(1),
    rt.call('Interpolate', [signal, tensor(0.5, 1.25, 2)], { trace: 1 }),
  ];
  const values = await Promise.all(results.flat().map((y) => y.read('float32')));
  console.log(device, values.flatMap((each) => Array.from(each, (value) => value.toFixed(3))).join(' '));
  const outside = async () => rt.call('Interpolate', [signal, tensor(2.5)])[0].read();
  await outside().catch((error: Error) => console.log(device, error.message));
}
await rt.dispose();

// @ts-expect-error The package's names bring their types.
export const mistaken = () => rt.call('Snake', [1], { frequency: 'high' });
`;

const snake = (x) => x + Math.sin(2 * x) ** 2 / 2;
const slope = (x) => 1 + Math.sin(4 * x);
const EXPECTED = [snake(1), snake(-7), slope(1), slope(-7), 1 / 5, -7 / 5, 15, 30, 60];

/** Builds the package beside the opyard of `author`, and installs and calls it in `user`. */
export async function tryTypescriptPlugin(t, author, user) {
  const cwd = join(author, 'signals');
  cpSync(join(ROOT, 'examples/plugins/typescript'), cwd, { recursive: true });
  // The checkout's TypeScript and esbuild spare an install.
  const withTools = { ...env, PATH: [join(ROOT, 'node_modules/.bin'), env.PATH].join(delimiter) };
  const script = async (name, ...flags) => {
    const { status, stdout, stderr } = await run('npm', ['run', name, '--', ...flags], { cwd, env: withTools });
    t.is(status, 0, stdout + stderr);
    return stdout;
  };
  await script('build');
  t.notRegex(readFileSync(join(cwd, 'dist/index.js'), 'utf8'), /\bwave\b/, 'the kernel code is minified');
  t.notRegex(await script('check', '--effort', 'quick'), /note:/);
  t.regex(await script('explain'), /@compute/);
  t.regex(await script('bench', '--device', 'cpu', '--seconds', '0'), /cpu +plain-loop +\d/);

  await must(user, 'npm', 'install', await pack(cwd, author));
  const command = ['--plugin', 'opyard-signals', 'call', 'Interpolate', '[1, 3]', '[0.25]', '--json'];
  t.like(JSON.parse(await must(user, 'npx', '--no', '--', 'opyard', ...command)), [{ data: [1.5] }]);

  writeFileSync(join(user, 'signals.ts'), CONSUMER);
  const tsc = [
    join(ROOT, 'node_modules/typescript/bin/tsc'),
    '--ignoreConfig',
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
  ];
  await must(user, process.execPath, ...tsc, 'signals.ts');
  const { status, stdout, stderr } = await run(process.execPath, ['signals.js'], { cwd: user, env });
  t.is(status, 0, stderr);
  for (const device of ['cpu', 'gpu']) {
    t.true(stdout.includes(`${device} ${EXPECTED.map((value) => value.toFixed(3)).join(' ')}\n`), stdout);
    t.regex(stdout, new RegExp(`^${device} .*position 2\\.5 is outside`, 'm'));
  }
  t.is((stdout + stderr).match(/from sample 1 by 0\.25/g)?.length, 2);
}
