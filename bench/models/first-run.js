// node first-run.js WORKLOAD DEVICE SIZE: prints the milliseconds of a first step in a fresh process, once it is checked.
import { createRuntime } from 'opyard';
import { checkerOf } from '../harness/check.js';
import { dataOf } from '../harness/inputs.js';
import { TOLERANCE, expectedOf } from './expected.js';
import { POOL, SIZES } from './sizes.js';
import { WORKLOADS, take } from './workloads.js';

const [name, device, size] = process.argv.slice(2);
const rt = await createRuntime({ devices: [device] });
const workload = WORKLOADS[name](rt, rt.tensor(dataOf(POOL, 0), { device }), SIZES[size]);
await rt.sync();

const start = performance.now();
const results = await take(workload);
const ms = performance.now() - start;

const mismatch = checkerOf(expectedOf(name, size), TOLERANCE)(await workload.checked(results));
await rt.dispose();
if (mismatch) throw new Error(mismatch);
console.log(ms);
