import { readFileSync, readdirSync } from 'node:fs';
import { chartOf } from './chart.js';
import { HEADLINES } from './headlines.js';
import { lossesOf, resultsOf } from './markdown.js';
import { readResults, runNamed, sectionsOf } from './runs.js';

const ROOT = new URL('../../', import.meta.url);

/** What a page may ask for, by a line such as `<!-- results epyc-core -->`. Each gets the runs, and the line's other words. */
const KINDS = {
  results: (runs, name, suites, jobs) => resultsOf(runNamed(runs, name), suites, jobs),
  losses: (runs) => lossesOf(sectionsOf(runs)),
  headline: (runs, name) => HEADLINES[name](runs),
};

/** Such a line, and what was written for it the last time. */
const REQUEST = new RegExp(`^<!-- (${Object.keys(KINDS).join('|')})(.*) -->(?:(?:(?!<!--)[^])*<!-- end -->)?`, 'gm');

/** A page with each of its requests answered. */
export const withFigures = (page, runs) =>
  page.replace(
    REQUEST,
    (_, kind, words) =>
      `<!-- ${kind}${words} -->\n\n${KINDS[kind](runs, ...words.split(' ').slice(1))}\n\n<!-- end -->`,
  );

/** Each file that may hold figures, as `[url, text]`, with those of bench/results. */
export function generatedFiles() {
  const runs = readResults();
  const manual = readdirSync(new URL('docs', ROOT)).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
  const pages = ['README.md', ...manual].map((page) => new URL(page, ROOT));
  return [
    ...pages.map((url) => [url, withFigures(readFileSync(url, 'utf8'), runs)]),
    [new URL('docs/performance.svg', ROOT), chartOf(sectionsOf(runs))],
  ];
}
