import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';
import { fuzzConfigs } from './config-fuzzer.js';

for (const device of DEVICES) {
  test.serial(`a spoilt config or input gives a result or a deliberate OpyardError on ${device}`, async (t) => {
    const before = rt.memory();
    const options = { seed: 1, device, computes: device === 'cpu', goOn: (count) => count < 600 };
    const { accepted, refused, faults } = await fuzzConfigs(rt, options);
    t.deepEqual(faults, []);
    t.true(accepted > 100 && refused > 100);
    t.deepEqual(rt.memory(), before);
  });
}
