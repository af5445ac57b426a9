import { speedupOf } from '../harness/table.js';

const [PANEL, LABELS, FIGURES, ROW, TOP] = [420, 110, 55, 22, 64];
const ACROSS = 2;
const [WIN, LOSS, INK] = ['#2a7ab0', '#c8553d', '#24292f'];

const escaped = (words) => words.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const text = (x, y, words, attributes = '') =>
  `<text x="${x.toFixed(1)}" y="${y}" ${attributes}>${escaped(words)}</text>`;

/** Bars on a logarithmic axis, from the line where opyard and the best peer are level. */
function panelOf({ hardware, bars }, position, height) {
  const logarithms = [0, ...bars.map(({ speedup }) => Math.log(speedup))];
  const [low, high] = [Math.min(...logarithms), Math.max(...logarithms)];
  const xOf = (ratio) => LABELS + ((Math.log(ratio) - low) / (high - low || 1)) * (PANEL - LABELS - FIGURES);
  const level = xOf(1).toFixed(1);
  const rows = bars.flatMap(({ job, speedup }, row) => {
    const y = TOP + row * ROW;
    const [left, right] = [xOf(Math.min(1, speedup)), xOf(Math.max(1, speedup))];
    const box = `x="${left.toFixed(1)}" y="${y}" width="${(right - left).toFixed(1)}" height="15"`;
    return [
      text(LABELS - 8, y + 12, job, 'text-anchor="end"'),
      `<rect ${box} fill="${speedup < 1 ? LOSS : WIN}"/>`,
      text(right + 5, y + 12, `${speedup.toFixed(speedup < 10 ? 2 : 0)}x`),
    ];
  });
  return [
    `<g transform="translate(${(position % ACROSS) * PANEL} ${Math.floor(position / ACROSS) * height})">`,
    text(12, TOP - 14, hardware, 'font-weight="bold"'),
    ...rows,
    `<path d="M${level} ${TOP - 4}v${bars.length * ROW}" stroke="${INK}"/>`,
    '</g>',
  ];
}

/** An SVG of opyard's speed over the best peer's on the core jobs, with a panel for each piece of hardware. */
export function chartOf(sections) {
  const barsOf = (rows) => rows.map((row) => ({ job: row.job, speedup: speedupOf(row) })).filter((bar) => bar.speedup);
  const panels = sections
    .map(({ hardware, tables }) => ({
      hardware,
      bars: barsOf(tables.find(({ suite }) => suite === 'core')?.rows ?? []),
    }))
    .filter(({ bars }) => bars.length > 0);
  const width = ACROSS * PANEL;
  const panelHeight = 40 + ROW * Math.max(0, ...panels.map(({ bars }) => bars.length));
  const height = TOP - 32 + panelHeight * Math.ceil(panels.length / ACROSS);
  const style = `font-family="sans-serif" font-size="12" fill="${INK}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" role="img" ${style}>`,
    `<rect width="${width}" height="${height}" fill="white"/>`,
    text(12, 24, 'Times faster than the best JavaScript peer (log scale)', 'font-size="15"'),
    ...panels.flatMap((panel, position) => panelOf(panel, position, panelHeight)),
    '</svg>\n',
  ].join('\n');
}
