// What every WebGPU implementation and every kind of device must pass. Deno runs it too, so it does without ava.
import { readdirSync } from 'node:fs';
import { check } from '../conformance/check.js';
import { casesOf } from '../conformance/read-cases.js';
import { agree } from '../support/agree.js';
import { TOUR, visit } from '../support/shader-tour.js';
import { PATHS, faultOf, tensorsOf } from '../tiles/paths.js';

const FILES = readdirSync(new URL('../conformance/cases/', import.meta.url))
  .filter((name) => name.endsWith('.jsonl'))
  .map((name) => name.replace('.jsonl', ''));

/** The shaders of these depend most on a device's limits and on its subgroups, so none of their cases is left out. */
const TEAMS = ['Vectorize', 'Tiles', 'Accumulate'];

/** Declares with `test(title, run)` the calls that take the tile compiler's rarer paths. */
export function declarePaths(test, rt) {
  for (const [title, make] of Object.entries(PATHS)) {
    test(`${title} on gpu`, (t) =>
      rt.scope(async (scope) => {
        const call = make();
        t.is(await faultOf(call, scope.call(call.name, tensorsOf(scope, call, 'gpu'), call.config)), undefined);
      }));
  }
}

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
      for (const each of cases.filter((_, i) => i % stride === 0 || TEAMS.includes(name)))
        await rt.scope((scope) => check(t, scope, each, 'gpu'));
    });
  }
}
