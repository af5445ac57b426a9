// `node bench/report.js` rewrites the figures of the README and the manual from bench/results.
// `node bench/report.js NAME...` prints those results whole instead.
import { writeFileSync } from 'node:fs';
import { tableOf, textOf } from './harness/table.js';
import { generatedFiles } from './report/files.js';
import { readResults, runNamed } from './report/runs.js';

const names = process.argv.slice(2);
if (names.length === 0) for (const [path, text] of generatedFiles()) writeFileSync(path, text);
for (const name of names) {
  for (const table of runNamed(readResults(), name).tables)
    console.log(`${table.suite} on ${table.device}: ${table.title}\n${textOf(tableOf(table))}\n`);
}
