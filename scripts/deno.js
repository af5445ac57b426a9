// Runs the GPU's conformance cases on Deno, which it fetches from conda-forge into .adapters. It passes on Deno's flags.
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { adapterEnvironment } from './adapter.js';
import { installFromConda } from './conda.js';

const cwd = fileURLToPath(new URL('..', import.meta.url));
const folder = join(cwd, '.adapters/deno');
const deno = join(folder, 'bin/deno');

if (!existsSync(deno)) {
  rmSync(folder, { recursive: true, force: true });
  installFromConda(folder, ['deno=2']);
}
const adapter = adapterEnvironment();
if (!adapter) process.exit(1);
const flags = ['--allow-all', '--unstable-webgpu', '--no-check', '--no-lock', '--parallel', ...process.argv.slice(2)];
const halves = [1, 2].map((half) => `packages/tests/portability/deno-${half}.js`);
// As under ava, lavapipe does not optimise shaders that run once.
const env = { GALLIVM_PERF: 'nopt', ...adapter, DENO_NO_UPDATE_CHECK: '1' };
const { status } = spawnSync(deno, ['test', ...flags, ...halves], { cwd, env, stdio: 'inherit' });
process.exit(status ?? 1);
