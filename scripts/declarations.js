// Type-checks the source, and writes dist/types so that it stands without the workspace.
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { Visitor, parseSync } from 'vite';
import { specifier } from './specifier.js';

const FOLDER = 'dist/types';

/** The string literals in a file of declarations that name a module, last first. */
function moduleNames(file, text) {
  const literals = [];
  const source = (node) => literals.push(node.source);
  new Visitor({
    ImportDeclaration: source,
    ExportAllDeclaration: source,
    ExportNamedDeclaration: source,
    TSImportType: source,
    TSModuleDeclaration: (node) => literals.push(node.id),
  }).visit(parseSync(file, text).program);
  return literals.filter((node) => node?.type === 'Literal').sort((a, b) => b.start - a.start);
}

/** Where the declarations of a workspace package's entry are. Any other path into a package is an error. */
function declarationsOf(name) {
  const manifest = resolve('packages', name.split('/')[1], 'package.json');
  const source = relative('.', createRequire(manifest).resolve(name));
  return join(FOLDER, `${source.slice(0, -'.ts'.length)}.js`);
}

/** Runs the compiler. The workspace's packages are not published, so their names then become paths. */
export function writeDeclarations() {
  rmSync(FOLDER, { recursive: true, force: true });
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--emitDeclarationOnly'], { stdio: 'inherit' });
  for (const name of readdirSync(FOLDER, { recursive: true }).filter((each) => each.endsWith('.d.ts'))) {
    const file = join(FOLDER, name);
    let text = readFileSync(file, 'utf8');
    for (const { value, start, end } of moduleNames(file, text).filter(({ value }) => value.startsWith('@opyard/')))
      text = `${text.slice(0, start)}'${specifier(file, declarationsOf(value))}'${text.slice(end)}`;
    writeFileSync(file, text);
  }
}
