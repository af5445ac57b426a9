import { convert, type ConvertOptions } from '@opyard/io';
import { Option, type Command } from 'commander';
import { chunksOf } from './job-flags.js';
import { fixedLoadFlags, yieldingLoadFlags } from './load-flags.js';
import { progressLine } from './progress-line.js';

type Options = Omit<ConvertOptions, 'memory'> & { readonly memory?: string };

async function run(from: string, to: string, { memory: size, ...options }: Options): Promise<void> {
  const memory = size === undefined ? undefined : (await import('@opyard/chunked')).parseBytes(size, '--memory');
  using line = progressLine();
  const started = performance.now();
  function onProgress({ done, total, resumed }: { done: number; total: number; resumed: number }): void {
    const seconds = (performance.now() - started) / 1000;
    line.show('converting', done / total, done > resumed ? (seconds * (total - done)) / (done - resumed) : undefined);
  }
  await convert(from, to, { ...options, memory, onProgress });
}

/** `opyard convert` */
export default (program: Command) => {
  const kinds = ['none', 'deflate', 'lzw', 'zstd', 'blosc', 'gzip'];
  const command = program
    .command('convert')
    .description('copy an array into another format; TIFF, .npy and Zarr may be of any size')
    .argument('<from>', 'a file, or a Zarr array')
    .argument('<to>', 'the same; its extension gives the format')
    .option('--chunks <lengths>', "the shape of a Zarr output's chunks, such as 32,256,256", chunksOf)
    .addOption(new Option('--compression <kind>', 'for a TIFF or Zarr output').choices(kinds))
    .option('--memory <size>', 'the most memory for the data; 256MiB unless told')
    .option('--overwrite', 'replace an output that exists');
  for (const option of [...fixedLoadFlags(), ...yieldingLoadFlags()]) command.addOption(option);
  return command.action(run);
};
