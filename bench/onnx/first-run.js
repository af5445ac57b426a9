// node first-run.js CONTENDER DEVICE THREADS WORKLOAD SIZE: prints the milliseconds from a model's bytes to its first result.
import { checkerOf } from '../harness/check.js';
import { dataOf } from '../harness/inputs.js';
import { TOLERANCE, expectedOf } from './expected.js';
import { workloadsOf } from './workloads.js';

const [name, device, count, workload, size] = process.argv.slice(2);
const { bytes, inputs, step, checked } = workloadsOf(size)[workload];
const [file, data, threads] = [bytes(), inputs.map(dataOf), Number(count)];

async function open() {
  if (name !== 'opyard')
    return (await (await import('../peers/onnx-runtime.js')).open({ name, device, threads })).load(file);
  const [{ createRuntime }, { sessionOn }] = await Promise.all([import('opyard'), import('./opyard.js')]);
  return sessionOn(await createRuntime({ devices: [device], threads }), device, file);
}

const start = performance.now();
const result = await step(await open(), data);
const ms = performance.now() - start;

const mismatch = checkerOf(expectedOf(workload, size), TOLERANCE)(checked(result));
if (mismatch) throw new Error(mismatch);
// Some peers leave threads behind.
process.stdout.write(`${ms}\n`, () => process.exit(0));
