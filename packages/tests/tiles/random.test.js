// Random tile programs, dtypes, lengths and views against an interpreter. OPYARD_SEEDS=100-5000 runs those seeds instead.
import test from 'ava';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { tiled, vectorize } from './calls.js';
import { problemOf } from './trial.js';

/** A software adapter takes long over each shader. */
const SEEDS = { cpu: '0-29', gpu: '0-3' };

for (const device of DEVICES) {
  for (const [name, makeCall] of Object.entries({ Vectorize: vectorize, Tiles: tiled })) {
    test.serial(`random calls of ${name} agree with the interpreter on ${device}`, async (t) => {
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
