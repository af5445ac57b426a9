/** One line for each number below `count`. */
export function times(count: number, line: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => line(index)).join('\n');
}

/** One list item for each number below `count`. */
export function listed(count: number, item: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => item(index)).join(', ');
}

/** Generated WGSL indented by its braces, for people to read. */
export function indented(wgsl: string): string {
  let depth = 0;
  const lines = wgsl.split('\n').flatMap((raw) => {
    const line = raw.trim();
    if (line.startsWith('}')) depth--;
    const written = '  '.repeat(depth) + line;
    if (line.endsWith('{')) depth++;
    return line ? written : [];
  });
  return lines.join('\n');
}
