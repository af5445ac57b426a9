import { OpyardError } from '@opyard/core';
import { Option } from 'commander';

/** The flags of `call` that are for Zarr. */
export interface JobOptions {
  readonly memory?: string;
  readonly scratch?: string;
  readonly chunks?: number[];
  readonly overwrite?: boolean;
}

function chunksOf(word: string): number[] {
  if (/^[1-9]\d*(,[1-9]\d*)*$/.test(word)) return word.split(',').map(Number);
  throw new OpyardError('BAD_ARGUMENT', `--chunks is a length for each axis, as in 64,256,256, not '${word}'.`);
}

/** A Function with a config key of the same name keeps that flag, and these are then --zarr-memory and so on. */
export const jobFlags = () => [
  new Option('--memory <size>', 'the most memory for the data, such as 512MiB; 1GiB unless told'),
  new Option('--scratch <folder>', 'where stages hand on their results; inside the first output unless told'),
  new Option('--chunks <lengths>', "the shape of the output's chunks; the input's unless told").argParser(chunksOf),
  new Option('--overwrite', 'replace an output that exists'),
];
