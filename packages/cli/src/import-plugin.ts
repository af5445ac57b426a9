import { existsSync, readFileSync, statSync } from 'node:fs';
import { register } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { OpyardError, messageOf, type Plugin } from '@opyard/core';

const FROM = 'opyard-from:';

/**
 * Gives a plug-in this copy of opyard, wherever its file lies: a runtime knows only its own copy's classes. It also
 * finds a package from another place than this file, which `import` alone cannot.
 */
const RESOLVER = `
  export function resolve(name, context, next) {
    if (name.startsWith('${FROM}')) {
      const [specifier, parentURL] = JSON.parse(name.slice(${FROM.length}));
      return next(specifier, { ...context, parentURL });
    }
    return next(name, /^opyard($|\\/)/.test(name) ? { ...context, parentURL: ${JSON.stringify(import.meta.url)} } : context);
  }`;

/** Where an import of `name` in a file of `folder` leads. */
const resolvedFrom = (folder: string, name: string) =>
  import.meta.resolve(FROM + JSON.stringify([name, pathToFileURL(join(folder, 'package.json')).href]));

/** A file itself, a folder's plugin.js or what its package exports, or else an installed package. */
function urlOf(path: string): string | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found && !found.isDirectory()) return pathToFileURL(path).href;
  const [plain, manifest] = [join(path, 'plugin.js'), join(path, 'package.json')];
  if (existsSync(plain)) return pathToFileURL(plain).href;
  if (existsSync(manifest))
    return resolvedFrom(path, (JSON.parse(readFileSync(manifest, 'utf8')) as { name: string }).name);
  try {
    return /^[@\w][^:]*$/.test(path) ? resolvedFrom('.', path) : undefined;
  } catch (error) {
    if ((error as { code?: string }).code === 'ERR_MODULE_NOT_FOUND') return undefined;
    throw error;
  }
}

/** The exports of a module of the user's. `what` names it in an error. */
export async function importModule(path: string, what: string): Promise<Record<string, unknown>> {
  register(`data:text/javascript,${encodeURIComponent(RESOLVER)}`);
  try {
    const url = urlOf(path);
    if (url) return (await import(url)) as Record<string, unknown>;
  } catch (cause) {
    throw new OpyardError('BAD_FILE', `${what} ${path} cannot be imported: ${messageOf(cause)}`, { cause });
  }
  const reason = existsSync(path)
    ? 'has no plugin.js and no package.json.'
    : 'does not exist, as a file or as an installed package.';
  throw new OpyardError('BAD_FILE', `${what} ${path} ${reason}`);
}

/** The text of a plug-in's first file. */
export const textOfPlugin = (path: string): string => readFileSync(new URL(urlOf(path)!), 'utf8');

/** The plug-in that a module exports by default. */
export async function importPlugin(path: string): Promise<Plugin> {
  const plugin = (await importModule(path, 'The plug-in')).default as Plugin | undefined;
  if (Array.isArray(plugin?.kernels)) return plugin;
  throw new OpyardError('BAD_FILE', `The plug-in ${path} must \`export default definePlugin({ ... })\`.`);
}
