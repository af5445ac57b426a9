import type { KnownFunctions } from '../extensions.js';
import type { Tensor } from '../tensor/tensor.js';
import type { Argument, Arguments, BufferArgs } from './buffer-args.js';
import type { AnyFunction, PerName } from './function.js';
import type { ConfigInput } from './schema.js';

/** The options of one call. */
export interface CallOptions {
  /** Runs only a kernel of this name. */
  readonly kernel?: string | undefined;
  /** The device for a call with no tensor among its arguments; with tensors, they must be on it. */
  readonly device?: string | undefined;
}

/** Calls a Function, by name or handle, and returns its outputs in new tensors. */
export type Call = <const Target extends CallTarget>(
  target: Target,
  inputs: InputsFor<Target>,
  config?: ConfigFor<Target>,
  options?: CallOptions,
) => OutputsFor<Target>;

/** A Function's name or its handle. Any string is allowed; known names autocomplete. */
export type CallTarget = keyof KnownFunctions | (string & {}) | AnyFunction;

type Declared<Target> = Target extends keyof KnownFunctions ? KnownFunctions[Target] : Target;

/** The inputs that a Function takes. */
export type InputsFor<Target> =
  Declared<Target> extends infer Fn extends AnyFunction
    ? Readonly<PerName<Fn['inputs'], NonNullable<Argument>, null | undefined>> | BufferArgs
    : Arguments;

/** The config that a Function takes. */
export type ConfigFor<Target> =
  Declared<Target> extends infer Fn extends AnyFunction ? ConfigInput<Fn['config']> : object;

/** The outputs that a Function gives. */
export type OutputsFor<Target> =
  Declared<Target> extends infer Fn extends AnyFunction ? PerName<Fn['outputs'], Tensor> : [Tensor, ...Tensor[]];
