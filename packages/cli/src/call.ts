import { OpyardError, argumentName } from '@opyard/core';
import { toBytes, writeFiles, type SaveOptions } from '@opyard/io';
import { Option, type Command } from 'commander';
import { collect } from './flags.js';
import { readCall, withInputs } from './inputs.js';
import { openRuntime } from './open-runtime.js';
import { asJson, asText } from './print.js';

interface Options extends Pick<SaveOptions, 'compression'> {
  readonly device: string;
  readonly kernel?: string;
  readonly out?: string[];
  readonly json?: boolean;
}

async function call(name: string, words: string[], options: Options, command: Command): Promise<void> {
  const { device, kernel, compression, out = [] } = options;
  await using rt = await openRuntime(command, { devices: [device] });
  const description = rt.describe(name);
  const { config, argumentsOn } = readCall(rt, description, words, command);
  const results = rt.call(name, await argumentsOn(device), config, { device, kernel });
  const named = results.map((tensor, index) => [argumentName(description.outputs, index), tensor] as const);
  if (out.length > results.length) {
    throw new OpyardError('BAD_ARGUMENT', `${name} has ${results.length} output(s), but --out names ${out.length}.`);
  }
  const archive = out.length === 1 && /\.(npz|safetensors)$/i.test(out[0]!);
  const contents = out.map(async (path, index) => {
    const bytes = await toBytes(path, archive ? Object.fromEntries(named) : results[index]!, { compression });
    return [path, bytes] as const;
  });
  await writeFiles(await Promise.all(contents));
  if (options.json) return console.log(`[${(await Promise.all(results.map(asJson))).join()}]`);
  for (const [label, tensor] of archive ? [] : named.slice(out.length)) {
    console.log(`${results.length > 1 ? `${label}: ` : ''}${await asText(tensor)}`);
  }
}

/** `opyard call` */
export default (program: Command) =>
  withInputs(program.command('call'))
    .description('call a Function on files and numbers')
    .option('--device <type>', 'where it runs', 'cpu')
    .option('--kernel <name>', 'pin a kernel')
    .option('--out <file>', 'save the next output; one .npz or .safetensors takes them all', collect)
    .option('--json', 'print the outputs whole, as [{ shape, dtype, data }]')
    .addOption(new Option('--compression <kind>', 'for .tif and .npz outputs').choices(['none', 'deflate', 'lzw']))
    .action(call);
