import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { OpyardError } from '@opyard/core';
import { systemReason, writeFiles } from '@opyard/io';
import * as builtIns from '@opyard/ops';
import type { Command } from 'commander';
import { scaffold } from './scaffold.js';

type Manifest = Partial<Record<'dependencies' | 'devDependencies', Record<string, string>>>;

/** Where a package in `folder` can install this opyard from: where its own project did, or else this very copy. */
function sourceOfOpyard(folder: string): string {
  const root = fileURLToPath(new URL('../..', import.meta.url));
  const project = resolve(root, '../..');
  const manifest = join(project, 'package.json');
  const installed = basename(dirname(root)) === 'node_modules' && existsSync(manifest);
  const { dependencies, devDependencies }: Manifest = installed ? JSON.parse(readFileSync(manifest, 'utf8')) : {};
  const source = dependencies?.opyard ?? devDependencies?.opyard ?? `file:${root}`;
  if (!source.startsWith('file:')) return source;
  return `file:${relative(folder, resolve(project, source.slice('file:'.length))).replaceAll(sep, '/')}`;
}

/** Whether an import of a package from a folder finds one that is installed around it. */
function finds(name: string, folder: string): boolean {
  return existsSync(join(folder, 'node_modules', name)) || (dirname(folder) !== folder && finds(name, dirname(folder)));
}

/** Writes all of the files or none, and leaves no folder of its own behind if it fails. */
async function writeFolder(folder: string, files: Record<string, string>): Promise<void> {
  let made: string | undefined;
  try {
    made = mkdirSync(resolve(folder), { recursive: true });
    await writeFiles(Object.entries(files).map(([file, text]) => [join(folder, file), Buffer.from(text)]));
  } catch (cause) {
    if (made) rmSync(made, { recursive: true });
    if (cause instanceof OpyardError) throw cause;
    throw new OpyardError('BAD_FILE', `It cannot be made: ${systemReason(cause)}.`, { call: folder, cause });
  }
}

/** `opyard new` */
export default (program: Command) =>
  program
    .command('new')
    .description('write a plug-in package with a Function, its gradient and a test')
    .argument('<folder>', 'a new folder; my-op gives the package my-op and the Function MyOp')
    .option('--typescript', 'write it in TypeScript, with typed kernel code')
    .action(async (path: string, { typescript = false }: { typescript?: boolean }) => {
      const folder = resolve(path);
      const words = basename(folder).split(/[-_. ]+/);
      const name = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
      const refuse = (reason: string) => new OpyardError('BAD_ARGUMENT', reason);
      if (!/^[A-Za-z][A-Za-z\d]*$/.test(name)) {
        throw refuse(
          `'${basename(folder)}' cannot name a Function. Use ASCII letters, digits and dashes, as in my-op.`,
        );
      }
      if (Object.keys(builtIns).includes(name)) {
        throw refuse(`${name} is a built-in Function. Choose another name, such as my-${basename(folder)}.`);
      }
      if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0)) {
        throw refuse(`${path} exists and is not an empty folder. Nothing was written.`);
      }

      const pack = words.filter(Boolean).join('-').toLowerCase();
      const opyard = sourceOfOpyard(folder);
      await writeFolder(path, scaffold({ pack, name, opyard, version: program.version()!, typescript }));
      const written = `Wrote ${name} and ${name}Grad to ${join(path, typescript ? 'plugin.ts' : 'plugin.js')}.`;
      // An install would give the folder a second copy of opyard, whose plug-ins the project's copy cannot load.
      const inProject = finds('opyard', folder);
      const lacksCompiler = typescript && inProject && !finds('typescript', folder);
      const first = lacksCompiler ? ' Run `npm install --save-dev typescript` in the project.' : '';
      console.log(`${written}${first} In ${path}, run:`);
      console.log(inProject ? '\n  npm test' : '\n  npm install\n  npm test');
    });
