// Writes docs/functions.md from the registry, and the table of sizes in docs/browser.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { functionReference } from './function-reference.js';
import { sizeTable } from './sizes.js';

writeFileSync('docs/functions.md', await functionReference());
const page = readFileSync('docs/browser.md', 'utf8');
writeFileSync('docs/browser.md', page.replace(/^\| Imports \|.*\n(\|.*\n)*/m, await sizeTable()));
