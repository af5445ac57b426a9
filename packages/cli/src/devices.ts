import type { DeviceInfo } from '@opyard/core';
import type { Command } from 'commander';
import { openRuntime } from './open-runtime.js';

function lineOf({ type, name, software, threads, limitation }: DeviceInfo): string {
  const notes = [software && 'software', typeof threads === 'number' && `threads: ${threads}`, limitation];
  const known = notes.filter((note) => typeof note === 'string');
  return `${type}  ${name}${known.length > 0 ? ` (${known.join('; ')})` : ''}`;
}

/** `opyard devices` */
export default (program: Command) =>
  program
    .command('devices')
    .description('list the devices, and say why one is missing')
    .option('--json', 'print all that is known of each, as JSON')
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      await using rt = await openRuntime(command);
      if (json) return console.log(JSON.stringify(rt.devices, null, 2));
      for (const device of rt.devices) console.log(lineOf(device));
      for (const [type, why] of Object.entries(rt.missingDevices)) console.log(`${type}  none: ${why}`);
    });
