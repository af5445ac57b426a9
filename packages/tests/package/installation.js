import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { ROOT, run } from '../support/cli.js';

/** A user's environment: nothing from the checkout on the PATH, and none of the settings that pnpm hands a script. */
export const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/^(npm_(?!config_)|pnpm_|NODE_PATH$)/i.test(key)),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !/node_modules/.test(folder))
    .join(delimiter),
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_prefer_offline: 'true',
};

/** Runs a program that must succeed, and gives what it printed. */
export async function must(cwd, program, ...args) {
  const { status, stdout, stderr } = await run(program, args, { cwd, env });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

/** A new folder outside the checkout. */
export const scratchFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'opyard-')));

/** A copy of the working tree's sources: packing rebuilds dist/, which other tests are reading. */
export async function copySources(folder) {
  const names = await must(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const name of names.split('\0').filter((each) => each && existsSync(join(ROOT, each)))) {
    cpSync(join(ROOT, name), join(folder, 'source', name));
  }
  return join(folder, 'source');
}

/** The package as it is built now, with no script that would build it again. */
export function copyBuild(folder) {
  cpSync(join(ROOT, 'dist'), join(folder, 'built/dist'), { recursive: true });
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  writeFileSync(join(folder, 'built/package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  return join(folder, 'built');
}

/** An empty project, with `npm install` of one package. */
export async function projectWith(folder, specifier) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  await must(folder, 'npm', 'install', specifier);
  return folder;
}

/** Runs `npm pack` in `source`, and gives the tarball's path. */
export async function pack(source, folder) {
  const printed = await must(source, 'npm', 'pack', '--pack-destination', folder);
  return join(folder, printed.trim().split('\n').at(-1));
}
