// How a Function is computed a chunk at a time. `opyard/chunked` follows it, and `checkFunction` tests it.
import type { Code, Scalar, TensorSpec } from '@opyard/compiler';

interface OnChunks {
  /** The inputs that every chunk gets whole, such as a filter's weights. The others broadcast, and are cut. */
  readonly whole?: readonly string[];
  /** How many float arrays of a chunk's size its kernels make on the way; 2 unless told. */
  readonly temporaries?: number;
}

/** Each output has the inputs' shape, and an element depends only on those near it. */
export interface HaloChunking<Inputs, Config> extends OnChunks {
  /** How far: one number, or one for each axis. 0 is elementwise, and Infinity takes a whole axis. */
  halo(config: Config, inputs: Inputs): number | readonly number[];
}

/** The Function is called on each chunk, and the results are combined element by element, in any order. */
export interface FoldChunking<Inputs, Config> extends OnChunks {
  /** Kernel code for two results, such as `'(a, b) => a + b'`: one for all outputs, or one for each. */
  readonly combine: Code | readonly Code[];
  /** The axes that it folds, if the outputs keep the others. All, if left out. */
  axis?(config: Config, inputs: Inputs): number | readonly number[] | undefined;
}

/** Calls a Function on arrays of which only the shape and the dtype are known. */
export type LazyCall = (
  target: string | { readonly name: string },
  inputs: readonly (TensorSpec | Scalar | null | undefined)[],
  config?: object,
) => [TensorSpec, ...TensorSpec[]];

/** The Function is the same as some calls of others, which split. */
export interface CallsChunking<Inputs, Config> {
  calls(inputs: Inputs, config: Config, call: LazyCall): readonly TensorSpec[];
}

/** The `chunking` of a declaration. */
export type Chunking<Inputs = readonly (TensorSpec | undefined)[], Config = object> =
  HaloChunking<Inputs, Config> | FoldChunking<Inputs, Config> | CallsChunking<Inputs, Config>;

/** The chunking of a Function whose kernel is one Map. */
export const ELEMENTWISE = { halo: () => 0, temporaries: 0 };
