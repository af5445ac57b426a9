const SHADES = ' .:-=+*#%@';

/** Lines of text that show a grey image. A character is two pixels high: half blocks in colour, else a shade. */
export function picture(values, width) {
  const most = Math.max(...values);
  const level = (row, column, levels) => Math.round((values[row * width + column] / most) * (levels - 1));
  const cell = process.stdout.hasColors?.(256)
    ? (row, column) => `\x1b[38;5;${232 + level(row, column, 24)};48;5;${232 + level(row + 1, column, 24)}m▀\x1b[0m`
    : (row, column) => SHADES[(level(row, column, SHADES.length) + level(row + 1, column, SHADES.length)) >> 1];
  return Array.from({ length: values.length / width / 2 }, (_, line) =>
    Array.from({ length: width }, (_, column) => cell(2 * line, column)).join(''),
  );
}
