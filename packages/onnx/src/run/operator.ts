// What an operator is, and what it is given.
import { OpyardError, castScalar, normalizeAxis, sizeOf } from '@opyard/core';
import type { AnyFunction, Argument, DType, Scalar, Shape, Tensor, Workspace } from '@opyard/core';
import { Cast, Generate, Map as MapElements } from '@opyard/ops';
import { badFile, unsupported } from '../errors.js';
import { dtypeOf, type Stored } from '../file/tensors.js';
import { isGraph, type Attribute, type Graph, type Node } from '../graph/graph.js';
import { known, tensorOf, valueFrom, type Value } from './value.js';

/** An operator's outputs. One that is not wanted may be left out. */
export type Results = Tensor | Value | readonly (Tensor | Value | undefined | false)[];

/** Most operators only make calls, and so can be recorded. Nothing need be disposed. */
export type Recordable = (call: Call) => Results;

/** One that waits for the device, or must not give the same again, runs between recordings. It hands over what it returns. */
export interface Unrecorded {
  readonly unrecorded: (call: Call, services: Services) => Promise<Results> | Results;
}

/** What an unrecorded operator may ask of its run. */
export interface Services {
  /** Runs a subgraph. The caller owns the results, and keeps the inputs. */
  readonly run: (graph: Graph, inputs: readonly Value[]) => Promise<Value[]>;
  /** A counter for Random, from which no other call draws its next `count` values. */
  readonly draw: (count: number) => number;
  /** Lets the device catch up, and the event loop turn. */
  readonly rest: () => Promise<void>;
}

/** `pure` is false for one that may have a state, so that it is never worked out while loading. */
export type Operator = (Recordable & { readonly pure?: false }) | Unrecorded;

/**
 * An operator that becomes two nodes. The first may be constant where the second is not, or give a count that the second
 * needs on the host. The second gets the first's results as its inputs from {@link PREPARED} on.
 */
export interface TwoSteps {
  readonly prepare: Recordable;
  /** The inputs that `prepare` gets; all if left out. */
  readonly from?: readonly number[];
  readonly gives: number;
  readonly finish: Recordable;
}

/** Past the inputs of any operator in two steps. */
export const PREPARED = 16;

/** Operators by their type. */
export type Operators = Readonly<Record<string, Operator | TwoSteps>>;

/** Thrown by an operator that needs an input's elements, when only the device has them. It runs again once they are read. */
export class NeedsElements {
  constructor(readonly input: number) {}
}

type Constants = Readonly<Record<string, Scalar>>;

/** One run of a node: its inputs, its attributes, and short ways to call Functions. */
export class Call {
  readonly opset: number;

  constructor(
    readonly rt: Workspace,
    readonly device: string,
    readonly node: Node,
    readonly values: readonly (Value | undefined)[],
  ) {
    this.opset = node.opset;
  }

  /** Whether an input is given. An empty one stands for none in some operators, which ask `isFilled`. */
  has(input: number): boolean {
    return this.values[input] !== undefined;
  }
  isFilled(input: number): boolean {
    return this.has(input) && sizeOf(this.value(input).shape) > 0;
  }
  wants(output: number): boolean {
    return this.node.outputs[output] !== undefined;
  }

  value(input: number): Value {
    const value = this.values[input];
    if (!value) throw badFile(`It lacks its input ${input}.`);
    return value;
  }
  tensor(input: number): Tensor {
    return tensorOf(this.rt, this.value(input), this.device);
  }
  optional(input: number): Tensor | undefined {
    return this.has(input) ? this.tensor(input) : undefined;
  }
  get tensors(): Tensor[] {
    return this.values.map((_, input) => this.tensor(input));
  }

  /** An input's elements on the host. */
  numbers(input: number): number[] {
    const { elements } = this.value(input);
    if (!elements) throw new NeedsElements(input);
    return elements.map(Number);
  }
  number(input: number, otherwise?: number): number {
    if (otherwise !== undefined && !this.has(input)) return otherwise;
    const [only, ...more] = this.numbers(input);
    if (only === undefined || more.length > 0) throw badFile(`Its input ${input} must be one number.`);
    return only;
  }
  shape(input: number): Shape {
    const shape = this.numbers(input);
    if (shape.every((length) => Number.isSafeInteger(length) && length >= 0)) return shape;
    throw new OpyardError('SHAPE_MISMATCH', `[${shape.join(',')}] is not a shape.`);
  }
  /** A list that older opsets have as an attribute, and newer ones as an input. */
  list(name: string, input: number): number[] | undefined {
    return this.has(input) ? this.numbers(input) : this.ints(name);
  }

  int(name: string, otherwise?: number): number {
    return this.#attribute(name, otherwise, Number.isInteger);
  }
  flag(name: string, otherwise = false): boolean {
    return this.int(name, Number(otherwise)) !== 0;
  }
  float(name: string, otherwise?: number): number {
    return this.#attribute(name, otherwise, (value) => typeof value === 'number');
  }
  string(name: string, otherwise?: string): string {
    return this.#attribute(name, otherwise, (value) => typeof value === 'string');
  }
  ints(name: string): number[] | undefined {
    return this.#items(name, Number.isInteger);
  }
  floats(name: string): number[] | undefined {
    return this.#items(name, (item) => typeof item === 'number');
  }
  strings(name: string): string[] | undefined {
    return this.#items(name, (item) => typeof item === 'string');
  }
  graph(name: string): Graph {
    return this.#attribute<Graph>(name, undefined, isGraph);
  }
  constant(name: string): Value | undefined {
    if (!this.node.attributes.has(name)) return undefined;
    const stored = this.#attribute<Stored>(name, undefined, (value) => typeof value === 'object' && 'data' in value);
    if (!(stored.data instanceof Uint8Array)) throw unsupported(`External data in the attribute '${name}'`);
    return valueFrom(this.rt, stored, stored.data, this.device);
  }
  axis(name: string, rank: number, otherwise?: number): number {
    return normalizeAxis(this.int(name, otherwise), rank);
  }
  dtype(name: string, otherwise?: DType): DType {
    const element = this.int(name, otherwise && 0);
    return element === 0 && otherwise ? otherwise : dtypeOf(element);
  }
  /** The row of `rows` that a string attribute names. This is the only way from a model's text to kernel code. */
  choice<Row>(name: string, rows: Readonly<Record<string, Row>>, otherwise?: string): Row {
    const key = this.string(name, otherwise);
    if (!Object.hasOwn(rows, key)) throw unsupported(`'${name}' = '${key}'`);
    return rows[key]!;
  }

  all(fn: AnyFunction | string, inputs: readonly (Argument | undefined)[], config?: object): Tensor[] {
    return this.rt.call(fn as string, inputs, config, { device: this.device });
  }
  one(fn: AnyFunction, inputs: readonly (Argument | undefined)[], config?: object): Tensor {
    return this.all(fn, inputs, config)[0]!;
  }
  /** A Map whose result has the dtype of its first input, unless told. */
  map(code: string, inputs: readonly [Tensor, ...Argument[]], constants?: Constants, dtype = inputs[0].dtype): Tensor {
    return this.one(MapElements, inputs, { code, constants, dtype });
  }
  /** A Generate whose result has the dtype of its first input, unless told. */
  generate(
    code: string,
    inputs: readonly Tensor[],
    shape: Shape,
    constants?: Constants,
    dtype = inputs[0]!.dtype,
  ): Tensor {
    return this.one(Generate, inputs, { code, shape, constants, dtype });
  }
  cast(x: Tensor, dtype: DType): Tensor {
    return x.dtype === dtype ? x : this.one(Cast, [x], { dtype });
  }
  /** A tensor of numbers from the host. */
  from(elements: readonly Scalar[], dtype: DType, shape: Shape = [elements.length]): Tensor {
    return tensorOf(
      this.rt,
      known(
        dtype,
        shape,
        elements.map((each) => castScalar(each, dtype)),
      ),
      this.device,
    );
  }
  /** A view with one value throughout. */
  full(shape: Shape, value: Scalar, dtype: DType): Tensor {
    return this.from([value], dtype, []).broadcastTo(shape);
  }

  #items<Item>(name: string, fits: (item: unknown) => boolean): Item[] | undefined {
    if (!this.node.attributes.has(name)) return undefined;
    return [...this.#attribute<Item[]>(name, undefined, (value) => Array.isArray(value) && value.every(fits))];
  }

  #attribute<Wanted>(name: string, otherwise: Wanted | undefined, fits: (value: Attribute) => boolean): Wanted {
    const value = this.node.attributes.get(name);
    if (value === undefined && otherwise !== undefined) return otherwise;
    if (value === undefined || !fits(value)) throw badFile(`Its attribute '${name}' is missing, or of the wrong type.`);
    return value as Wanted;
  }
}
