import { existsSync } from 'node:fs';
import { register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { OpyardError, messageOf, type Plugin } from '@opyard/core';

/** Gives a plug-in this copy of opyard, wherever its file lies: a runtime knows only its own copy's classes. */
const RESOLVER = `
  export const resolve = (name, context, next) =>
    next(name, /^opyard($|\\/)/.test(name) ? { ...context, parentURL: ${JSON.stringify(import.meta.url)} } : context);`;

/** The plug-in that a module exports by default. */
export async function importPlugin(path: string): Promise<Plugin> {
  const refuse = (reason: string, cause?: unknown) =>
    new OpyardError('BAD_FILE', `The plug-in ${path} ${reason}`, { cause });
  if (!existsSync(path)) throw refuse('does not exist.');
  register(`data:text/javascript,${encodeURIComponent(RESOLVER)}`);
  const module = (await import(pathToFileURL(path).href).catch((cause: unknown) => {
    throw refuse(`cannot be imported: ${messageOf(cause)}`, cause);
  })) as { default?: Plugin };
  if (!Array.isArray(module.default?.kernels)) throw refuse('must `export default definePlugin({ ... })`.');
  return module.default;
}
