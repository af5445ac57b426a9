import type { Command } from 'commander';
import { openRuntime } from './open-runtime.js';

/** `opyard list` */
export default (program: Command) =>
  program
    .command('list')
    .description('list the Functions')
    .option('--json', 'print their names as JSON')
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      await using rt = await openRuntime(command, { devices: ['cpu'] });
      const names = rt.functions();
      if (json) return console.log(JSON.stringify(names));
      const width = Math.max(...names.map((name) => name.length));
      for (const name of names) console.log(`${name.padEnd(width)}  ${rt.describe(name).doc.split(/(?<=\.) /)[0]}`);
    });
