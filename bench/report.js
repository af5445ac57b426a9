// `node bench/report.js`: rewrites the tables of docs/performance.md, and its chart, from bench/results/*.json.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { chartOf } from './report/chart.js';
import { markdownOf, sectionsOf } from './report/sections.js';

const RESULTS = new URL('results/', import.meta.url);
const PAGE = new URL('../docs/performance.md', import.meta.url);
const CHART = "![opyard's speed over the best JavaScript peer's, job by job](performance.svg)";
const GENERATED = /(<!-- bench\/report\.js writes from here -->\n)[^]*(<!-- to here -->)/;

const records = readdirSync(RESULTS)
  .filter((file) => file.endsWith('.json'))
  .map((file) => JSON.parse(readFileSync(new URL(file, RESULTS), 'utf8')));
const sections = sectionsOf(records);

const page = readFileSync(PAGE, 'utf8');
if (!GENERATED.test(page)) throw new Error('docs/performance.md has lost the comments that mark its tables.');
writeFileSync(
  PAGE,
  page.replace(GENERATED, (_, start, end) => `${start}\n${CHART}\n\n${markdownOf(sections)}\n\n${end}`),
);
writeFileSync(new URL('performance.svg', PAGE), chartOf(sections));
console.log(`Wrote docs/performance.md and docs/performance.svg from ${records.length} runs.`);
