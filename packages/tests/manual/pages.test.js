import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { ROOT } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { codeBlocks } from './code-blocks.js';
import { quiet, shows, withChecks } from './printed.js';
import { projectIn, runModule } from './project.js';

const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith('.md') ? join(folder, name) : []));
const pages = ['.', 'docs'].flatMap(pagesIn);
const project = projectIn(scratchFolder());

// The suite `native` runs the code of that page, which needs OpenBLAS.
for (const page of pages.filter((each) => each !== join('docs', 'native.md'))) {
  for (const { line, code } of codeBlocks(join(ROOT, page))) {
    test.serial(`the code at ${page}:${line} runs, and prints what its comments say`, (t) =>
      t.notThrowsAsync(runModule(project, quiet(withChecks(code)))),
    );
  }
}

test('a wrong value in a comment fails its block, and so does one that is never printed', async (t) => {
  const block = runModule(project, withChecks("console.log([1, 2], 'a'); // [1, 3] a"));
  await t.throwsAsync(block, { message: 'The comment says [1, 3] a, but the code prints [ 1, 2 ] a' });
  await t.throwsAsync(runModule(project, withChecks('if (false) console.log(1); // 1')), { message: /never reached/ });
});

test('a comment may round, shorten and space a value, but not change it', (t) => {
  const printed = "[ 0.12692, -2, 1.52e-7, 720n ] 'int32'";
  const fair = ["[0.127,-2,1.5e-7,720n] 'int32'", '[0.1, ..., 720n] ...'];
  const wrong = ['[0.126, ...', '[0, ...', '[0.1, 2, ...', '..., 1.6e-7, ...', '... 20n] ...', "... 'int64'", '[0.1]'];
  t.deepEqual(
    [...fair, ...wrong].filter((shown) => shows(shown, printed)),
    fair,
  );
  t.false(shows('9007199254740993n', '9007199254740992n'));
});

const proseOf = (path) => readFileSync(path, 'utf8').replace(/^```[^]*?^```/gm, '');
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const anchorsOf = (path) => Array.from(proseOf(path).matchAll(/^#+ (.*)/gm), ([, heading]) => anchorOf(heading));

test('every link leads to a file, and to a heading of it', (t) => {
  const broken = [...pages, ...pagesIn('docs/tutorials')].flatMap((page) => {
    const prose = proseOf(join(ROOT, page)).replace(/`[^`\n]*`/g, '');
    return Array.from(prose.matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)/g)).flatMap(([link, file, anchor]) => {
      const path = join(ROOT, file ? join(dirname(page), file) : page);
      return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link.slice(1)}`;
    });
  });
  t.deepEqual(broken, []);
});
