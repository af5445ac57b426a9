import { readFileSync } from 'node:fs';

/** The JavaScript blocks of a Markdown file, each with the line of its opening fence. */
export function codeBlocks(path) {
  const text = readFileSync(path, 'utf8');
  return Array.from(text.matchAll(/^( *)```(?:js|javascript)\n(.*?)^\1```$/gms), (match) => ({
    line: text.slice(0, match.index).split('\n').length,
    code: match[2],
  }));
}
