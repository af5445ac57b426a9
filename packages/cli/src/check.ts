import { OpyardError, suggestion } from '@opyard/core';
import { AGENDAS, checkFunction, toJson, type CheckOptions, type CheckReport } from '@opyard/testing';
import { Option, type Command } from 'commander';
import { importModule, importPlugin } from './import-plugin.js';
import { openRuntime } from './open-runtime.js';

interface Flags extends Omit<CheckOptions, 'examples' | 'reference'> {
  readonly reference?: string;
  readonly functions?: readonly string[];
  readonly json?: boolean;
}

const list = (text: string) => text.split(',');

function format(name: string, { ok, failures, notes, runs }: CheckReport): string {
  const indented = (label: string, text: string) => `\n  ${label}: ${text.replaceAll('\n', '\n    ')}`;
  return [
    `${ok ? 'ok  ' : 'FAIL'} ${name} (${runs} runs)`,
    ...failures.map(({ check, message }) => indented(check, message)),
    ...notes.map((note) => indented('note', note)),
  ].join('');
}

/** `opyard check` */
export default (program: Command) =>
  program
    .command('check')
    .description("try a plug-in's kernels on every device, over shapes, dtypes, views and gradients")
    .argument('<plugin>', "a module that exports the plug-in by default, its package's folder, or an installed package")
    .addOption(new Option('--effort <level>', 'how much to try').choices(Object.keys(AGENDAS)).default('normal'))
    .option('--functions <names>', 'check only these, separated by commas', list)
    .option('--reference <module>', "plain functions to compare with, each exported under its Function's name")
    .option('--devices <types>', 'check only on these, separated by commas', list)
    .option('--tolerance <ratio>', 'how far floats may differ, relative to their size', Number)
    .option('--seed <integer>', 'pick other shapes and values', Number)
    .option('--json', "print each Function's report as JSON")
    .action(async (path: string, { functions, json, reference, ...options }: Flags, command: Command) => {
      const plugin = await importPlugin(path);
      const own = new Set([
        ...plugin.functions.flatMap(({ name, derived }) => (derived ? [name, derived.name] : name)),
        ...plugin.kernels.map((each) => each.function),
      ]);
      if (own.size === 0) throw new OpyardError('BAD_FILE', `The plug-in ${path} has no Function and no kernel.`);
      const stranger = functions?.find((name) => !own.has(name));
      if (stranger !== undefined) {
        const hint = suggestion(stranger, own) || ` It has: ${[...own].join(', ')}.`;
        throw new OpyardError('UNKNOWN_FUNCTION', `The plug-in ${path} has nothing named '${stranger}'.${hint}`);
      }

      const references = reference === undefined ? {} : await importModule(reference, 'The reference');
      if (reference !== undefined && ![...own].some((name) => name in references)) {
        throw new OpyardError('BAD_FILE', `The reference ${reference} exports none of: ${[...own].join(', ')}.`);
      }

      await using rt = await openRuntime(command, { plugins: [plugin] });
      if (!options.devices) {
        for (const [type, why] of Object.entries(rt.missingDevices))
          console.error(`Not checked on the ${type}: ${why}`);
      }
      const reports: Record<string, CheckReport> = {};
      for (const name of functions ?? own) {
        const plain = references[name] as CheckOptions['reference'];
        const report = (reports[name] = await checkFunction(rt, name, { ...options, reference: plain }));
        if (!json) console.log(format(name, report));
        if (!report.ok) process.exitCode = 1;
      }
      if (json) console.log(toJson(reports, 2));
    });
