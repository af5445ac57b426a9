import { OpyardError, argumentName, type Runtime, type Tensor } from '@opyard/core';
import { isZarr, save, toBytes, writeFiles, type SaveOptions } from '@opyard/io';
import { Option, type Command } from 'commander';
import { callChunked, tooManyOutputs } from './call-chunked.js';
import { collect } from './flags.js';
import { textOfPlugin } from './import-plugin.js';
import { readCall, withInputs } from './inputs.js';
import { jobFlags } from './job-flags.js';
import { helpOf } from './load-flags.js';
import { openRuntime } from './open-runtime.js';
import { asJson, asText } from './print.js';

interface Options extends Pick<SaveOptions, 'compression'> {
  readonly device: string;
  readonly kernel?: string;
  readonly out?: string[];
  readonly json?: boolean;
}

const refuse = (reason: string) => new OpyardError('BAD_ARGUMENT', reason);

/** The outputs of the call. One that it has already saved to Zarr is left out. */
async function resultsOf(rt: Runtime, name: string, given: ReturnType<typeof readCall>, command: Command) {
  const {
    device,
    kernel,
    compression,
    out = [],
    plugin = [],
  } = command.optsWithGlobals<Options & { plugin?: string[] }>();
  const { chunks, overwrite, ...settings } = given.job;
  if (given.inputs.some(isZarr)) {
    if (kernel !== undefined) throw refuse('--kernel pins one call, but a call on Zarr is made of many.');
    if (compression === 'lzw' && out.some(isZarr)) throw refuse("Zarr's compression is none, zstd, blosc or gzip.");
    const codec = compression === 'deflate' ? 'gzip' : compression === 'lzw' ? undefined : compression;
    return callChunked(rt, name, given, { device, out, compression: codec, version: plugin.map(textOfPlugin).join() });
  }
  const [idle] = Object.keys(out.some(isZarr) ? settings : given.job);
  if (idle) throw refuse(`--${idle} is for a call on Zarr. \`opyard convert\` makes that from a TIFF or a .npy file.`);
  const results: (Tensor | undefined)[] = rt.call(name, await given.argumentsOn(device), given.config, {
    device,
    kernel,
  });
  if (out.length > results.length) throw tooManyOutputs(name, results.length, out.length);
  for (const [index, path] of out.entries()) {
    if (!isZarr(path)) continue;
    await save(path, results[index]!, { chunks, overwrite, compression });
    results[index] = undefined;
  }
  return results;
}

async function call(name: string, words: string[], options: Options, command: Command): Promise<void> {
  const { device, compression, out = [] } = options;
  await using rt = await openRuntime(command, { devices: [device] });
  const description = rt.describe(name);
  const results = await resultsOf(rt, name, readCall(rt, description, words, command, jobFlags()), command);
  const named = results.map((tensor, index) => [argumentName(description.outputs, index), tensor!] as const);
  const archive = out.length === 1 && /\.(npz|safetensors)$/i.test(out[0]!);
  const contents = out.flatMap((path, index) => {
    const content = archive ? Object.fromEntries(named) : results[index];
    return content ? toBytes(path, content, { compression }).then((bytes) => [path, bytes] as const) : [];
  });
  await writeFiles(await Promise.all(contents));
  if (options.json) {
    const texts = results.map(async (tensor, index) => (tensor ? asJson(tensor) : JSON.stringify({ out: out[index] })));
    return console.log(`[${(await Promise.all(texts)).join()}]`);
  }
  for (const [label, tensor] of archive ? [] : named.slice(out.length)) {
    console.log(`${results.length > 1 ? `${label}: ` : ''}${await asText(tensor)}`);
  }
}

const COMPRESSIONS = ['none', 'deflate', 'lzw', 'zstd', 'blosc', 'gzip'];

/** `opyard call` */
export default (program: Command) =>
  withInputs(program.command('call'))
    .description('call a Function on files and numbers')
    .option('--device <type>', 'where it runs', 'cpu')
    .option('--kernel <name>', 'pin a kernel')
    .option('--out <file>', 'save the next output; one .npz or .safetensors takes them all', collect)
    .option('--json', 'print the outputs whole, as [{ shape, dtype, data }]')
    .addOption(new Option('--compression <kind>', 'for .tif, .npz and .zarr outputs').choices(COMPRESSIONS))
    .addHelpText(
      'after',
      `\n${helpOf('For Zarr. Where the Function has such a flag, write --zarr-memory and so on:', jobFlags())}`,
    )
    .action(call);
