// The examples and the manual's code as they were released, run against the current build.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { codeBlocks } from '../manual/code-blocks.js';
import { quiet } from '../manual/printed.js';
import { runModule } from '../manual/project.js';
import { OUTPUTS } from '../scenarios/outputs.js';
import { ROOT, run } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { RELEASED, checkOut } from './checkout.js';

const NETWORK = 'packages/tests/network/small-network.json';
const project = checkOut(RELEASED, ['README.md', 'docs', 'examples', NETWORK], scratchFolder());
// The manual's code names the examples' files from there.
process.chdir(project);

const filesIn = (folder) =>
  readdirSync(join(project, folder), { recursive: true }).map((name) => `${folder}/${name.replaceAll('\\', '/')}`);

async function outputOf(t, args) {
  const { status, stdout, stderr } = await run(process.execPath, args, { cwd: project });
  t.is(status, 0, stderr);
  return stdout;
}

test.serial('the released programs import the current build', async (t) => {
  const { resolved } = await runModule(project, "export const resolved = import.meta.resolve('opyard');");
  t.is(resolved, pathToFileURL(join(ROOT, 'dist/node/index.js')).href);
});

test('a checkout that lacks the commit is an error that says so', (t) => {
  t.throws(() => checkOut('1'.repeat(40), ['docs'], scratchFolder(t)), { message: /is not in this checkout.*history/ });
});

const blocks = ['README.md', ...filesIn('docs').filter((name) => name.endsWith('.md'))].flatMap((page) =>
  codeBlocks(join(project, page)).map((block) => ({ page, ...block })),
);
if (blocks.length === 0) throw new Error('The released manual has no js blocks.');
for (const { page, line, code } of blocks) {
  test.serial(`the released code at ${page}:${line} runs`, (t) => t.notThrowsAsync(runModule(project, quiet(code))));
}

const PLUGIN_RESULTS = {
  Softplus: '1.31 2.13 6.00 0.31 0.69 1.31',
  Scale: '10.00 20.00 60.00 -10.00 0.00 10.00',
  LayerNorm: '-0.93 -0.46 1.39 -1.22 0.00 1.22',
  Embedding: '-1.00 0.00 1.00',
  Diffuse: '0.90 2.10 5.10 -0.70 0.20 1.40',
};

/** What each example must print, and the flags that keep it short. */
const EXAMPLES = {
  'examples/mnist-tour/main.js': {
    check(t, output) {
      t.regex(output, /the sum is 1567298545; a plain loop gives 1567298545/);
      t.is(output.match(/they agree/g).length, 6);
    },
  },
  'examples/train-mnist/main.js': {
    flags: ['--network', NETWORK, '--epochs', '2', '--train', '960', '--test', '300'],
    // Guessing would score 10%.
    check: (t, output) => t.true(Number(/Accuracy: (\S+)% of 300/.exec(output)[1]) >= 75, output),
  },
  'examples/count-objects/main.js': {
    flags: ['--out', 'results'],
    check: (t, output) => t.regex(output, /coins\.npy: 26 objects above/),
  },
  'examples/plugins/main.js': {
    check(t, output) {
      const results = (device) =>
        Array.from(output.matchAll(new RegExp(`^(\\w+) on ${device}, by .*: (.*)$`, 'gm')), (match) => match.slice(1));
      for (const device of ['cpu', 'gpu', 'trace']) t.deepEqual(Object.fromEntries(results(device)), PLUGIN_RESULTS);
    },
  },
};
for (const [name, lines] of Object.entries(OUTPUTS)) {
  EXAMPLES[`examples/scenarios/${name}.js`] = { check: (t, output) => t.is(output, `${lines.join('\n')}\n`) };
}

for (const example of filesIn('examples').filter((name) => /\/(main|scenarios\/[^/]+)\.js$/.test(name))) {
  test.serial(`the released ${example} prints its results`, async (t) => {
    const { flags = [], check } = EXAMPLES[example];
    check(t, await outputOf(t, [example, ...flags]));
  });
}
