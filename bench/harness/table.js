import { CONTENDERS } from './contenders.js';

/** A time or a rate, to three digits. */
export const figure = (value) => String(value >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));

/** How many times faster opyard is than the fastest contender of a role that has a right answer. */
export function speedupOf({ results }, role = 'peer') {
  const times = Object.entries(results).flatMap(([name, { ms }]) => (ms && CONTENDERS[name].role === role ? ms : []));
  return times.length > 0 && results.opyard?.ms ? Math.min(...times) / results.opyard.ms : undefined;
}

/** opyard's time for a row over its time for the row it is compared with, per byte or per flop where both count those. */
export function slowdownOf(row, rows) {
  const base = rows.find(({ job }) => job === row.versus);
  if (!row.results.opyard?.ms || !base?.results.opyard?.ms) return undefined;
  const work = ['bytes', 'flops'].find((unit) => row[unit] && base[unit]);
  return (row.results.opyard.ms / base.results.opyard.ms) * (work ? base[work] / row[work] : 1);
}

function rateOf({ bytes, flops, results }) {
  const ms = results.opyard?.ms;
  if (!ms || !(bytes || flops)) return '';
  return flops ? `${figure(flops / ms / 1e6)} GFLOP/s` : `${figure(bytes / ms / 1e6)} GB/s`;
}

/** A row's target in words, and whether it was met: undefined when what decides that was not measured. */
export function verdictOf(row, rows) {
  const { ms, speedup, slowdown, ofNative, atMost } = row.target ?? {};
  const judge = (words, measured, met) => ({ words, met: measured === undefined ? undefined : met(measured) });
  const own = row.results.opyard;
  if (ms) return judge(`${figure(ms)} ms`, own?.ms, (found) => found <= ms);
  if (speedup) return judge(`${speedup}x faster`, speedupOf(row), (found) => found >= speedup);
  if (slowdown) return judge(`within ${slowdown}x`, slowdownOf(row, rows), (found) => found <= slowdown);
  if (ofNative)
    return judge(`within ${ofNative}x of native`, speedupOf(row, 'reference'), (found) => found >= 1 / ofNative);
  if (atMost !== undefined) return judge(`at most ${atMost}`, own?.value, (found) => found <= atMost);
  return { words: '' };
}

function cellOf(result, unit) {
  if (!result) return '';
  return result.error ?? (result.ms ? figure(result.ms) : `${figure(result.value)} ${unit}`);
}

/** A suite's results, or the rows `shown` of them, as cells, the header first and empty columns left out, with a note for each failure. */
export function tableOf({ rows }, shown = rows) {
  const timesOf = (role) =>
    Object.entries(CONTENDERS)
      .filter(([, contender]) => contender.role === role)
      .flatMap(([name, { label }]) => [
        [shown.every(({ unit }) => unit) ? label : `${label}, ms`, (row) => cellOf(row.results[name], row.unit)],
        ['after a rest', ({ results }) => (results[name]?.rested ? figure(results[name].rested) : '')],
      ]);
  const ratio = (value, suffix = '') => (value ? `${value.toFixed(2)}x${suffix}` : '');
  const outcome = ({ words, met }) => (met === undefined ? words : `${words}: ${met ? 'met' : 'MISSED'}`);
  const columns = [
    ['Job', (row) => row.job],
    ['Size', (row) => row.size ?? ''],
    ...timesOf('subject'),
    ['Rate', rateOf],
    ...timesOf('peer'),
    ['Over best peer', (row) => ratio(speedupOf(row))],
    ['Time against', (row) => ratio(slowdownOf(row, rows), ` ${row.versus}`)],
    ...timesOf('reference'),
    ['Target', (row) => outcome(verdictOf(row, rows))],
  ].filter(([, cell]) => shown.some(cell));
  const notes = shown.flatMap(({ job, results }) =>
    Object.entries(results).flatMap(([name, { error, cause }]) =>
      cause ? `${CONTENDERS[name].label}, ${job}: ${error}: ${cause.slice(0, 200)}` : [],
    ),
  );
  return {
    cells: [columns.map(([title]) => title), ...shown.map((row) => columns.map(([, cell]) => cell(row)))],
    notes,
  };
}

/** A table for the terminal. */
export function textOf({ cells, notes }) {
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const pad = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  return [...cells.map((row) => row.map(pad).join('  ')), ...notes].join('\n');
}
