import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { createRuntime } from 'opyard';
import { BUNDLERS, imported } from '../support/bundlers.js';
import { ROOT, run } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

// All of this is over before a device sees the code.
const rt = await createRuntime({ devices: ['cpu'], threads: 1 });
const x = rt.tensor([-2, 0.5, 3]);
const text = readFileSync(new URL('bundled-code.js', import.meta.url), 'utf8');

async function holds(t, cases) {
  for (const [title, { name = 'Map', config, gives }] of Object.entries(cases))
    t.deepEqual(await rt.call(name, [x], config)[0].toArray(), gives, `${title}: ${config.code}`);
}

for (const [tool, bundle] of Object.entries({ nothing: (same) => same, ...BUNDLERS })) {
  test.serial(`real functions survive ${tool}`, async (t) => holds(t, (await imported(await bundle(text))).default));
}

test.serial('real functions survive tsx', async (t) => {
  const file = join(scratchFolder(t), 'code.mts');
  const asText = "(_, value) => (typeof value === 'function' ? String(value) : value)";
  writeFileSync(
    file,
    `${text.replace('export default', 'const cases: object =')}console.log(JSON.stringify(cases, ${asText}));`,
  );
  const { stdout, stderr } = await run(process.execPath, ['--import', 'tsx', file], { cwd: `${ROOT}packages/tests` });
  t.regex(stdout, /__name/, stderr);
  await holds(t, JSON.parse(stdout));
});

test.serial('a constant that a minifier has replaced is warned of, once', async (t) => {
  const [warnings, { warn }] = [[], console];
  console.warn = (message) => warnings.push(message);
  t.teardown(() => (console.warn = warn));
  const { mistaken, default: cases } = await imported(await BUNDLERS.terser(text));
  await holds(t, cases);
  rt.call('Map', [x], { code: '(x) => x * 1000', constants: { bend: 2 } });
  t.deepEqual(warnings, []);
  for (const bend of [2, 3]) rt.call('Map', [x], { ...mistaken, constants: { bend } });
  t.is(warnings.length, 1);
  t.regex(warnings[0], /never reads its constant 'bend'.*this\.bend/);
  const { mistaken: plain } = await imported(text);
  t.throws(() => rt.call('Map', [x], { code: plain.code }), { message: /'bend' is not defined/ });
});

test("a call of the author's own outer function is not taken for a bundler's helper", (t) => {
  for (const call of ['f({ a: x }, { a: 1 }).a', 'combine({}, { a: x }).a', "f(x, 'name')", 'f(x, 2)'])
    t.throws(() => rt.call('Map', [x], { code: `(x) => ${call}` }), { code: 'BAD_CODE', message: /is not defined/ });
});

test('a name that `this` lacks is an error with a hint', (t) => {
  const config = { code: 'code(x) { return this.betta * x; }', constants: { beta: 1 } };
  t.throws(() => rt.call('Map', [x], config), {
    code: 'BAD_CODE',
    message: /'this' has no 'betta'. Did you mean 'beta'/,
  });
});
