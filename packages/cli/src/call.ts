import { DTYPES, OpyardError, Tensor, argumentName } from '@opyard/core';
import type { Argument, DType, HostData, Runtime } from '@opyard/core';
import { load, toBytes, writeFiles, type LoadOptions, type SaveOptions, type Tensors } from '@opyard/io';
import { Option, type Command } from 'commander';
import { collect, parseJson, scalarOf } from './flags.js';
import { fixedLoadFlags, loadOptionsOf, parseCall, yieldingHelp } from './load-flags.js';
import { openRuntime } from './open-runtime.js';
import { asJson, asText } from './print.js';

interface Options extends LoadOptions, Pick<SaveOptions, 'compression'> {
  readonly device: string;
  readonly config?: string;
  readonly kernel?: string;
  readonly out?: string[];
  readonly json?: boolean;
}

/** The dtypes for a literal array, best first: the one that numpy.array would choose, and then wider ones. */
function dtypesOf(literal: string): DType[] {
  const floats: DType[] = ['float64', 'float32'];
  if (/\d[.e]/i.test(literal)) return floats;
  if (/\d/.test(literal)) return ['int64', 'int32', ...floats];
  return /true|false/.test(literal) ? ['bool', 'int64', 'int32', ...floats] : floats;
}

function arrayOf(rt: Runtime, literal: string, device: string, allowed: readonly DType[] = DTYPES): Tensor {
  const candidates = dtypesOf(literal);
  const dtype = candidates.find((each) => allowed.includes(each)) ?? candidates[0];
  const data = parseJson(literal, literal);
  if (dtype !== 'int64' || literal.includes('"')) return rt.tensor(data as HostData, { dtype, device });
  // JSON's numbers are float64, which would round an integer past 2^53.
  const exact = JSON.parse(literal.replace(/-?\d+/g, '"$&"'), (_, item: unknown) =>
    typeof item === 'string' ? BigInt(item) : item,
  );
  return rt.tensor(exact as HostData, { dtype, device });
}

async function inputOf(rt: Runtime, word: string, options: Options, allowed?: readonly DType[]): Promise<Argument> {
  const { device } = options;
  if (word === 'null') return null;
  if (/^\[.*\]$/s.test(word)) return arrayOf(rt, word, device, allowed);
  const loaded: Argument | Tensors = scalarOf(word) ?? (await load(rt, word, loadOptionsOf(options)));
  if (typeof loaded !== 'object' || loaded instanceof Tensor) return loaded;
  const arrays = Object.entries(loaded as Tensors);
  if (arrays.length === 1) return arrays[0]![1];
  const names = arrays.map(([name]) => name).join(', ');
  throw new OpyardError('BAD_ARGUMENT', `${word} holds ${arrays.length} arrays. Name one, as ${word}:NAME: ${names}.`);
}

async function call(name: string, words: string[], options: Options, command: Command): Promise<void> {
  const { device, kernel, compression, out = [] } = options;
  await using rt = await openRuntime(command, { devices: [device] });
  const description = rt.describe(name);
  const ownFlags = command.options.map((option) => option.long!);
  const { inputs, config: flagged, loading } = parseCall(description, words, ownFlags);
  const given = parseJson(options.config ?? '{}', '--config');
  if (given?.constructor !== Object) throw new OpyardError('BAD_CONFIG', `--config is an object, as in '{"axis": 0}'.`);

  const args = await Promise.all(
    inputs.map((word, i) => inputOf(rt, word, { ...options, ...loading }, i === 0 ? description.dtypes : undefined)),
  );
  const results = rt.call(name, args, { ...given, ...flagged }, { device, kernel });
  const named = results.map((tensor, index) => [argumentName(description.outputs, index), tensor] as const);
  if (out.length > results.length) {
    throw new OpyardError('BAD_ARGUMENT', `${name} has ${results.length} output(s), but --out names ${out.length}.`);
  }
  const archive = out.length === 1 && /\.npz$/i.test(out[0]!);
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
export default (program: Command) => {
  const command = program
    .command('call')
    .description('call a Function on files and numbers')
    .argument('<name>', 'the Function')
    .argument('[inputs...]', "files, file.npz:name, numbers, '[1,2]' or null, and the Function's own flags")
    .option('--device <type>', 'where it runs', 'cpu')
    .option('--config <json>', "the Function's config; flags override it")
    .option('--kernel <name>', 'pin a kernel')
    .option('--out <file>', 'save the next output; one .npz takes them all', collect)
    .option('--json', 'print the outputs whole, as [{ shape, dtype, data }]')
    .addOption(new Option('--compression <kind>', 'for .tif and .npz outputs').choices(['none', 'deflate', 'lzw']))
    .allowUnknownOption()
    .addHelpText('after', `\n${yieldingHelp()}\n\n\`opyard describe NAME\` lists a Function's own flags.`);
  for (const option of fixedLoadFlags()) command.addOption(option);
  return command.action(call);
};
