// The text of docs/functions.md, from the declarations in the registry.
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { DTYPES, createRuntime } from 'opyard';
import * as handles from 'opyard/ops';
import { FAMILIES } from './sizes.js';

const INTRODUCTION = `# Functions

<!-- Written by \`pnpm docs:generate\` from the declarations. Change those, not this page. -->

Call a Function as \`rt.call('Name', inputs, config)\`, or by its typed handle from \`opyard/ops\`. An input \`x?\` is
optional, and \`...xs\` stands for several. A Function runs on both devices unless it is marked CPU only, for every
dtype that makes sense for it. In the examples plain numbers are float32. \`opyard describe NAME\` also lists a Function's kernels.
A [gradient](gradients.md) with no entry of its own takes its Function's config.`;

const HANDLES = new Map(Object.entries(handles));

/** The Functions with a GPU kernel. The page's runtime has no GPU, so that it is the same on every machine, and lists none. */
const ON_GPU = new Set(
  (await Promise.all(FAMILIES.map((family) => import(`opyard/ops/${family}`))))
    .flatMap((family) => family.default.plugins.flatMap(({ kernels }) => kernels))
    .flatMap((kernel) => (kernel.device === 'gpu' ? kernel.function : [])),
);

const source = (path) => readFileSync(new URL(`../packages/ops/src/${path}`, import.meta.url), 'utf8');
const literal = (value) =>
  inspect(value, { depth: null, breakLength: Infinity, compact: true, maxArrayLength: null })
    .replace(/\[ /g, '[')
    .replace(/ \]/g, ']');
/** Prose stays prose: outside code spans, what Markdown would read as emphasis or HTML is escaped. */
const prose = (text) => text.replace(/`[^`]*`|[*<]/g, (found) => (found.length > 1 ? found : `\\${found}`));

function typeOf(schema) {
  if (schema.enum) return schema.enum.length === DTYPES.length ? 'a dtype' : schema.enum.map(literal).join(' or ');
  if ('const' in schema) return literal(schema.const);
  if (schema.anyOf?.some(({ properties }) => properties?.kernel)) return 'kernel code';
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(', ')}]`;
  if (schema.type === 'array') return `${typeOf(schema.items).replace(/^.* or .*$/, '($&)')}[]`;
  // JSON Schema has no type for a bigint.
  return [schema.type ?? 'bigint'].flat().join(' or ');
}

function dtypesIn(taken) {
  const others = DTYPES.filter((dtype) => !taken.includes(dtype));
  if (others.length === 0) return 'any dtype';
  return others.length < taken.length ? `any dtype but ${others.join(', ')}` : taken.join(', ');
}

function configTable({ properties = {}, required = [] }) {
  const rows = Object.entries(properties).map(([key, schema]) => {
    const fallback = 'default' in schema ? `\`${literal(schema.default)}\`` : required.includes(key) ? 'required' : '';
    const cells = [`\`${key}\``, typeOf(schema), fallback, prose(schema.description ?? '')];
    return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  });
  return rows.length > 0 && ['| Config | Type | Default | Meaning |', '| --- | --- | --- | --- |', ...rows].join('\n');
}

function exampleOf(name) {
  const { inputs, config, outputs } = HANDLES.get(name).examples?.[0] ?? {};
  if (!outputs) return undefined;
  const value = (x) =>
    x?.data === undefined
      ? literal(x)
      : `${x.dtype ?? (x.shape ? 'float32' : '')}${x.shape ? `[${x.shape}]` : ''}(${literal(x.data)})`;
  const call = `${name}(${[...inputs.map(value), ...(config ? [literal(config)] : [])].join(', ')})`;
  const result = outputs.map(value).join(', ');
  return `\`\`\`text\n${call}${call.length + result.length > 100 ? '\n  ' : ' '}-> ${result}\n\`\`\``;
}

function entryOf({ name, doc, inputs, outputs, dtypes, gradient, config, kernels }, folder) {
  const { derived } = HANDLES.get(name);
  const notes = [
    prose(doc),
    dtypes && `Takes ${dtypesIn(dtypes)}.`,
    folder !== 'primitives' && !ON_GPU.has(name) && kernels.every(({ device }) => device === 'cpu') && 'CPU only.',
    gradient && `Gradient: ${derived ? signatureOf(derived) : [gradient].flat().map(linkTo).join(', ')}.`,
  ];
  const signature = signatureOf({ name, inputs, outputs });
  const parts = [`### ${name}`, signature, notes.filter(Boolean).join(' '), configTable(config), exampleOf(name)];
  return parts.filter(Boolean).join('\n\n');
}

const signatureOf = ({ name, inputs, outputs }) => `\`${name}(${inputs.join(', ')}) -> ${outputs.join(', ')}\``;
const linkTo = (name) => `[${name}](#${name.toLowerCase()})`;

/** The whole page. */
export async function functionReference() {
  const rt = await createRuntime({ devices: ['cpu'] });
  const unplaced = new Set(rt.functions());
  for (const { derived } of HANDLES.values()) unplaced.delete(derived?.name);
  const families = Array.from(source('functions.ts').matchAll(/'\.\/(\w+)\/functions\.js'/g), ([, folder]) => {
    const exported = source(`${folder}/functions.ts`)
      .match(/^export .*?;/gms)
      .join()
      .match(/\w+/g);
    return { folder, names: exported.filter((name) => unplaced.delete(name)).sort() };
  });
  if (unplaced.size > 0) throw new Error(`No family's functions.ts exports ${[...unplaced].join(', ')} by name.`);
  const index = families.map(({ folder, names }) => {
    const entry = FAMILIES.includes(folder) ? `opyard/ops/${folder}` : 'opyard/core';
    return `| ${folder} | \`${entry}\` | ${names.map(linkTo).join(', ')} |`;
  });
  const table = ['| Family | [Smallest import](browser.md#size) | Functions |', '| --- | --- | --- |', ...index].join(
    '\n',
  );
  const sections = families.flatMap(({ folder, names }) => [
    `## Family: ${folder}`,
    ...names.map((name) => entryOf(rt.describe(name), folder)),
  ]);
  await rt.dispose();
  return `${[INTRODUCTION, table, ...sections].join('\n\n')}\n`;
}
