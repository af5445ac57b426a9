// A Function's arguments and config, from the words of a command.
import { DTYPES, OpyardError, Tensor, checkDType, decodeArray, encodeArray, isInexact, partsOf } from '@opyard/core';
import { sizeOf, type Argument, type DType, type Description, type HostData, type Runtime } from '@opyard/core';
import { load, type LoadOptions, type Tensors } from '@opyard/io';
import type { Command, Option } from 'commander';
import { parseJson, scalarOf } from './flags.js';
import type { JobOptions } from './job-flags.js';
import { fixedLoadFlags, loadOptionsOf, parseCall, yieldingHelp } from './load-flags.js';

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

/** A tensor such as `float32[64,64]`. Integers beside the first input may be indices, so they are 0. */
function madeUp(rt: Runtime, name: string, lengths: string, device: string, first: boolean): Tensor {
  const dtype = checkDType(name);
  const shape = lengths.trim()
    ? lengths.split(',').map((length) => (/^\s*\d+\s*$/.test(length) ? Number(length) : NaN))
    : [];
  if (shape.some(Number.isNaN))
    throw new OpyardError('BAD_ARGUMENT', `A shape is whole numbers, as in 64,64, not '${lengths}'.`);
  const tensor = rt.zeros(shape, { dtype, device });
  if (!first && !isInexact(dtype)) return tensor;
  const range = isInexact(dtype) ? 1 : dtype === 'bool' ? 2 : 100;
  // Multiples of the golden ratio spread evenly. Those of squares also make matrices of full rank.
  const values = new Float32Array(sizeOf(shape) * partsOf(dtype)).map((_, i) => {
    const value = range * (((((i + 1) * (i + 1)) % 1_000_003) * 0.6180339887498949) % 1);
    return range === 1 ? value : Math.floor(value);
  });
  tensor.write(decodeArray(encodeArray(values, dtype), dtype));
  return tensor;
}

/** The argument that one word stands for. A literal array takes the first dtype that suits it among those `allowed`. */
export async function inputOf(
  rt: Runtime,
  word: string,
  options: LoadOptions & { device: string },
  allowed?: readonly DType[],
): Promise<Argument> {
  const { device } = options;
  if (word === 'null') return null;
  const [, dtype, lengths] = /^(\w+)\[(.*)\]$/.exec(word) ?? [];
  if (dtype) return madeUp(rt, dtype, lengths!, device, allowed !== undefined);
  if (/^\[.*\]$/s.test(word)) return arrayOf(rt, word, device, allowed);
  const loaded: Argument | Tensors = scalarOf(word) ?? (await load(rt, word, loadOptionsOf(options)));
  if (typeof loaded !== 'object' || loaded instanceof Tensor) return loaded;
  const arrays = Object.entries(loaded as Tensors);
  if (arrays.length === 1) return arrays[0]![1];
  const names = arrays.map(([name]) => name).join(', ');
  throw new OpyardError('BAD_ARGUMENT', `${word} holds ${arrays.length} arrays. Name one, as ${word}:NAME: ${names}.`);
}

/** The options that {@link withInputs} adds. */
export interface InputOptions extends LoadOptions {
  readonly config?: string;
}

/** Gives a command a Function's name, its inputs and its flags. */
export function withInputs(command: Command): Command {
  command
    .argument('<name>', 'the Function')
    .argument(
      '[inputs...]',
      "files, file.npz:name, numbers, '[1,2]', 'float32[8,8]' or null, and the Function's own flags",
    )
    .option('--config <json>', "the Function's config; flags override it")
    .allowUnknownOption()
    .addHelpText('after', `\n${yieldingHelp()}\n\n\`opyard describe NAME\` lists a Function's own flags.`);
  for (const option of fixedLoadFlags()) command.addOption(option);
  return command;
}

/** The config that a command's words give, the words that are inputs, and the way to have inputs on a device. */
export function readCall(
  rt: Runtime,
  description: Description,
  words: readonly string[],
  command: Command,
  jobFlags: readonly Option[] = [],
) {
  const options = command.opts<InputOptions>();
  const ownFlags = command.options.map((option) => option.long!);
  const { inputs, config: flagged, loading, job } = parseCall(description, words, ownFlags, jobFlags);
  const given = parseJson(options.config ?? '{}', '--config');
  if (given?.constructor !== Object) throw new OpyardError('BAD_CONFIG', `--config is an object, as in '{"axis": 0}'.`);
  const argumentsOn = (device: string, written = inputs) =>
    Promise.all(
      written.map((word, i) =>
        inputOf(rt, word, { ...options, ...loading, device }, i === 0 ? (description.dtypes ?? DTYPES) : undefined),
      ),
    );
  return { config: { ...given, ...flagged }, inputs, argumentsOn, loading, job: job as JobOptions };
}
