// Writes docs/functions.md from the registry, the operators in docs/onnx.md, the table of sizes in docs/browser.md, and the listings of docs/architecture.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { withCallTrace } from './call-trace.js';
import { functionReference } from './function-reference.js';
import { operatorTable } from './onnx-table.js';
import { sizeTable } from './sizes.js';

writeFileSync('docs/functions.md', await functionReference());
writeFileSync(
  'docs/onnx.md',
  readFileSync('docs/onnx.md', 'utf8').replace(/^\| Family \|.*\n(\|.*\n)*/m, operatorTable()),
);
const page = readFileSync('docs/browser.md', 'utf8');
writeFileSync('docs/browser.md', page.replace(/^\| Imports \|.*\n(\|.*\n)*/m, await sizeTable()));
writeFileSync('docs/architecture.md', withCallTrace(readFileSync('docs/architecture.md', 'utf8')));
