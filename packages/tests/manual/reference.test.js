import { readFileSync } from 'node:fs';
import test from 'ava';
import { withCallTrace } from '../../../scripts/call-trace.js';
import { functionReference } from '../../../scripts/function-reference.js';
import { ROOT } from '../support/cli.js';

test('the Function reference is as the registry would write it', async (t) => {
  const page = readFileSync(`${ROOT}docs/functions.md`, 'utf8');
  t.deepEqual(page.split(/\r?\n/), (await functionReference()).split('\n'), 'Run `pnpm docs:generate`.');
});

test('the architecture page shows what each stage of its call prints', (t) => {
  const page = readFileSync(`${ROOT}docs/architecture.md`, 'utf8').replaceAll('\r\n', '\n');
  t.deepEqual(page.split('\n'), withCallTrace(page).split('\n'), 'Run `pnpm docs:generate`.');
});
