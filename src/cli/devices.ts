import type { Command } from 'commander';
import { openRuntime } from './session.js';

/** `opyard devices` */
export default (program: Command) =>
  program
    .command('devices')
    .description('list the devices, and say why one is missing')
    .option('--json', 'print all that is known of each, as JSON')
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      await using rt = await openRuntime(command);
      if (json) return console.log(JSON.stringify(rt.devices, null, 2));
      for (const { type, name, software } of rt.devices)
        console.log(`${type}  ${name}${software ? ' (software)' : ''}`);
      for (const [type, why] of Object.entries(rt.missingDevices)) console.log(`${type}  none: ${why}`);
    });
