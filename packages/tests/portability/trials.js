// What every WebGPU implementation and every kind of device must pass. Deno runs it too, so it does without ava.
import { readdirSync } from 'node:fs';
import { check } from '../conformance/check.js';
import { casesOf } from '../conformance/read-cases.js';
import { agree } from '../support/agree.js';
import { TOUR, visit } from '../support/shader-tour.js';

const FILES = readdirSync(new URL('../conformance/cases/', import.meta.url))
  .filter((name) => name.endsWith('.jsonl'))
  .map((name) => name.replace('.jsonl', ''));

/** Declares with `test(title, run)` the tour of the shaders, and one in `stride` of each Function's conformance cases. */
export function declareTrials(test, rt, stride) {
  for (const title of Object.keys(TOUR)) {
    test(`${title} gives the CPU's values on gpu`, async (t) => {
      const [found, expected] = [await visit(rt, title, 'gpu'), await visit(rt, title, 'cpu')];
      found.forEach((values, i) => agree(t, values, expected[i], `output ${i}`, 1e-3));
    });
  }
  const byName = new Map();
  for (const [name, cases] of FILES.flatMap((file) => [...casesOf(file, 'gpu')]))
    byName.set(name, [...(byName.get(name) ?? []), ...cases]);
  for (const [name, cases] of byName) {
    test(`${name} gives the expected values on gpu`, async (t) => {
      for (const each of cases.filter((_, i) => i % stride === 0))
        await rt.scope((scope) => check(t, scope, each, 'gpu'));
    });
  }
}
