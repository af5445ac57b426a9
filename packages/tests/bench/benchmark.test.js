import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { checkerOf, lazily } from '../../../bench/harness/check.js';
import { SUITES, loadSuite } from '../../../bench/harness/suites.js';
import { chartOf } from '../../../bench/report/chart.js';
import { markdownOf, sectionsOf } from '../../../bench/report/sections.js';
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

test('a peer runs beside opyard, and gives a ratio', async (t) => {
  const { output, rows } = await resultsOf(t, '--scale', 'smoke', '--peers', 'ml-matrix', '--job', 'sum-*0');
  t.deepEqual(
    rows.map(({ job, results }) => [job, Object.keys(results)]),
    [['sum-axis0', ['opyard', 'ml-matrix']]],
  );
  t.true(output.includes(`${(rows[0].results['ml-matrix'].ms / rows[0].results.opyard.ms).toFixed(2)}x`), output);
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

test('the report takes the latest run, compares with right peers only, and names the losses', (t) => {
  const record = (date, scale, ms) => ({
    command: 'pnpm bench',
    machine: { cpu: 'A & B', cores: 2, node: '20', date },
    versions: { opyard: '1' },
    tables: [
      {
        suite: 'core',
        title: 'Jobs',
        device: 'cpu',
        scale,
        rows: [
          {
            job: 'sum',
            bytes: 8e6,
            target: { speedup: 2 },
            results: { opyard: { ms }, tfjs: { ms: 3 }, 'jax-js': { error: 'wrong' }, numpy: { ms: 1 } },
          },
        ],
      },
    ],
  });
  const sections = sectionsOf([record('2002', 'cpu', 4), record('2001', 'cpu', 1), record('2003', 'smoke', 1)]);
  const page = markdownOf(sections);
  t.true(page.includes('| sum | 4 | 2 GB/s | 3 | wrong | 0.75x | 1 | 2x faster: MISSED |'), page);
  t.regex(page, /Slower than a peer: sum \(core\)\.\n\nTargets missed: sum \(core\)\./);
  t.regex(chartOf(sections), /A &#38; B[^]*0\.75x/);
});
