// The checks that every built-in kernel passes.
import { readdirSync } from 'node:fs';
import test from 'ava';
import { createRuntime, definePlugin, kernel } from 'opyard';
import { checkFunction } from 'opyard/testing';
import { check } from '../conformance/check.js';
import { casesOf } from '../conformance/read-cases.js';
import { plugin, rt } from './runtime.js';

const preferring = await createRuntime({ devices: ['cpu'], plugins: [plugin], prefer: 'native' });

const names = new Set(plugin.kernels.map((each) => each.function));
/** The kernels of these call one of those. */
const CALLERS = ['Dot', 'Einsum', 'ConvTranspose', 'MatMulGrad'];

const files = readdirSync(new URL('../conformance/cases', import.meta.url)).filter((name) => name.endsWith('.jsonl'));
for (const file of files) {
  for (const [name, cases] of casesOf(file.replace('.jsonl', ''), 'cpu')) {
    if (!names.has(name) && !CALLERS.includes(name)) continue;
    test.serial(`${name} gives the values in ${file}`, async (t) => {
      for (const each of cases) await preferring.scope((scope) => check(t, scope, each, 'cpu'));
    });
  }
}

for (const name of names) {
  test.serial(`${name} passes checkFunction`, async (t) => {
    const { failures } = await checkFunction(rt, name, { effort: process.env.OPYARD_EFFORT ?? 'quick' });
    t.deepEqual(
      failures.map(({ message }) => message),
      [],
    );
  });
}

test.serial('checkFunction allows other factors, but not wrong ones', async (t) => {
  for (const [name, spoil] of [
    // The product stays, and the signs are wrong.
    ['Eigh', ([values, vectors]) => [values, vectors.multiply(-1)]],
    // The product stays, and q is not orthonormal.
    ['Qr', ([q, r]) => [q.multiply(2), r.divide(2)]],
    ['Svd', ([u, s, vh]) => [u, s, vh.multiply(-1)]],
  ]) {
    const spoilt = kernel(name, 'cpu', {
      name: 'spoilt',
      priority: -1000,
      // The examples are 2 by 2, and would give it away.
      accepts: ([a]) => a.size > 4,
      calc(inputs, outputs, { config, call, calc }) {
        spoil(call(name, inputs, config)).forEach((each, i) => calc('Copy', [each], [outputs.at(i)]));
      },
    });
    const own = await createRuntime({
      devices: ['cpu'],
      plugins: [definePlugin({ name: 'spoilt', kernels: [spoilt] })],
    });
    t.like(
      (await checkFunction(own, name, { effort: 'quick' })).failures[0],
      { kernel: 'spoilt', check: 'disagreement' },
      name,
    );
  }
});
