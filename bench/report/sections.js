import { CONTENDERS } from '../harness/contenders.js';
import { SUITES } from '../harness/suites.js';
import { speedupOf, tableOf, verdictOf } from '../harness/table.js';

/**
 * The runs' tables by hardware, GPUs first. Of two tables for one suite the later stands, whole, so that every ratio
 * comes from a single run. Software adapters and sizes meant for another device say nothing of speed, and are left out.
 */
export function sectionsOf(records) {
  const sections = new Map();
  const byDate = records.toSorted((a, b) => a.machine.date.localeCompare(b.machine.date));
  for (const { machine, command, versions, tables } of byDate) {
    for (const table of tables) {
      const { device, scale, suite } = table;
      if (scale !== device || (device === 'gpu' && machine.software)) continue;
      const hardware = device === 'gpu' ? machine.gpu : `${machine.cores} cores of ${machine.cpu}`;
      if (!sections.has(hardware)) sections.set(hardware, { hardware, device, tables: new Map() });
      sections.get(hardware).tables.set(suite, { ...table, machine, command, versions });
    }
  }
  const inOrder = (tables) => SUITES.flatMap((suite) => tables.get(suite) ?? []);
  return Array.from(sections.values(), (section) => ({ ...section, tables: inOrder(section.tables) })).sort(
    (a, b) => b.device.localeCompare(a.device) || a.hardware.localeCompare(b.hardware, 'en', { numeric: true }),
  );
}

/** The results part of the page: for each piece of hardware, where opyard loses, then every table. */
export function markdownOf(sections) {
  return sections
    .flatMap(({ hardware, tables }) => [
      `## ${hardware}`,
      ...provenanceOf(tables),
      ...lossesOf(tables),
      ...tables.flatMap(suiteOf),
    ])
    .join('\n\n');
}

function provenanceOf(tables) {
  const lines = tables.map(({ command, machine, versions }) => {
    const libraries = Object.entries(versions).map(([name, version]) => `${CONTENDERS[name].label} ${version}`);
    return `- \`${command}\` on ${machine.date.slice(0, 10)}: Node ${machine.node}, ${libraries.join(', ')}.`;
  });
  return [[...new Set(lines)].join('\n')];
}

function lossesOf(tables) {
  const list = (words, holds) => {
    const names = tables.flatMap(({ suite, rows }) => {
      const jobs = rows.filter((row) => holds(row, rows)).map(({ job }) => job);
      return jobs.length > 0 ? `${jobs.join(', ')} (${suite})` : [];
    });
    return `${words}: ${names.join('; ') || 'none'}.`;
  };
  return [
    list('Slower than a peer', (row) => speedupOf(row) < 1),
    list('Targets missed', (row, rows) => row.results.opyard?.error || verdictOf(row, rows).met === false),
  ];
}

function suiteOf(table) {
  const { cells, notes } = tableOf(table);
  const rule = cells[0].map((_, column) => (column === 0 ? '---' : '---:'));
  const lines = cells.toSpliced(1, 0, rule).map((row) => `| ${row.join(' | ')} |`);
  const quoted = notes.map((note) => `- \`${note.replaceAll('`', "'")}\``).join('\n');
  return [`### ${table.title} (\`${table.suite}\`)`, lines.join('\n'), ...(quoted ? [quoted] : [])];
}
