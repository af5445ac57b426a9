import { readFileSync } from 'node:fs';
import test from 'ava';
import { createRuntime } from 'opyard';
import { generatedFiles } from '../../../bench/report/files.js';
import { withCallTrace } from '../../../scripts/call-trace.js';
import { functionReference } from '../../../scripts/function-reference.js';
import { ROOT } from '../support/cli.js';

test('the Function reference is as the registry would write it', async (t) => {
  const page = readFileSync(`${ROOT}docs/functions.md`, 'utf8');
  t.deepEqual(page.split(/\r?\n/), (await functionReference()).split('\n'), 'Run `pnpm docs:generate`.');
});

test('the reference calls a Function CPU only just when a runtime with a GPU has no other kernel for it', async (t) => {
  const rt = await createRuntime({ devices: ['gpu'] });
  t.teardown(() => rt.dispose());
  const entries = (await functionReference()).split('\n### ').slice(1);
  const nameOf = (entry) => entry.slice(0, entry.indexOf('\n'));
  t.deepEqual(
    entries.filter((entry) => entry.includes('CPU only.')).map(nameOf),
    entries.map(nameOf).filter((name) => rt.describe(name).kernels.every(({ device }) => device === 'cpu')),
  );
});

test("the published figures are the benchmark's results", (t) => {
  for (const [path, text] of generatedFiles())
    t.deepEqual(readFileSync(path, 'utf8').split(/\r?\n/), text.split(/\r?\n/), 'Run `node bench/report.js`.');
});

test('the architecture page shows what each stage of its call prints', (t) => {
  const page = readFileSync(`${ROOT}docs/architecture.md`, 'utf8').replaceAll('\r\n', '\n');
  t.deepEqual(page.split('\n'), withCallTrace(page).split('\n'), 'Run `pnpm docs:generate`.');
});
