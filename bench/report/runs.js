import { readFileSync, readdirSync } from 'node:fs';
import { SUITES } from '../harness/suites.js';

const RESULTS = new URL('../results/', import.meta.url);

/** The record of each run in bench/results, by its file's name without the extension. */
export function readResults() {
  const files = readdirSync(RESULTS).filter((file) => file.endsWith('.json'));
  return new Map(files.map((file) => [file.slice(0, -5), JSON.parse(readFileSync(new URL(file, RESULTS), 'utf8'))]));
}

/** One of those, or an error that lists them. */
export function runNamed(runs, name) {
  if (!runs.has(name)) throw new Error(`bench/results has no ${name}.json. It has ${[...runs.keys()].join(', ')}.`);
  return runs.get(name);
}

/** What a table was measured on. The engine is part of a CPU's, since it compiles the kernels. */
export const hardwareOf = ({ gpu, cores, cpu, node }, device) =>
  device === 'gpu' ? gpu : `${cores} cores of ${cpu}, Node ${Number.parseInt(node)}`;

/** Software adapters, and sizes meant for another device, say nothing of speed. */
export const measuredTables = ({ machine, tables }) =>
  tables.filter(({ device, scale }) => scale === device && !(device === 'gpu' && machine.software));

/** The runs' tables by hardware, GPUs first. Of two for one suite the later stands, whole, so that a ratio is from one run. */
export function sectionsOf(runs) {
  const sections = new Map();
  for (const run of [...runs.values()].sort((a, b) => a.machine.date.localeCompare(b.machine.date))) {
    for (const table of measuredTables(run)) {
      const hardware = hardwareOf(run.machine, table.device);
      if (!sections.has(hardware)) sections.set(hardware, { hardware, device: table.device, tables: new Map() });
      sections.get(hardware).tables.set(table.suite, table);
    }
  }
  const inOrder = (tables) => SUITES.flatMap((suite) => tables.get(suite) ?? []);
  return Array.from(sections.values(), (section) => ({ ...section, tables: inOrder(section.tables) })).sort(
    (a, b) => b.device.localeCompare(a.device) || a.hardware.localeCompare(b.hardware, 'en', { numeric: true }),
  );
}
