// Runs Node with the given arguments where it has a WebGPU adapter. After --optional, it also runs without one.
import { spawnSync } from 'node:child_process';
import { adapterEnvironment } from './adapter.js';

const optional = process.argv[2] === '--optional';
const env = adapterEnvironment();
if (!env && !optional) process.exit(1);
if (!env) console.error('Running on the CPU alone.');
const { status } = spawnSync(process.execPath, process.argv.slice(optional ? 3 : 2), { env, stdio: 'inherit' });
process.exit(status ?? 1);
