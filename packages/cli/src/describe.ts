import type { Description, Schema } from '@opyard/core';
import type { Command } from 'commander';
import { flagOf, typesOf } from './flags.js';
import { openRuntime } from './open-runtime.js';

function placeholderOf(schema: Schema): string {
  const kinds = schema.enum && schema.enum.length < 8 ? schema.enum : [...new Set(typesOf(schema))];
  return kinds.join() === 'boolean' ? '' : ` <${kinds.join('|') || 'value'}>`;
}

function flagLines({ properties = {}, required = [] }: Schema): string[] {
  const rows = Object.entries(properties).map(([key, schema]) => {
    const fallback = 'default' in schema ? `(default: ${JSON.stringify(schema.default)})` : '';
    const notes = [schema.description, required.includes(key) ? '(required)' : fallback];
    return [flagOf(key) + placeholderOf(schema), notes.filter(Boolean).join(' ')] as const;
  });
  const width = Math.max(...rows.map(([flag]) => flag.length));
  return rows.map(([flag, notes]) => `  ${flag.padEnd(width)}  ${notes}`.trimEnd());
}

function pageOf({ name, doc, inputs, outputs, dtypes, gradient, config, kernels }: Description): string {
  const flags = flagLines(config);
  const sections = [
    `${name}(${inputs.join(', ')}) -> ${outputs.join(', ')}`,
    doc,
    flags.length > 0 && ['Config:', ...flags].join('\n'),
    dtypes && `Dtypes: ${dtypes.join(', ')}`,
    gradient && `Gradient: ${[gradient].flat().join(', ')}`,
    `Kernels: ${kernels.map((each) => `${each.name} (${each.device})`).join(', ') || 'none'}`,
  ];
  return sections.filter(Boolean).join('\n\n');
}

/** `opyard describe` */
export default (program: Command) =>
  program
    .command('describe')
    .description("show a Function's arguments, flags and kernels")
    .argument('<name>', 'the Function')
    .option('--json', 'print it as JSON, with the config as JSON Schema')
    .action(async (name: string, { json }: { json?: boolean }, command: Command) => {
      await using rt = await openRuntime(command);
      console.log(json ? JSON.stringify(rt.describe(name), null, 2) : pageOf(rt.describe(name)));
    });
