import test from 'ava';
import { run } from '../support/cli.js';

test('types flow from a declaration to its calls and its kernels', async (t) => {
  const tsc = ['node_modules/typescript/bin/tsc', '--project', 'packages/tests/authors/types'];
  t.like(await run(process.execPath, tsc), { stdout: '', status: 0 });
});
