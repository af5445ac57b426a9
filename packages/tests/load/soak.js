// Mixed calls over many shapes and kernel sources. Prints a line of JSON about memory after each tenth.
// In full: node --expose-gc packages/tests/load/soak.js --device cpu --calls 1000000 --shapes 20000 --sources 5000
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { BufferArgs, createRuntime } from 'opyard';
import { seeded } from '../support/random.js';

const options = Object.fromEntries(['device', 'calls', 'shapes', 'sources'].map((name) => [name, { type: 'string' }]));
const { device, ...counts } = parseArgs({ options }).values;
const [calls, shapes, sources] = [counts.calls, counts.shapes, counts.sources].map(Number);

const CALLS_PER_STEP = 10;
const steps = calls / CALLS_PER_STEP;
const rt = await createRuntime({ devices: [device] });
const random = seeded(8);

function step(s, index) {
  const shape = index % shapes;
  const [rows, columns] = [2 + (shape % 140), 2 + Math.floor(shape / 140)];
  // Every source comes up within the first 40% of the run, so that all that follows should be flat.
  const source = Math.floor((2.5 * index * sources) / steps) % sources;
  const constant = random.int(1, 3);
  const x = s.zeros([rows, columns], { device }).add(constant);
  const [ramp] = s.call('Map', [x], { code: `(x) => x + ${source}` });
  const y = ramp.subtract(source).multiply(x);
  s.calc('Copy', [x.T], new BufferArgs().addArg(y.T, 'add'));
  const [running] = s.call('CumSum', [y.sum({ axis: 0 })]);
  const total = running.max().cast('int32');
  assert.throws(() => s.call('Sum', [x], { axis: 2 + shape }), { code: 'OUT_OF_RANGE' });
  return async () => assert.equal(await total.toArray(), rows * columns * constant * (constant + 1));
}

for (let index = 0; index < steps; index++) {
  await rt.scope(async (s) => {
    const check = step(s, index);
    if (index % 16 === 0) await check();
  });
  if ((index + 1) % (steps / 10) !== 0) continue;
  await rt.sync();
  globalThis.gc();
  const { rss, heapUsed } = process.memoryUsage();
  const megabytes = (bytes) => Math.round(bytes / 1e5) / 10;
  const sample = { calls: (index + 1) * CALLS_PER_STEP, rss: megabytes(rss), heap: megabytes(heapUsed) };
  console.log(JSON.stringify({ ...sample, ...rt.memory()[device] }));
}
await rt.dispose();
