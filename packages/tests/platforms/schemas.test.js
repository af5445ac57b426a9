// Config schemas from the author's own zod, in its real releases.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { createRuntime, defineFunction, definePlugin, kernel, z } from 'opyard';
import { ROOT, opyard } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const RELEASES = ['zod-4.0', 'zod-4.1', 'zod-4.2', 'zod'];
const NAMES = RELEASES.flatMap((release) => [release, `${release}/mini`]);
const PACKAGES = await Promise.all(NAMES.map(async (name) => [name, await import(name)]));

async function runtimeWith(t, config) {
  const Stretch = defineFunction({ name: 'Stretch', inputs: ['x'], outputs: ['y'], config, infer: ([x]) => [x] });
  const portable = kernel(Stretch, 'any', {
    calc: ([x], outputs, { config: { by }, calc }) => calc('Multiply', [x, by], outputs),
  });
  const plugins = [definePlugin({ name: 'stretch', functions: [Stretch], kernels: [portable] })];
  const rt = await createRuntime({ devices: ['cpu'], plugins });
  t.teardown(() => rt.dispose());
  return rt;
}

const BY = { type: 'number', minimum: 1, default: 2 };
const MODE = { type: 'string', enum: ['near', 'far'] };

for (const [name, own] of PACKAGES) {
  const by = own._default(own.number().check(own.gte(1)), 2);
  const mode = own.enum(['near', 'far']);

  test(`a schema from ${name} is described, and checks calls on cpu`, async (t) => {
    const rt = await runtimeWith(t, own.object({ by, mode }));
    t.deepEqual(rt.describe('Stretch').config, {
      $schema: 'https://json-schema.org/draft/2020-12/schema',
      type: 'object',
      properties: { by: BY, mode: MODE },
      required: ['mode'],
      additionalProperties: false,
    });
    const stretch = (config) => rt.call('Stretch', [rt.tensor([3, 4])], config)[0].toArray();
    t.deepEqual(await stretch({ mode: 'far' }), [6, 8]);
    t.throws(() => stretch({ mode: 'far', by: 0 }), { code: 'BAD_CONFIG', message: /config\.by/ });
    t.throws(() => stretch({ mode: 'far', bye: 3 }), { code: 'BAD_CONFIG', message: /Unknown config key/ });
  });

  test(`schemas from ${name} and opyard's own hold one another on cpu`, async (t) => {
    for (const { object } of [own, z]) {
      const rt = await runtimeWith(t, object({ by, mode, fill: z.scalar(), pair: z.tuple([z.boolean(), mode]) }));
      const { properties } = rt.describe('Stretch').config;
      t.like(properties, { by: BY, mode: MODE, fill: { type: 'number' } });
      t.deepEqual(properties.pair.prefixItems, [{ type: 'boolean' }, MODE]);
    }
  });
}

for (const name of RELEASES) {
  test(`a key that ${name} describes keeps its description and its type on cpu`, async (t) => {
    const own = await import(name);
    const rt = await runtimeWith(t, own.object({ by: own.number().min(1).default(2).describe('How far.') }));
    t.deepEqual(rt.describe('Stretch').config.properties.by, { ...BY, description: 'How far.' });
  });
}

test('of a schema from zod 3, the keys are described on cpu', async (t) => {
  const own = await import('zod/v3');
  const rt = await runtimeWith(t, own.object({ by: own.number() }));
  t.deepEqual(rt.describe('Stretch').config, { type: 'object', properties: { by: {} } });
});

test('the command line lists a Function whose schema is from zod 4.0, and takes its flags on cpu', async (t) => {
  const plugin = join(scratchFolder(t), 'stretch.mjs');
  const url = (path) => JSON.stringify(pathToFileURL(join(ROOT, path)));
  writeFileSync(
    plugin,
    `import { defineFunction, definePlugin, kernel } from ${url('dist/node/index.js')};
     import * as z from ${url('packages/tests/node_modules/zod-4.0/mini/index.js')};
     const config = z.object({ by: z.number() });
     const Stretch = defineFunction({ name: 'Stretch', doc: 'Longer.', inputs: ['x'], outputs: ['y'], config, infer: ([x]) => [x] });
     const calc = ([x], outputs, { config, calc }) => calc('Multiply', [x, config.by], outputs);
     export default definePlugin({ name: 'stretch', functions: [Stretch], kernels: [kernel(Stretch, 'any', { calc })] });`,
  );
  t.regex((await opyard(['list', '--plugin', plugin])).stdout, /^Stretch +Longer\.$/m);
  const { stdout, stderr } = await opyard(['call', 'Stretch', '[3, 4]', '--by', '5', '--plugin', plugin]);
  t.regex(stdout, /15,? +20/, stderr);
});
