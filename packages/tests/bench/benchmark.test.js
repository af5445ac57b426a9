import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { checkerOf, lazily } from '../../../bench/harness/check.js';
import { SUITES, loadSuite } from '../../../bench/harness/suites.js';
import { chartOf } from '../../../bench/report/chart.js';
import { withFigures } from '../../../bench/report/files.js';
import { readResults, sectionsOf } from '../../../bench/report/runs.js';
import { run } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const bench = (...args) => run(process.execPath, ['bench/run.js', '--device', 'cpu', ...args]);

async function resultsOf(t, ...args) {
  const file = join(scratchFolder(t), 'results.json');
  const { status, stdout, stderr } = await bench(...args, '--json', file);
  return { status, output: stdout + stderr, rows: JSON.parse(readFileSync(file, 'utf8')).tables[0].rows };
}

test('every core job is checked and timed', async (t) => {
  const { status, output, rows } = await resultsOf(t, '--scale', 'smoke', '--peers', 'none');
  t.is(status, 0, output);
  t.is(rows.filter(({ results }) => results.opyard.ms > 0).length, 11);
});

test('a peer runs beside opyard, and gives a ratio and its time after a rest', async (t) => {
  const { output, rows } = await resultsOf(t, ...'--scale smoke --peers ml-matrix --job sum-*0 --rest 0.01'.split(' '));
  t.deepEqual(
    rows.map(({ job, results }) => [job, Object.keys(results)]),
    [['sum-axis0', ['opyard', 'ml-matrix']]],
  );
  t.true(output.includes(`${(rows[0].results['ml-matrix'].ms / rows[0].results.opyard.ms).toFixed(2)}x`), output);
  t.true(Object.values(rows[0].results).every(({ rested }) => rested > 0));
  t.regex(output, /opyard, ms +after a rest .* ml-matrix, ms +after a rest/);
});

test('a job that passes the limit is reported, and the next still runs', async (t) => {
  const flags = '--scale smoke --peers none --job sum-axis* --seconds 60 --limit 0.05'.split(' ');
  const { status, rows } = await resultsOf(t, ...flags);
  const late = { opyard: { error: 'over 0.05 s' } };
  t.deepEqual([status, ...rows.map(({ results }) => results)], [1, late, late]);
});

test('a wrong flag or job is refused', async (t) => {
  t.like(await bench('--suite', 'cor'), { status: 2 });
  t.regex((await bench('--job', 'summ')).stderr, /No job matches/);
});

test('every job of every suite has a name of its own, and something to check it by', async (t) => {
  for (const suite of SUITES) {
    for (const device of ['cpu', 'gpu']) {
      const { jobs } = await loadSuite({ suite, device, scale: device });
      const names = jobs.map(({ name }) => name);
      t.is(new Set(names).size, names.length, suite);
      for (const { name, measure, expected, versus = name } of jobs)
        t.truthy((measure ?? expected) && names.includes(versus), name);
    }
  }
});

test('the check finds a wrong length, a NaN, a wrong end and a wrong column', (t) => {
  const length = 2 ** 20;
  const ones = lazily(length, () => 1);
  const mismatchOf = checkerOf(ones, 0.1);
  const cases = [
    [() => NaN, /NaN/],
    [(i) => Number(i < length - 1), /is 0/],
    [(i) => Number(i % 64 !== 37), /is 0/],
  ];
  for (const [at, message] of cases) {
    const found = new Float32Array(length).map((_, i) => at(i));
    t.regex(mismatchOf(found), message);
  }
  t.is(mismatchOf(new Float32Array(length).fill(1.05)), undefined);
  t.regex(mismatchOf([1]), /1 values/);
  t.regex(checkerOf([2n ** 60n])([2n ** 60n + 1n]), /element 0/);
});

function runOf(date, scale, opyard, node = '20.1.0') {
  const results = { opyard, tfjs: { ms: 3 }, 'jax-js': { error: 'wrong' }, numpy: { ms: 1 } };
  const rows = [
    { job: 'sum', bytes: 8e6, target: { speedup: 2 }, results },
    { job: 'alone', results: { opyard } },
  ];
  return {
    command: 'pnpm bench',
    machine: { cpu: 'A & B', cores: 2, node, date },
    versions: { opyard: '1' },
    tables: [{ suite: 'core', title: 'Jobs', device: 'cpu', scale, rows }],
  };
}

const RUNS = new Map([
  ['late', runOf('2002', 'cpu', { ms: 4 })],
  ['early', runOf('2001', 'cpu', { ms: 1, rested: 9 })],
  ['tiny', runOf('2003', 'smoke', { ms: 1 })],
]);

test('a line of a page gets its table, with right peers only, and a column for a rest once one was timed', (t) => {
  const page = withFigures('<!-- results late core s* -->\n\nBetween.\n\n<!-- results early -->\n', RUNS);
  const [late, early] = page.split('Between.');
  t.true(late.includes('| sum | 4 | 2 GB/s | 3 | wrong | 0.75x | 1 |\n'), late);
  t.notRegex(late, /alone|after a rest/);
  t.regex(early, /opyard, ms \| after a rest[^]*\| alone \| 1 \| 9 \|/);
  t.is(withFigures(page.replace('| sum | 4 |', '| sum | 5 |'), RUNS), page);
  t.throws(() => withFigures('<!-- results tiny -->', RUNS), { message: /measured no job/ });
  t.throws(() => withFigures('<!-- results lat -->', RUNS), { message: /has no lat\.json\. It has late/ });
});

test('the losses are those of the latest run, and a run with no peer claims no win', (t) => {
  const alone = runOf('2004', 'cpu', { ms: 1 }, '24.0.0');
  alone.tables[0].rows.shift();
  const page = withFigures('<!-- losses -->', new Map([...RUNS, ['alone', alone]]));
  t.true(page.includes('Node 20 | 1 of 2 | core: sum (0.75x) | core: sum |'), page);
  t.true(page.includes('Node 24 | 0 of 1 | not measured | none |'), page);
  t.regex(chartOf(sectionsOf(RUNS)), /A &#38; B[^]*0\.75x/);
});

test("the README's table takes in the weakest job, though it was not chosen", (t) => {
  const runs = readResults();
  const { results } = runs.get('h100-core').tables[0].rows.find(({ job }) => job === 'cumsum');
  results.tfjs.ms = results.opyard.ms / 100;
  t.regex(
    withFigures('<!-- headline peers -->', runs),
    /\| cumsum \| \*\*0\.01x\*\* \|[^]*weakest is 0\.01x:\n`cumsum`/,
  );
});
