// node bench/onnx/expected.js writes expected.json: what native ONNX Runtime gives for each workload.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { dataOf } from '../harness/inputs.js';
import { installPeers } from '../harness/install.js';
import { workloadsOf } from './workloads.js';

const FILE = new URL('expected.json', import.meta.url);

/** The most that a checked value may differ by. */
export const TOLERANCE = 0.005;

/** The values that are checked of a workload. */
export const expectedOf = (name, size) => JSON.parse(readFileSync(FILE, 'utf8'))[size][name].split(' ').map(Number);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  installPeers();
  const { open } = await import('../peers/onnx-runtime.js');
  const { load } = await open({ name: 'ort-native', device: 'cpu', threads: 1 });
  const all = { full: {}, smoke: {} };
  for (const size of Object.keys(all)) {
    for (const [name, { bytes, inputs, step, checked }] of Object.entries(workloadsOf(size))) {
      const values = checked(await step(await load(bytes()), inputs.map(dataOf)));
      all[size][name] = values.map((value) => value.toFixed(4)).join(' ');
    }
  }
  writeFileSync(FILE, `${JSON.stringify(all, null, 2)}\n`);
}
