import { formatSpec } from '@opyard/core';
import { inspect, type Column, type LoadOptions, type Outline } from '@opyard/io';
import type { Command } from 'commander';
import { fixedLoadFlags, loadOptionsOf, yieldingLoadFlags } from './load-flags.js';

/** A file's own words must not steer the terminal. */
const harmless = (text: string) => text.replace(/\p{Cc}+/gu, ' ');

function columnLines(columns: readonly Column[]): string[] {
  const names = columns.map(({ name = '' }) => harmless(name));
  const width = names.reduce((most, name) => Math.max(most, Math.min(name.length, 40)), 0);
  const digits = columns.reduce((most, { position }) => Math.max(most, String(position).length), 0);
  return columns.map(({ position, holds, missing }, i) => {
    const cells = [
      String(position).padStart(digits),
      names[i]!.padEnd(width),
      holds + (missing ? `, ${missing} missing` : ''),
    ];
    return `  ${cells.filter(Boolean).join('  ')}`;
  });
}

function linesOf({ name, dtype, shape, axes, withAxes, pixelSizes, columns, chunks, levels }: Outline): string[] {
  const sizes = Object.entries(pixelSizes ?? {}).map(([axis, { size, unit = '' }]) =>
    `${axis} ${Number(size.toPrecision(7))} ${harmless(unit)}`.trimEnd(),
  );
  return [
    `${name === undefined ? '' : `${harmless(name)}: `}${formatSpec({ dtype, shape })}`,
    chunks ? `chunks: ${chunks.join(',')}` : [],
    levels ? `levels: ${levels}` : [],
    axes ? `axes: ${axes}` : [],
    withAxes ? `with --axes: ${formatSpec({ dtype, ...withAxes })}, ${withAxes.axes}` : [],
    sizes.length > 0 ? `pixel sizes: ${sizes.join(', ')}` : [],
    columns ? ['columns:', ...columnLines(columns)] : [],
  ].flat();
}

/** `opyard inspect` */
export default (program: Command) => {
  const command = program
    .command('inspect')
    .description("show a file's shape, dtype, axes, pixel sizes and columns, without loading it")
    .argument('<file>', 'a file, file.npz:name, or a Zarr array')
    .option('--json', 'print it as JSON, with an entry for each array');
  for (const option of [...fixedLoadFlags(), ...yieldingLoadFlags()]) command.addOption(option);
  return command.action(async (path: string, options: LoadOptions & { json?: boolean }) => {
    const outlines = await inspect(path, loadOptionsOf(options));
    console.log(options.json ? JSON.stringify(outlines, null, 2) : outlines.flatMap(linesOf).join('\n') || 'no arrays');
  });
};
