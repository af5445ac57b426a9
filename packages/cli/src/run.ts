import { OpyardError, Tensor, isInexact, isInteger, suggestion, type Runtime } from '@opyard/core';
import { load, toBytes, writeFiles, type Tensors } from '@opyard/io';
import type { OnnxModel, OnnxValueInfo } from '@opyard/onnx';
import type { Command } from 'commander';
import { collect } from './flags.js';
import { inputOf } from './inputs.js';
import { openRuntime } from './open-runtime.js';
import { asJson, asText } from './print.js';

interface Options {
  readonly device: string;
  readonly input?: string[];
  readonly out?: string[];
  readonly json?: boolean;
  readonly describe?: boolean;
}

const ARCHIVE = /\.(npz|safetensors)$/i;

const typeOf = ({ dtype, shape }: OnnxValueInfo) =>
  `${dtype ?? '?'}${shape ? `[${shape.map((length) => length ?? '?').join(',')}]` : ''}`;

/** Splits `NAME=REST`. Names may hold any character, so it is the model's own that are looked for. */
function named(word: string, infos: readonly OnnxValueInfo[], flag: string): [OnnxValueInfo, string] {
  const info = infos.findLast(({ name }) => word.startsWith(`${name}=`));
  if (info) return [info, word.slice(info.name.length + 1)];
  if (infos.length === 1 && !word.includes('=')) return [infos[0]!, word];
  const names = infos.map(({ name }) => name);
  const reason = `${flag} ${word} must start with one of these names and '=': ${names.join(', ')}.`;
  throw new OpyardError('BAD_ARGUMENT', reason + suggestion(word.split('=')[0]!, names));
}

/** A file keeps its dtype, and a number or a literal array takes the input's. */
async function tensorFor(rt: Runtime, { name, dtype }: OnnxValueInfo, word: string, device: string): Promise<Tensor> {
  const given = await inputOf(rt, word, { device });
  const isLiteral = !(given instanceof Tensor) || word.startsWith('[');
  const tensor = given instanceof Tensor ? given : rt.tensor(given as number, { dtype, device });
  if (!isLiteral || tensor.dtype === dtype) return tensor;
  if (isInexact(tensor.dtype) && isInteger(dtype!) && tensor.size > 0)
    throw new OpyardError('DTYPE_MISMATCH', `The input '${name}' is ${dtype}, so ${word} must be whole numbers.`);
  return rt.tensor(await tensor.toArray(), { dtype, device, shape: tensor.shape });
}

async function inputsOf(rt: Runtime, model: OnnxModel, words: readonly string[]): Promise<Tensors> {
  const { inputs, device } = model;
  const entries: [string, Tensor][] = [];
  for (const word of words) {
    if (ARCHIVE.test(word) && !word.includes('=')) {
      entries.push(...Object.entries(await load(rt, word as `${string}npz`, { device })));
    } else {
      const [info, rest] = named(word, inputs, '--input');
      entries.push([info.name, await tensorFor(rt, info, rest, device)]);
    }
  }
  const [twice] = entries.find(([name], i) => entries.findIndex(([other]) => other === name) < i) ?? [];
  if (twice) throw new OpyardError('BAD_ARGUMENT', `The input '${twice}' is given twice.`);
  return Object.fromEntries(entries);
}

async function run(path: string, options: Options, command: Command): Promise<void> {
  const { device, input = [], out = [] } = options;
  const { loadOnnx } = await import('@opyard/onnx');
  await using rt = await openRuntime(command, { devices: [device] });
  const model = await loadOnnx(rt, path, { device });
  if (options.describe) {
    for (const side of ['input', 'output'] as const)
      for (const info of model[`${side}s`]) console.log(`${side} ${info.name}: ${typeOf(info)}`);
    return;
  }
  // An archive with no name before it takes every output.
  const files = out.map((word) =>
    ARCHIVE.test(word) && !word.includes('=') ? ([undefined, word] as const) : named(word, model.outputs, '--out'),
  );
  const results = await model.run(await inputsOf(rt, model, input));
  const contents = files.map(
    async ([info, file]) => [file, await toBytes(file, info ? results[info.name]! : results)] as const,
  );
  await writeFiles(await Promise.all(contents));
  const all = Object.entries(results);
  if (options.json) {
    const members = all.map(async ([name, tensor]) => `${JSON.stringify(name)}:${await asJson(tensor)}`);
    return console.log(`{${(await Promise.all(members)).join()}}`);
  }
  for (const [name, tensor] of all)
    if (!files.some(([info]) => !info || info.name === name)) console.log(`${name}: ${await asText(tensor)}`);
}

/** `opyard run` */
export default (program: Command) =>
  program
    .command('run')
    .description('run an ONNX model on files')
    .argument('<model>', 'the .onnx file')
    .option(
      '--input <name=file>',
      "an input, as `call` takes one; or a .npz or .safetensors with the inputs' names",
      collect,
    )
    .option('--device <type>', 'where it runs', 'cpu')
    .option('--out <file>', 'a .npz or .safetensors for all outputs, or name=file for one', collect)
    .option('--json', 'print the outputs whole, as { name: { shape, dtype, data } }')
    .option('--describe', "list the model's inputs and outputs, and run nothing")
    .action(run);
