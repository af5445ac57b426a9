import type { KnownFunctions } from '../extensions.js';
import type { Tensor } from '../tensor/tensor.js';
import type { Argument, Arguments, BufferArgs } from './buffer-args.js';
import type { CodeKey, CodeKeys, NamingKeys, Primitive, Untyped, WithoutSignatures } from './code-types.js';
import type { AnyFunction, PerName } from './function.js';
import type { ConfigInput } from './schema.js';

/** The options of one call. */
export interface CallOptions {
  /** Runs only a kernel of this name. */
  readonly kernel?: string | undefined;
  /** The device for a call with no tensor among its arguments; with tensors, they must be on it. */
  readonly device?: string | undefined;
}

/** The options of `calc`. */
export interface CalcOptions extends CallOptions {
  /** With 'add', the results are added to what the outputs hold. */
  readonly mode?: 'assign' | 'add' | undefined;
}

/** Calls a Function, by name or handle, and returns its outputs in new tensors. */
export type Call = <
  const Target extends CallTarget,
  const Inputs extends InputsFor<Target> = InputsFor<Target>,
  Constants = unknown,
  Sizes = unknown,
  Signature extends string = string,
  Loaded = Untyped,
>(
  target: Target,
  inputs: Inputs,
  config?: CallConfig<Target, Inputs, Constants, Sizes, Signature, Loaded>,
  options?: CallOptions,
) => OutputsFor<Target>;

/** Calls a Function into given outputs. Its config may be any object, but a primitive's is completed and its code typed. */
export type Calc = <
  const Target extends CallTarget,
  const Inputs extends Arguments,
  Constants = unknown,
  Sizes = unknown,
  Signature extends string = string,
  Loaded = Untyped,
>(
  target: Target,
  inputs: Inputs,
  outputs: Arguments,
  config?: CallConfig<Target, Inputs, Constants, Sizes, Signature, Loaded> | object,
) => void;

/** The config of a call. The code of a primitive is typed by the rest of it. */
export type CallConfig<Target, Inputs, Constants, Sizes, Signature, Loaded> = (Target extends Primitive
  ? Omit<ConfigFor<Target>, CodeKey> & NamingKeys<Target, Constants, Sizes, Signature>
  : WithoutSignatures<ConfigFor<Target>>) &
  CodeKeys<Target, Inputs, Constants & Sizes, Signature, Loaded>;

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
