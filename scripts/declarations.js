// Type-checks the source, and writes dist/types so that it stands without the workspace.
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { specifier } from './specifier.js';

const FOLDER = 'dist/types';
/** What every program that imports opyard loads. */
const API = join(FOLDER, 'src/api.d.ts');

const quoted = (from, to) => `'${specifier(from, to.replace(/\.d\.ts$/, '.js'))}'`;

/** Runs the compiler, and mends what it wrote. */
export function writeDeclarations() {
  rmSync(FOLDER, { recursive: true, force: true });
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--emitDeclarationOnly'], { stdio: 'inherit' });
  const files = readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith('.d.ts'));
  const texts = new Map(files.map((name) => [join(FOLDER, name), readFileSync(join(FOLDER, name), 'utf8')]));
  const homeOf = (name) => [...texts].find(([, text]) => text.includes(`export interface ${name} `))[0];
  const preamble = ['/// <reference lib="esnext.disposable" />', '/// <reference lib="dom" />'];

  for (const [file, text] of texts) {
    const mended = text
      // An addition to an interface goes to the file that declares it. Made through a re-export, it hides the user's.
      .replace(/(?<=^declare module )\S+(?= \{\s*interface (\w+))/gm, (_, name) => quoted(file, homeOf(name)))
      // The workspace packages are not published, so their names become paths.
      .replace(/(['"])@opyard\/(\w+)(\/[\w/-]+)?\1/g, (_, __, pack, module = '/index') =>
        quoted(file, `${FOLDER}/packages/${pack}/src${module}.js`),
      );
    writeFileSync(file, mended);
    // Such an addition counts only if the user's compiler is led to its file.
    if (file !== API && /^declare module/m.test(text)) preamble.push(`import ${quoted(API, file)};`);
  }
  writeFileSync(API, [...preamble, readFileSync(API, 'utf8')].join('\n'));
}
