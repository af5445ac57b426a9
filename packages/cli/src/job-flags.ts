import { OpyardError } from '@opyard/core';
import { Option } from 'commander';

/** The flags of `call` that are for Zarr. */
export interface JobOptions {
  readonly memory?: string;
  readonly scratch?: string;
  readonly chunks?: number[];
  readonly overwrite?: boolean;
  readonly queue?: string;
  readonly queueTimeout?: number;
}

/** The parser of --chunks. */
export function chunksOf(word: string): number[] {
  if (/^[1-9]\d*(,[1-9]\d*)*$/.test(word)) return word.split(',').map(Number);
  throw new OpyardError('BAD_ARGUMENT', `--chunks is a length for each axis, as in 64,256,256, not '${word}'.`);
}

/** A Function with a config key of the same name keeps that flag, and these are then --zarr-memory and so on. */
export const jobFlags = () => [
  new Option('--memory <size>', 'the most memory for the data, such as 512MiB; 1GiB unless told'),
  new Option('--scratch <folder>', 'where stages hand on their results; inside the first output unless told'),
  new Option('--chunks <lengths>', "the shape of the output's chunks; the input's unless told").argParser(chunksOf),
  new Option('--overwrite', 'replace an output that exists'),
  new Option('--queue <url>', 'have the workers of this Valkey or Redis server do the work'),
  new Option(
    '--queue-timeout <seconds>',
    'how long to wait for a queue or workers that have gone; 60 unless told',
  ).argParser(Number),
];
