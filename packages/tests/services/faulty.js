// A plug-in whose kernel misbehaves as the environment of its worker says.
import { appendFileSync } from 'node:fs';
import { defineFunction, definePlugin, kernel, z } from 'opyard';

const Double = defineFunction({
  name: 'Double',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: ['int32'],
  config: z.object({ refuse: z.int().optional(), hold: z.int().default(0), log: z.string().optional() }),
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  chunking: { halo: () => 0 },
});

let calls = 0;

function calc(inputs, outputs, { config: { refuse, hold, log } }) {
  const [x, y] = [inputs.at(0).array('cpu'), outputs.at(0).array('cpu')];
  if (++calls === Number(process.env.KILLED_AT)) process.kill(process.pid, 'SIGKILL');
  if (x.includes(refuse)) throw new Error(`${refuse} is not welcome`);
  if (log) appendFileSync(log, `${x[0]}\n`);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, hold);
  for (let i = 0; i < x.length; i++) y[i] = 2 * x[i];
}

export default definePlugin({ name: 'faulty', functions: [Double], kernels: [kernel(Double, 'cpu', { calc })] });
