import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';

/** A new folder outside the checkout. It is removed when the test `t` ends or, with no `t`, after the file's tests. */
export function scratchFolder(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'opyard-')));
  const remove = () => rmSync(folder, { recursive: true });
  if (t) t.teardown(remove);
  else test.after.always(`remove ${folder}`, remove);
  return folder;
}
