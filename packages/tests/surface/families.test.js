import { readFileSync, readdirSync } from 'node:fs';
import test from 'ava';
import { createRuntime } from 'opyard/core';
import { FAMILIES, kilobytesOf } from '../../../scripts/sizes.js';
import { ROOT } from '../support/cli.js';
import { DEVICES, rt as whole } from '../support/runtime.js';

/** The Functions that a family's kernels import or call by name, on any path through them. */
function functionsUsedBy(family) {
  const folder = `${ROOT}packages/ops/src/${family}/`;
  const text = readdirSync(folder, { recursive: true })
    .map((name) => folder + name)
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(path, 'utf8'));
  const words = text
    .join('')
    .match(/^import \{[^}]*\}|\bcal[cl]\('\w+'/gm)
    .join()
    .match(/\w+/g);
  return whole.functions().filter((name) => words.includes(name));
}

for (const family of FAMILIES) {
  test.serial(`opyard/ops/${family} brings its Functions, their kernels and all that they call`, async (t) => {
    const { default: taken, ...handles } = await import(`opyard/ops/${family}`);
    const rt = await createRuntime({ families: [taken] });
    t.teardown(() => rt.dispose());
    t.deepEqual(
      functionsUsedBy(family).filter((name) => !rt.functions().includes(name)),
      [],
    );
    for (const name of Object.keys(handles)) {
      const devicesOf = (runtime) => new Set(runtime.describe(name).kernels.map(({ device }) => device));
      t.deepEqual(devicesOf(rt), devicesOf(whole), name);
    }
  });
}

for (const device of DEVICES) {
  test.serial(`opyard/core alone has a tensor's methods, and no other family on ${device}`, async (t) => {
    const rt = await createRuntime();
    t.teardown(() => rt.dispose());
    const x = rt.tensor([1, 2, 30, 40], { shape: [2, 2], device });
    t.deepEqual(await x.T.add(1).cast('int32').max({ axis: 1 }).toArray(), [31, 41]);
    t.throws(() => rt.call('MatMul', [x, x]), { code: 'UNKNOWN_FUNCTION' });
  });
}

test.serial('an application does not pay for the families that it leaves', async (t) => {
  const [one, all] = [await kilobytesOf('opyard/core', 'opyard/ops/order'), await kilobytesOf('opyard')];
  t.true(one < all - 30, `${one} kB of ${all}`);
});
