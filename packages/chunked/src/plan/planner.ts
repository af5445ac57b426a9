// Turns calls into steps and stages.
import { BufferArgs, OpyardError, blame, formatSpec, isScalar, parseConfig, sameShape, sizeOf } from '@opyard/core';
import type { AnyFunction, Runtime, Shape, TensorSpec } from '@opyard/core';
import { toJson } from '../tasks/json.js';
import { blockingOf, type Bounds, type Wishes } from './blocks.js';
import { isPlanned, type Blocking, type Operand, type Planned, type Step, type Stored } from './graph.js';
import { broadcasting, derivedOf, grainOf, passOf, stepOf, type Cut, type StepParts } from './steps.js';

/** A call that is being planned. */
export interface Call<Config = object> {
  readonly fn: AnyFunction;
  /** The Function that the user called, of which this call may be a part. */
  readonly title: string;
  readonly inputs: readonly Operand[];
  /** The inputs as `infer` sees them. */
  readonly specs: readonly (TensorSpec | undefined)[];
  /** The config as it was given, which is what a task sends. */
  readonly given: object;
  readonly config: Config;
  readonly outputs: readonly TensorSpec[];
}

/** Plans a call as work on chunks. */
export type Split<Config = object> = (call: Call<Config>, planner: Planner) => readonly Planned[];

/** How calls are split, and what they give. */
export interface Rules {
  split: Split;
  infer(rt: Runtime, fn: AnyFunction, inputs: Parameters<Runtime['infer']>[1], config: object): TensorSpec[];
}

/** The plan of one job. */
export class Planner {
  readonly #calls = new Map<string, readonly Planned[]>();
  readonly #ids = new Map<object, number>();
  readonly #stored = new Map<Planned, Stored>();
  /** Why a step cannot be made smaller, for the message of a refusal. */
  readonly excuses = new Map<Step, string>();

  constructor(
    readonly rt: Runtime,
    readonly bounds: Bounds,
    private readonly rules: Rules,
  ) {}

  /** The outputs of a call. The same call twice is planned once. */
  call(fn: AnyFunction, inputs: readonly Operand[], given: object, title = fn.name): readonly Planned[] {
    const idOf = (each: object) => this.#ids.get(each) ?? this.#ids.set(each, this.#ids.size).size - 1;
    const named = inputs.map((input) => (isPlanned(input) ? [idOf(input)] : input));
    const key = JSON.stringify(toJson([idOf(fn), named, given]));
    if (!this.#calls.has(key)) {
      const specs = inputs.map((input) => (isScalar(input) ? BufferArgs.from([input]).at(0) : (input ?? undefined)));
      const outputs = this.rules.infer(this.rt, fn, inputs, given);
      const call = { fn, title, inputs, specs, given, config: parseConfig(fn.config, given), outputs };
      this.#calls.set(key, this.#split(call));
    }
    return this.#calls.get(key)!;
  }

  blocking(step: Step, wishes: Wishes): Blocking {
    return blockingOf(step, wishes, this.bounds);
  }

  /** The inputs of a step of `shape`. One that many blocks would each compute again is stored first. */
  shared(cuts: readonly Cut[], shape: Shape): Cut[] {
    return cuts.map(({ input, axes }) => {
      const repeats = shape.some((length, axis) => length > 1 && !axes.includes(axis));
      return { input: repeats && isPlanned(input) ? this.stored(input) : input, axes };
    });
  }

  /** The outputs of a step that is fused to those before and after it. */
  derive(parts: StepParts, grain?: Shape): Planned[] {
    const cuts = this.shared(parts.cuts, parts.shape);
    return derivedOf(stepOf({ ...parts, cuts }), parts.outputs, grain ?? grainOf(parts.shape, cuts));
  }

  /** An array in Zarr. */
  stored(array: Planned): Stored {
    if (array.kind === 'stored') return array;
    if (!this.#stored.has(array)) this.#stored.set(array, this.store([array])[0]!);
    return this.#stored.get(array)!;
  }

  /** Writes arrays of one shape in one pass. */
  store(arrays: readonly Planned[], chunks?: Shape): readonly Stored[] {
    const { shape } = arrays[0]!;
    const cuts = arrays.map((array) => broadcasting(array, shape));
    const outputs = cuts.map(({ axes }, i) => ({ shape, dtype: arrays[i]!.dtype, axes }));
    const emit: Step['emit'] = (_, args) => args as ReturnType<Step['emit']>;
    const step = stepOf({ title: '', shape, cuts, outputs, emit, temporaries: 0 });
    const wishes = { grain: chunks ?? grainOf(shape, cuts), fixed: chunks !== undefined };
    return passOf(step, this.blocking(step, wishes), outputs).outputs;
  }

  #split(call: Call): readonly Planned[] {
    try {
      const planned = this.rules.split(call, this);
      const agrees = (y: TensorSpec, i: number) =>
        y.dtype === planned[i]?.dtype && sameShape(y.shape, planned[i].shape);
      if (planned.length === call.outputs.length && call.outputs.every(agrees)) return planned;
      const [found, wanted] = [planned, call.outputs].map((specs) => specs.map(formatSpec).join(', '));
      throw new OpyardError('BAD_ARGUMENT', `Its 'chunking' gives ${found}, but 'infer' gives ${wanted}.`);
    } catch (error) {
      throw blame(error, call.title, 'BAD_ARGUMENT');
    }
  }
}

/** Whether there is nothing to cut: a call has only scalars, or an array with no elements. */
export function isTrivial({ inputs }: Call): boolean {
  const arrays = inputs.filter(isPlanned);
  return arrays.length === 0 || arrays.some(({ shape }) => sizeOf(shape) === 0);
}
