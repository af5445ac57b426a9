import type { Argument, Arguments, BufferArgs } from '../dispatch/buffer-args.js';
import type { KnownFunctions } from '../extensions.js';
import type { AnyFunction, PerName } from '../registry/function.js';
import type { ConfigInput } from '../registry/schema.js';
import type { Tensor } from '../tensor/tensor.js';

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
