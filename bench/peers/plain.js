import { versionOf } from '../harness/install.js';

/** Code on the inputs' typed arrays: the language's own, such as `Float32Array.prototype.sort`, or a module's. */
export async function open({ module }) {
  const lead = module ? [await import(module)] : [];
  async function prepare({ before, run, after }, data) {
    const args = before ? await before(...lead, ...data) : data;
    const call = run.bind(null, ...lead, ...args);
    return { run: () => void call(), read: () => (after ? after(...lead, call(), ...args) : call()) };
  }
  return { version: module ? versionOf(/^(@.*?\/)?[^/]*/.exec(module)[0]) : `V8 ${process.versions.v8}`, prepare };
}
