import { readFileSync } from 'node:fs';

/** The fenced blocks of a Markdown file, each with its language and the line of its opening fence. */
export function fencedBlocks(path) {
  const text = readFileSync(path, 'utf8');
  return Array.from(text.matchAll(/^( *)```(\w*).*\n([^]*?)^\1```$/gm), (match) => ({
    line: text.slice(0, match.index).split('\n').length,
    language: match[2],
    code: match[3],
  }));
}

/** Its JavaScript blocks. */
export const codeBlocks = (path) => fencedBlocks(path).filter(({ language }) => /^(js|javascript)$/.test(language));
