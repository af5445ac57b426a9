import { CONTENDERS } from '../harness/contenders.js';
import { matcherOf } from '../harness/suites.js';
import { speedupOf, tableOf, verdictOf } from '../harness/table.js';
import { hardwareOf, measuredTables } from './runs.js';

/** Rows of cells as a Markdown table, with all but the first column to the right. */
export function markdownTable(cells) {
  const rule = cells[0].map((_, column) => (column === 0 ? '---' : '---:'));
  return cells
    .toSpliced(1, 0, rule)
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
}

/** A run's tables, and how it was made. `suites` and `jobs` choose among them, as the benchmark's flags do. */
export function resultsOf(run, suites = '*', jobs = '*') {
  const { command, machine, versions } = run;
  const [wantsSuite, wantsJob] = [matcherOf(suites), matcherOf(jobs)];
  const entered = new Set();
  const parts = measuredTables(run).flatMap((table) => {
    const shown = wantsSuite(table.suite) ? table.rows.filter(({ job }) => wantsJob(job)) : [];
    if (shown.length === 0) return [];
    for (const name of shown.flatMap(({ results }) => Object.keys(results))) entered.add(name);
    // Targets are the project's own affair. The losses list those that were missed.
    const { cells, notes } = tableOf(
      table,
      shown.map((row) => ({ ...row, target: undefined })),
    );
    const quoted = notes.map((note) => `- \`${note.replaceAll('`', "'")}\``).join('\n');
    return [`**${table.title}**, on ${hardwareOf(machine, table.device)}:`, markdownTable(cells), quoted || []].flat();
  });
  if (parts.length === 0)
    throw new Error(`\`${command}\` measured no job '${jobs}' of a suite '${suites}' on real hardware.`);
  const libraries = [...entered]
    .filter((name) => versions[name])
    .map((name) => `${CONTENDERS[name].label} ${versions[name]}`);
  const source = `<sub>\`${command}\` on ${machine.date.slice(0, 10)}, with Node ${machine.node}, ${libraries.join(', ')}.</sub>`;
  return [...parts, source].join('\n\n');
}

/** For each piece of hardware: how many jobs had a peer, those that one was faster at, and the targets that were missed. */
export function lossesOf(sections) {
  const rows = sections.map(({ hardware, tables }) => {
    const all = tables.flatMap((table) => table.rows);
    const contested = all.filter((row) => speedupOf(row)).length;
    const list = (holds, label = ({ job }) => job) => {
      const names = tables.flatMap(({ suite, rows: own }) => {
        const jobs = own.filter((row) => holds(row, own)).map(label);
        return jobs.length > 0 ? `${suite}: ${jobs.join(', ')}` : [];
      });
      return names.join('; ') || 'none';
    };
    const slower = list(
      (row) => speedupOf(row) < 1,
      (row) => `${row.job} (${speedupOf(row).toFixed(2)}x)`,
    );
    const missed = list((row, own) => row.results.opyard?.error || verdictOf(row, own).met === false);
    return `| ${hardware} | ${contested} of ${all.length} | ${contested > 0 ? slower : 'not measured'} | ${missed} |`;
  });
  const head = '| Hardware | Warm jobs timed beside a peer | Of those, slower than it | Targets missed |';
  return [head, '| --- | ---: | --- | --- |', ...rows].join('\n');
}
