// What users can depend on, a line for each thing. Run as a script, it adds what is new to the record.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createRuntime } from 'opyard';
import { FAMILIES } from './sizes.js';

const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const RECORD = pathOf('packages/tests/surface/surface.txt');
const manifest = JSON.parse(readFileSync(pathOf('package.json'), 'utf8'));

async function exported() {
  const entries = Object.keys(manifest.exports)
    .filter((key) => manifest.exports[key].node)
    .flatMap((key) => (key.endsWith('*') ? FAMILIES.map((family) => key.replace('*', family)) : key))
    .map((key) => key.replace('.', 'opyard'));
  const lines = entries.map(async (entry) =>
    Object.keys(await import(entry)).map((name) => `${entry} exports ${name}`),
  );
  return (await Promise.all(lines)).flat();
}

/** The methods and getters of an object, less those that its source marks as internal. */
function membersOf(object, label, ...sources) {
  const text = sources.map((source) => readFileSync(pathOf(`packages/core/src/${source}.ts`), 'utf8')).join();
  const hidden = Array.from(text.matchAll(/@internal.*?\*\/\s*(?:get |async )?(\w+)/gs), ([, name]) => name);
  const names = [];
  for (let at = Object.getPrototypeOf(object); at !== Object.prototype; at = Object.getPrototypeOf(at)) {
    names.push(...Object.getOwnPropertyNames(at));
  }
  return names.filter((name) => ![...hidden, 'constructor'].includes(name)).map((name) => `${label} has ${name}`);
}

function argumentsOf({ name, inputs, outputs, config }) {
  const placed = (names, role) => names.map((each, i) => `${name} has ${role} ${i}, ${each.replace(/\W/g, '')}`);
  const keys = Object.keys(config.properties ?? {}).map((key) => `${name} takes ${key}`);
  return [...placed(inputs, 'input'), ...placed(outputs, 'output'), ...keys];
}

function flagsOf(...command) {
  const help = execFileSync(process.execPath, [pathOf(manifest.bin.opyard), ...command, '--help'], {
    encoding: 'utf8',
  });
  const label = ['opyard', ...command].join(' ');
  const flags = Array.from(help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm), ([, flag]) => `${label} takes ${flag}`);
  const commands = help.split('Commands:')[1]?.match(/(?<=^ {2})(?!help)\w+/gm) ?? [];
  return [...flags, ...commands.flatMap((name) => flagsOf(name))];
}

/** The surface of the present build. */
export async function surface() {
  const rt = await createRuntime({ devices: ['cpu'] });
  const lines = [
    ...(await exported()),
    ...membersOf(rt, 'A runtime', 'runtime/runtime', 'runtime/workspace'),
    ...membersOf(rt.matrix(1, 1), 'A tensor or matrix', 'tensor/tensor', 'tensor/matrix-handle'),
    ...rt.functions().flatMap((name) => argumentsOf(rt.describe(name))),
    ...flagsOf(),
  ];
  await rt.dispose();
  return new Set(lines);
}

/** What has been released. */
export const recorded = () => readFileSync(RECORD, 'utf8').split(/\r?\n/).filter(Boolean);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(RECORD, `${[...new Set([...recorded(), ...(await surface())])].map(String).sort().join('\n')}\n`);
}
