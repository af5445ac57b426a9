// Follows each tutorial as a reader would: saves its files, and types its commands, in a project of its own.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { ROOT, run } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { fencedBlocks } from './code-blocks.js';
import { shows, withChecks } from './printed.js';
import { projectIn } from './project.js';

const FOLDER = join(ROOT, 'docs/tutorials');

/** What npx and node would find, without the second that npx takes to find it. */
const PROGRAMS = `node() { "$0" "$@"; }; npx() { shift; node node_modules/opyard/dist/node/cli.js "$@"; }`;

for (const page of readdirSync(FOLDER).filter((name) => name.endsWith('.md'))) {
  test.serial(`the tutorial ${page} goes as it says`, async (t) => {
    const cwd = projectIn(scratchFolder(t));
    const type = (command) => run('sh', ['-ec', `${PROGRAMS}; ${command}`, process.execPath], { cwd });
    const files = new Map();
    for (const { language, code } of fencedBlocks(join(FOLDER, page))) {
      if (language === 'js') {
        // A block begins with its file's name, and a later block of that name goes on with it.
        const [, name] = /^\/\/ ([\w-]+\.js)/.exec(code);
        files.set(name, (files.get(name) ?? '') + code);
        writeFileSync(join(cwd, name), withChecks(files.get(name)));
      } else if (language === 'sh') {
        const { status, stderr } = await type(code);
        t.is(status, 0, `${code}${stderr}`);
      } else {
        for (const [, command, shown] of code.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
          const { status, stdout, stderr } = await type(command);
          t.true(shows(shown, stdout + stderr), `${command} printed:\n${stdout}${stderr}`);
          t.is(status, shown.startsWith('error:') ? 1 : 0, command);
        }
      }
    }
  });
}
