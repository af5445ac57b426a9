// Random tile programs, dtypes, lengths and views against an interpreter. OPYARD_SEEDS=100-5000 runs those seeds instead.
// OPYARD_TILES=large,long,many picks other sizes, and OPYARD_LIMITS=default a GPU with default limits and no subgroups.
import test from 'ava';
import { createRuntime } from 'opyard';
import { defaultDevice } from '../support/gpu-devices.js';
import { seeded } from '../support/random.js';
import { SIDES, tiled, vectorize } from './calls.js';
import { problemOf } from './trial.js';
import { watchfulDevice } from './watchful-device.js';

/** A software adapter takes long over each shader. */
const SEEDS = { cpu: '0-29', gpu: '0-3', watchful: '4-7' };
const SIZES = (process.env.OPYARD_TILES ?? 'usual').split(',');
const CALLS = [
  ...SIZES.map((size) => ['Vectorize', size, vectorize]),
  ...SIZES.filter((size) => size in SIDES).map((size) => ['Tiles', size, tiled]),
];
const rt = await createRuntime({
  devices: ['cpu', 'gpu'],
  plugins: [watchfulDevice({ threads: 64, shuffle: 8, sharedBytes: 2 ** 14 })],
  gpu: process.env.OPYARD_LIMITS === 'default' ? { device: await defaultDevice() } : {},
});

for (const device of Object.keys(SEEDS)) {
  for (const [name, size, callOf] of CALLS) {
    const makeCall = (random, view) => callOf(random, view, size);
    test.serial(`random calls of ${name} (${size}) agree with the interpreter on ${device}`, async (t) => {
      const [first, last] = (process.env.OPYARD_SEEDS ?? SEEDS[device]).split('-').map(Number);
      const problems = [];
      for (let seed = first; seed <= last; seed++) {
        const problem = await rt.scope((scope) => problemOf(scope, name, makeCall, seeded(seed), device));
        if (problem) problems.push(`seed ${seed}: ${problem}`);
      }
      t.is(problems.length, 0, problems.slice(0, 5).join('\n\n'));
    });
  }
}
