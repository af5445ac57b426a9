// What a step computes, as a graph of kernel code over one index space.
import { normalizeAxes, reducedShape, sizeOf, type Scalar, type Shape } from '@opyard/compiler';
import type { ConfigOutput } from '../contract/schema.js';
import { Generate, Map as MapFunction, Reduce, shapeOf } from '../primitives/declarations.js';
import { Tensor } from '../tensor/tensor.js';
import type { Launch } from './step.js';

/** The config of a Map, a Generate or a Reduce. */
export type Config = ConfigOutput<typeof MapFunction.config> & Partial<ConfigOutput<typeof Reduce.config>>;

/** A Generate, or a kernel that takes an epilogue. It reads its inputs as it likes, so it fixes the space. */
export interface Head {
  readonly kind: 'generate' | 'kernel';
  readonly launch: Launch;
  readonly args: readonly [];
}

/** One call, or with `add` the sum that an output in the mode 'add' gets. */
export type Node =
  | Head
  | { readonly kind: 'map' | 'fold'; readonly config: Config; readonly args: readonly Value[] }
  | { readonly kind: 'add'; readonly args: readonly Value[] };

/** One of a node's results. */
export interface Result {
  readonly node: Node;
  readonly index: number;
}

/** A tensor has the shape of the space, or that with a length of 1 along the folded axes. */
export type Value = Tensor | Scalar | Result;

/** All of its tensors are read before any is written. */
export interface Formula {
  readonly shape: Shape;
  /** The axes that its folds combine. */
  readonly axes?: readonly number[] | undefined;
  /** What all its code must agree in. A kernel's own code has nothing to agree in. */
  readonly settings?: Pick<Config, 'math' | 'strict'> | undefined;
  readonly outputs: readonly { readonly tensor: Tensor; readonly value: Value }[];
}

/** Whether a value is computed by a node. */
export const isResult = (value: Value): value is Result => typeof value === 'object' && 'node' in value;
/** Whether a node is a head. */
export const isHead = (node: Node): node is Head => 'launch' in node;

/** The nodes that some values need, each after its arguments. */
export function nodesOf(values: readonly Value[]): Node[] {
  const nodes = new Set<Node>();
  const visit = (value: Value) => {
    if (!isResult(value) || nodes.has(value.node)) return;
    value.node.args.forEach(visit);
    nodes.add(value.node);
  };
  values.forEach(visit);
  return [...nodes];
}

/** What a formula writes. */
export const valuesOf = ({ outputs }: Formula): Value[] => outputs.map(({ value }) => value);

/** The tensors that a formula reads an element at a time. */
export const leavesOf = (formula: Formula): Tensor[] =>
  nodesOf(valuesOf(formula)).flatMap(({ args }) => args.flatMap((arg) => (arg instanceof Tensor ? arg : [])));

/** Some values with others in place of their tensors; undefined if `replace` has none for one. */
export function replaced(values: readonly Value[], replace: (leaf: Tensor) => Value | undefined): Value[] | undefined {
  const copies = new Map<Node, Node>();
  const valueFor = (value: Value) =>
    isResult(value) ? { ...value, node: copies.get(value.node)! } : value instanceof Tensor ? replace(value) : value;
  for (const node of nodesOf(values)) {
    const args = node.args.map(valueFor);
    if (args.includes(undefined)) return undefined;
    copies.set(node, isHead(node) ? node : { ...node, args: args as Value[] });
  }
  return values.map(valueFor) as Value[];
}

function nodeOf(launch: Launch, shape: Shape): Node | undefined {
  const { fn, kernel, config } = launch.call.launch!;
  if (launch.outputs.at(0).mode === 'assign' && kernel.takesEpilogue?.(launch.inputs, launch.outputs))
    return { kind: 'kernel', launch, args: [] };
  if (fn === Generate) return { kind: 'generate', launch, args: [] };
  if (fn !== MapFunction && (fn !== Reduce || (config as Config).stored)) return undefined;
  const args = launch.inputs.all.map(({ value }) => (value instanceof Tensor ? value.broadcastTo(shape) : value));
  return { kind: fn === Reduce ? 'fold' : 'map', config: config as Config, args };
}

/** The formula of a launch, if it is of a kind that can be fused. */
export function formulaOf(launch: Launch): Formula | undefined {
  const { fn, standIns, config } = launch.call.launch!;
  const { all: outputs } = launch.outputs;
  if (standIns || outputs.length === 0 || launch.inputs.all.some(({ sparse }) => sparse)) return undefined;
  const { axis, math = 'exact', strict = false, stored } = config as Config;
  const folds = fn === Reduce && !stored;
  const shape = folds ? shapeOf(launch.inputs.all) : outputs[0]!.shape;
  const axes = folds ? normalizeAxes(axis, shape.length).toSorted((a, b) => a - b) : undefined;
  const own = axes ? reducedShape(shape, axes, true) : shape;
  const node = sizeOf(shape) === 0 || (axes && sizeOf(own) === sizeOf(shape)) ? undefined : nodeOf(launch, shape);
  if (!node) return undefined;
  return {
    shape,
    axes,
    settings: node.kind === 'kernel' ? undefined : { math, strict },
    outputs: outputs.map(({ tensor: given, mode }, index) => {
      const [tensor, result] = [given.reshape(own), { node, index }];
      return { tensor, value: mode === 'add' ? { node: { kind: 'add', args: [tensor, result] }, index: 0 } : result };
    }),
  };
}
