import { OpyardError, type Code, type DType, type Scalar, type Shape, type TensorSpec } from '@opyard/compiler';
import type { ServiceIdentifier } from 'inversify';
import type { ContextTypes, TraitTypes } from '../extensions.js';
import type { TensorMaker } from '../tensor/home.js';
import type { Calc, Call } from './call-types.js';
import type { Tensor } from '../tensor/tensor.js';
import type { BufferArg, BufferArgs, DeclaredArgs } from './buffer-args.js';
import type { Device } from './device.js';
import type { AnyFunction, PerName } from './function.js';
import type { ConfigOutput } from './schema.js';

/** What a kernel takes on itself, in place of the temporaries that the runtime would supply. */
export interface Handles {
  /** Arguments may be any view. */
  readonly strided?: boolean;
  /** Outputs may have the mode 'add'. */
  readonly add?: boolean;
  /** Outputs may share memory with inputs. With 'elementwise', only where they are the very same elements. */
  readonly overlap?: boolean | 'elementwise';
  /** Every element of an output to assign is written, so it need not be zeroed first. */
  readonly wholeOutput?: boolean;
  /** Inputs may be sparse matrices. Nothing stands in for those: other kernels decline a call that has one. */
  readonly sparse?: boolean;
}

/** A Map that a fused recording has a kernel apply to its result. Its code gets an element of that, then of each input. */
export interface Epilogue {
  readonly config: {
    readonly code: Code;
    readonly constants: Readonly<Record<string, Scalar>>;
    readonly math?: 'exact' | 'fast' | undefined;
  };
  /** Scalars, and tensors of the output's shape and dtype. */
  readonly inputs: readonly BufferArg[];
}

/** What a kernel gets beside its arguments. Tensors made through it are freed when `calc` returns. */
export interface KernelContext<Config = Record<string, unknown>, Plan = undefined> {
  readonly config: Config;
  /** What the kernel's `plan` returned for these shapes and this config. */
  readonly plan: Plan;
  readonly device: Device;
  /** Only for a kernel with `takesEpilogue`. The output is then row-major from the start of its storage, and assigned. */
  readonly epilogue?: Epilogue;
  /** Calls a Function on this device, into new tensors. */
  readonly call: Call;
  /** Calls a Function on this device, into given outputs. */
  readonly calc: Calc;
  /** A temporary tensor on this device. It reads as zeros. */
  readonly empty: (shape: Shape, dtype: DType) => Tensor;
  /** A temporary tensor on this device, from host data. */
  readonly tensor: TensorMaker['tensor'];
  /** A service from the runtime's inversify container, or from its parent. */
  readonly service: <Service>(identifier: ServiceIdentifier<Service>) => Service;
}

type ConfigOf<Target> = Target extends AnyFunction ? ConfigOutput<Target['config']> : Record<string, unknown>;
type InputsOf<Target> = Target extends AnyFunction ? PerName<Target['inputs'], BufferArg> : BufferArg[];
type ArgsOf<Target, Side extends 'inputs' | 'outputs'> = Target extends AnyFunction
  ? DeclaredArgs<Target[Side]>
  : BufferArgs;
type ExtrasOf<Type> = Type extends keyof ContextTypes ? ContextTypes[Type] : unknown;
type TraitsOf<Type> = Type extends keyof TraitTypes ? TraitTypes[Type] : unknown;

/** What `accepts` is told beside the inputs and the config. A device's own kernels get its traits too. */
export interface Offer {
  /** Where the call would run. The inputs may not be there yet. */
  readonly device: Device;
  /** The shape and dtype of each output. */
  readonly outputs: readonly TensorSpec[];
  /** Whether the device has a kernel of its own for a Function. One from before a primitive was added lacks that. */
  readonly has: (fn: AnyFunction) => boolean;
}

/** What {@link kernel} takes. */
export interface KernelOptions<Config, Inputs, Plan, Extras, Traits = unknown, Ins = BufferArgs, Outs = BufferArgs> {
  /** For `explain`, `prefer` and pinning. The default is 'portable', or the device type. */
  readonly name?: string;
  /** The highest wins; the default is 0. */
  readonly priority?: number;
  readonly handles?: Handles;
  /**
   * Promises that `calc` is one call of the context's `calc` on `inputs` and `outputs` themselves, and the same call
   * whenever the layouts and config are. The runtime then asks once what that call is, and makes it in the kernel's place.
   */
  readonly forwards?: boolean;
  /** True if `callAnywhere` should rather copy the inputs to a device that has another kernel. */
  readonly lastResort?: boolean;
  /** True to take the call, or the reason to decline it. The answer is cached, so it may not depend on values. */
  accepts?(inputs: Inputs, config: Config, offer: Offer & Traits): boolean | string;
  /** For a device's own kernel with one output: true if `calc` would apply the context's `epilogue` in this call. */
  takesEpilogue?(inputs: Ins, outputs: Outs): boolean;
  /** Work that depends only on layouts and config. It runs once for each, and `calc` gets the result. */
  plan?(inputs: Ins, outputs: Outs, context: { config: Config; device: Device } & Extras): Plan;
  calc(inputs: Ins, outputs: Outs, context: KernelContext<Config, Plan> & Extras): void;
}

/** One way to compute a Function on one device type, or on `'any'`. */
export interface Kernel extends KernelOptions<object, readonly (BufferArg | undefined)[], unknown, unknown> {
  readonly function: string;
  /** Set if the Function was given by a handle that may be shadowed. The kernel then serves only that one. */
  readonly shadowable?: AnyFunction;
  readonly device: string;
  readonly name: string;
  readonly priority: number;
  readonly handles: Handles;
}

/** Declares a kernel for a Function, given by handle or by name. With the device type `'any'` it is portable. */
export function kernel<Target extends AnyFunction | string, Type extends string, Plan = undefined>(
  target: Target,
  device: Type,
  options: KernelOptions<
    ConfigOf<Target>,
    InputsOf<Target>,
    Plan,
    ExtrasOf<Type>,
    TraitsOf<Type>,
    ArgsOf<Target, 'inputs'>,
    ArgsOf<Target, 'outputs'>
  >,
): Kernel {
  const name: unknown = typeof target === 'string' ? target : target?.name;
  if (typeof name !== 'string' || typeof device !== 'string' || typeof options?.calc !== 'function') {
    throw new OpyardError('BAD_ARGUMENT', "kernel takes a Function or its name, a device type or 'any', and { calc }.");
  }
  return Object.freeze({
    ...(options as unknown as Kernel),
    function: name,
    ...(typeof target === 'object' && target.shadowable && { shadowable: target }),
    device,
    name: options.name ?? (device === 'any' ? 'portable' : device),
    priority: options.priority ?? 0,
    handles: options.handles ?? {},
  });
}
