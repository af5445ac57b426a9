import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { ROOT, run } from '../support/cli.js';
import { codeBlocks } from './code-blocks.js';

const filesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name.replaceAll('\\', '/')}`);
const pages = [...readdirSync(ROOT), ...filesIn('docs')].filter((name) => name.endsWith('.md'));

async function succeeds(t, args, input) {
  const { status, stdout, stderr } = await run(process.execPath, args, { input });
  t.is(status, 0, stderr);
  return stdout;
}

for (const page of pages) {
  for (const { line, code } of codeBlocks(join(ROOT, page))) {
    test.serial(`the code at ${page}:${line} runs`, (t) => succeeds(t, ['--input-type=module'], code));
  }
}

test('every link between pages leads to a file', (t) => {
  const broken = pages.flatMap((page) => {
    const prose = readFileSync(join(ROOT, page), 'utf8').replace(/```.*?```|`[^`\n]*`/gs, '');
    const targets = Array.from(prose.matchAll(/\]\((?!\w+:)([^)#\s]+)/g), (match) => match[1]);
    return targets.filter((target) => !existsSync(join(ROOT, dirname(page), target))).map((to) => `${page}: ${to}`);
  });
  t.deepEqual(broken, []);
});

const TOUR = 'examples/mnist-tour/main.js';
/** These have tests that check what they print. */
const TESTED = [TOUR, 'examples/train-mnist/main.js', 'examples/decoder/main.js'];

for (const example of filesIn('examples').filter((name) => /^examples\/([^/]+|[^/]+\/(main|index))\.js$/.test(name))) {
  if (!TESTED.includes(example)) test.serial(`${example} runs`, (t) => succeeds(t, [example]));
}

test.serial("the tour finds MNIST's pixel sum, and that the devices agree", async (t) => {
  const output = await succeeds(t, [TOUR]);
  t.regex(output, /the sum is 1567298545; a plain loop gives 1567298545/);
  t.is(output.match(/they agree/g).length, 6);
});
