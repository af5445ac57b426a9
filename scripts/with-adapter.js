// Runs Node with the given arguments where it has a WebGPU adapter. After --optional, it also runs without one.
import { spawnSync } from 'node:child_process';
import { adapterEnvironment } from './adapter.js';

const optional = process.argv[2] === '--optional';
const env = adapterEnvironment();
if (!env) {
  const next = optional ? 'Running on the CPU alone.' : 'This needs a GPU or, on Linux, micromamba or apt-get.';
  console.error(`There is no WebGPU adapter. ${next}`);
  if (!optional) process.exit(1);
}
const { status } = spawnSync(process.execPath, process.argv.slice(optional ? 3 : 2), { env, stdio: 'inherit' });
process.exit(status ?? 1);
