import { OpyardError, describeValue, type DType, type Scalar, type Shape, type TensorSpec } from '@opyard/compiler';
import type { SparseOptions } from '../sparse/create.js';
import type { HostData } from '../tensor/host-data.js';
import type { Chunking } from './chunking.js';
import { derivedFrom } from './gradients.js';
import { z, type ConfigInput, type ConfigOutput, type ConfigSchema } from './schema.js';

type Names = readonly string[];

/** One `Item` for each name: `Item | Absent` for an optional name, and any number for a variadic one. */
export type PerName<List extends Names, Item, Absent = undefined> = List extends readonly [
  infer First,
  ...infer Rest extends Names,
]
  ? First extends `...${string}`
    ? First extends `${string}?`
      ? Item[]
      : [Item, ...Item[]]
    : First extends `${string}?`
      ? [(Item | Absent)?, ...Partial<PerName<Rest, Item | Absent, Absent>>]
      : [Item, ...PerName<Rest, Item, Absent>]
  : List extends readonly []
    ? []
    : Item[];

/** A tensor in an example: nested arrays, or data with its dtype. */
export type ExampleTensor = HostData | { readonly data: HostData; readonly dtype?: DType; readonly shape?: Shape };

/** A call with its expected result. It documents a Function and seeds its checks. */
export interface Example<Config = object> {
  readonly inputs: readonly (ExampleTensor | SparseOptions | Scalar | null)[];
  readonly config?: Config;
  readonly outputs?: readonly ExampleTensor[];
}

/** The config of a Function that takes none. */
export type NoConfig = ConfigSchema & { readonly _zod: Record<'input' | 'output', Record<string, never>> };

/** What {@link defineFunction} takes. */
export interface FunctionDeclaration<Schema extends ConfigSchema, Inputs extends Names, Outputs extends Names> {
  readonly name: string;
  readonly doc?: string;
  /** `'bias?'` is optional; `'...xs'`, last, stands for one or more, and `'...xs?'` for any number. */
  readonly inputs: Inputs;
  readonly outputs: Outputs;
  /** The dtypes that the first input may have; all, if left out. */
  readonly dtypes?: readonly DType[];
  readonly config?: Schema;
  /** The outputs' shapes and dtypes. It also validates: what it throws refuses the call. */
  infer(inputs: PerName<Inputs, TensorSpec>, config: ConfigOutput<Schema>): readonly TensorSpec[];
  readonly examples?: readonly Example<ConfigInput<Schema>>[];
  /** The Function, or Functions, that give this one's gradients. Their arguments match by name. With 'auto', `<Name>Grad` is derived from the portable kernel. With [], none is derived through it. */
  readonly gradient?: string | readonly string[];
  /** How it is computed a chunk at a time, on arrays larger than memory. */
  readonly chunking?: Chunking<PerName<Inputs, TensorSpec>, ConfigOutput<Schema>>;
  /** Another Function of this name may be loaded, and then has the name. This one is still reached by its handle. */
  readonly shadowable?: boolean;
}

/** A declared Function. It is also a typed handle for `rt.call`. */
export interface FunctionDefinition<
  Schema extends ConfigSchema = ConfigSchema,
  Inputs extends Names = Names,
  Outputs extends Names = Names,
> extends FunctionDeclaration<Schema, Inputs, Outputs> {
  readonly doc: string;
  readonly config: Schema;
  /** The gradient that has been derived for it. */
  readonly derived?: AnyFunction;
  /** For such a gradient: its forward Function. */
  readonly derivedFrom?: AnyFunction;
}

/** Any Function, whatever its config and arguments. */
export interface AnyFunction extends Omit<FunctionDefinition, 'infer' | 'examples' | 'chunking'> {
  readonly chunking?: Chunking<never, never>;
  infer(inputs: never, config: never): readonly TensorSpec[];
  readonly examples?: readonly Example<unknown>[];
}

/** Declares a Function: its name, arguments, config and result shapes. It computes nothing; kernels do. */
export function defineFunction<
  const Inputs extends Names,
  const Outputs extends Names,
  Schema extends ConfigSchema = NoConfig,
>(declaration: FunctionDeclaration<Schema, Inputs, Outputs>): FunctionDefinition<Schema, Inputs, Outputs> {
  const { name, inputs, outputs, config = NO_CONFIG } = declaration ?? {};
  const refuse = (reason: string) =>
    new OpyardError('BAD_ARGUMENT', `defineFunction(${describeValue(name)}): ${reason}`);
  if (typeof name !== 'string' || !/^[A-Za-z_][\w.:/-]*$/.test(name) || /-(CPU|GPU)$/.test(name)) {
    throw refuse("'name' must start with a letter, have no spaces, and not end in -CPU or -GPU.");
  }
  for (const [key, names] of Object.entries({ inputs, outputs })) {
    if (!Array.isArray(names) || !names.every((each) => typeof each === 'string')) {
      throw refuse(`'${key}' must be an array of names.`);
    }
    if (names.slice(0, -1).some(isVariadic)) throw refuse(`only the last of '${key}' can be variadic.`);
  }
  if (typeof declaration.infer !== 'function') throw refuse("'infer' must be a function.");
  if (typeof config.safeParse !== 'function') throw refuse("'config' must be a schema, such as z.object({}).");
  const definition = { doc: '', ...declaration, config: config as Schema };
  if (declaration.gradient !== 'auto') return Object.freeze(definition);
  if (outputs.some(isVariadic)) throw refuse('a derived gradient needs a fixed number of outputs.');
  return Object.freeze(
    Object.assign(definition, { gradient: `${name}Grad`, derived: derivedFrom(definition as AnyFunction) }),
  );
}

const NO_CONFIG: ConfigSchema = z.object({});

/** True for an argument name such as `'...xs'`. */
export const isVariadic = (name: string): boolean => name.startsWith('...');
/** True for an argument name such as `'bias?'`. */
export const isOptional = (name: string): boolean => name.endsWith('?');
