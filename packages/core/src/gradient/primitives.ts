// The gradients of a primitive's inputs, as calls of primitives.
import {
  OpyardError,
  accumulateGradient,
  accumulateTies,
  accumulatorFields,
  elementwiseGradient,
  formatSpec,
  generateGradient,
} from '@opyard/compiler';
import {
  itemSums,
  kindsOf,
  normalizeAxes,
  reduceGradient,
  reducedShape,
  refusal,
  sameShape,
  sizeOf,
  tieCounts,
} from '@opyard/compiler';
import type { Forward, Shape, TypedTree } from '@opyard/compiler';
import type { Argument, BufferArg } from '../contract/buffer-args.js';
import type { AnyFunction } from '../contract/function.js';
import type { ConfigOutput } from '../contract/schema.js';
import { Generate, Map as MapFunction, Reduce, Scan, foldOf, shapeOf } from '../primitives/declarations.js';
import { signatureOf } from '../primitives/signature.js';
import { Accumulate, Tiles, Vectorize, blocksOf, rowsOf } from '../primitives/tile-declarations.js';
import type { Tensor } from '../tensor/tensor.js';
import type { Caller } from './adjoints.js';

/** One call on the way back. */
export interface Step<Config = never> {
  readonly config: Config;
  readonly inputs: readonly BufferArg[];
  /** The gradient of each output, where it has one. */
  readonly seeds: readonly (Tensor | undefined)[];
  readonly wanted: readonly number[];
  /** Where an input's gradient may be written at once, if it has the input's shape. */
  readonly target: (input: number, shape: Shape) => Tensor;
  /** Adds to an input's gradient, summed along the axes that the input was broadcast along. */
  readonly give: (input: number, gradient: Tensor) => void;
  readonly context: Caller;
}

type Of<Fn extends AnyFunction> = Step<ConfigOutput<Fn['config']>>;

function partsOf({
  config,
  inputs,
  seeds,
  wanted,
}: Step<
  Omit<Forward, 'count' | 'seeded' | 'wanted'> & Pick<ConfigOutput<typeof MapFunction.config>, 'constants' | 'math'>
>) {
  const { code, load, store, dtype, constants, math } = config;
  const seeded = [...seeds.keys()].filter((i) => seeds[i]);
  const forward: Forward = { code, load, store, dtype, count: inputs.length, seeded, wanted };
  return { forward, given: seeded.map((i) => seeds[i]!), shared: { constants, math } };
}

/** Runs a call whose outputs are the gradients of some inputs, in `shapes`. */
function into(
  { target, give, context }: Step<unknown>,
  wanted: readonly number[],
  shapes: readonly Shape[],
  fn: AnyFunction,
  args: readonly Argument[],
  config: object,
): void {
  const outputs = wanted.map((input, i) => target(input, shapes[i]!));
  if (wanted.length > 0) context.calc(fn, args, outputs, config);
  outputs.forEach((output, i) => give(wanted[i]!, output));
}

/** The position along each axis of a shape, or with `axes` the row-major one among those, as a tensor that broadcasts to it. */
function positions({ context }: Step<unknown>, shape: Shape, axes: readonly number[]): Tensor {
  const own = shape.map((length, axis) => (axes.includes(axis) ? length : 1));
  return context.call(Generate, [], { shape: [sizeOf(own)], code: '([i]) => int32(i)' })[0]!.reshape(own);
}

function ofMap(step: Of<typeof MapFunction>): void {
  const { inputs, wanted, context } = step;
  const [{ forward, given, shared }, shape] = [partsOf(step), shapeOf(inputs)];
  if (sizeOf(shape) === 0) return;
  const whole = wanted.filter((i) => inputs[i]!.size === sizeOf(shape));
  into(
    step,
    whole,
    whole.map(() => shape),
    MapFunction,
    [...given, ...inputs],
    { ...shared, code: elementwiseGradient({ ...forward, wanted: whole }) },
  );
  // The gradient of a broadcast input is summed as it is computed, and never stored. Like inputs share a pass.
  const alike = new Map<string, number[]>();
  for (const i of wanted.filter((each) => !whole.includes(each))) {
    const key = formatSpec(inputs[i]!);
    alike.set(key, [...(alike.get(key) ?? []), i]);
  }
  for (const group of alike.values()) {
    const { shape: own, dtype } = inputs[group[0]!]!;
    const sums = context.call(Reduce, [...given, ...inputs], {
      ...shared,
      load: elementwiseGradient({ ...forward, wanted: group }, true),
      code: itemSums(),
      axis: [...shape.keys()].filter((each) => own[each - shape.length + own.length] !== shape[each]),
      dtype,
      commutative: true,
      keepDims: true,
    });
    group.forEach((input, k) => step.give(input, sums[k]!));
  }
}

function ofVectorize(step: Of<typeof Vectorize>): void {
  const { inputs, config } = step;
  const [{ forward, given, shared }, { inputs: ins, outputs: outs }] = [partsOf(step), signatureOf(config.signature)];
  const text = (parts: typeof ins) => parts.map((axes) => `(${axes.join()})`).join();
  const configFor = (wanted: readonly number[]) => ({
    ...shared,
    sizes: config.sizes,
    code: elementwiseGradient({ ...forward, wanted }),
    signature: `${text([...forward.seeded.map((i) => outs[i]!), ...ins])}->${text(wanted.map((i) => ins[i]!))}`,
  });
  const all = configFor(step.wanted);
  const { shapes } = rowsOf([...given, ...inputs], all);
  const seedOf = (i: number) => given[all.code.notes.get(i) ?? -1];
  const computed = step.wanted.filter((i) => !seedOf(i));
  into(
    step,
    computed,
    shapes.filter((_, k) => !seedOf(step.wanted[k]!)),
    Vectorize,
    [...given, ...inputs],
    configFor(computed),
  );
  for (const i of step.wanted) if (seedOf(i)) step.give(i, seedOf(i)!);
}

function ofGenerate(step: Of<typeof Generate>): void {
  const { inputs, config, wanted } = step;
  const { forward, given, shared } = partsOf(step);
  const indices = config.shape.map((_, axis) => positions(step, config.shape, [axis]));
  for (const i of wanted) {
    const [code, { shape }] = [generateGradient({ ...forward, wanted: [i] }, indices.length), inputs[i]!];
    into(step, [i], [shape], Accumulate, [...given, ...indices, ...inputs], {
      ...shared,
      code,
      shape,
      tables: inputs.length,
    });
  }
}

function refuse({ lambdas }: TypedTree, what: string): OpyardError {
  const { body } = 'combine' in lambdas ? lambdas.combine : lambdas.code;
  const last = body.at(-1);
  return last
    ? refusal(last, what)
    : new OpyardError('BAD_CODE', `No gradient can be derived through ${what}.`, { line: 1, column: 1 });
}

function ofReduce(step: Of<typeof Reduce>): void {
  if (step.config.stored)
    throw new OpyardError('BAD_CODE', "No gradient is derived through a Reduce with 'stored'. Use a Map after it.");
  const { inputs, config, wanted, context } = step;
  const [{ forward, given, shared }, shape] = [partsOf(step), shapeOf(inputs)];
  const axis = normalizeAxes(config.axis, shape.length).sort((a, b) => a - b);
  const { tree } = foldOf(inputs, config, sizeOf(axis.map((each) => shape[each]!)));
  const kinds = kindsOf(tree.lambdas.combine);
  if (kinds.some((kind, i) => !kind && /float\d|complex/.test(tree.lambdas.combine.outputs[i]!.type)))
    throw refuse(tree, 'a Reduce that neither adds nor takes an extreme');
  const [extremes, kept] = [kinds.map((kind) => kind === 'extreme'), { axis, keepDims: true }];
  const totals =
    config.store || extremes.includes(true)
      ? context.call(Reduce, inputs, { ...config, ...kept, dtype: undefined, store: accumulatorFields() })
      : [];
  const counts = extremes.includes(true)
    ? context.call(Reduce, [...inputs, ...totals], {
        ...shared,
        ...kept,
        load: tieCounts(forward),
        code: itemSums(),
        commutative: true,
      })
    : [];
  const seeds = given.map((seed) => seed.reshape(reducedShape(shape, axis, true)));
  const args = [...seeds, ...inputs, config.load ? positions(step, shape, axis) : 0, ...totals, ...counts];
  into(
    step,
    wanted,
    wanted.map(() => shape),
    MapFunction,
    args,
    { ...shared, code: reduceGradient(forward, extremes) },
  );
}

function ofAccumulate(step: Of<typeof Accumulate>): void {
  const { inputs, config, wanted, context } = step;
  const { tables = 0, shape: bins } = config;
  const [{ forward, given, shared }, elements] = [partsOf(step), inputs.slice(0, inputs.length - tables)];
  if (wanted.some((i) => i >= elements.length))
    throw new OpyardError('BAD_CODE', "No gradient can be derived for one of an Accumulate's tables.", {
      line: 1,
      column: 1,
    });
  const extreme = config.combine === 'add' ? [] : context.call(Accumulate, inputs, config);
  const ties = {
    ...shared,
    sizes: config.sizes,
    shape: bins,
    code: accumulateTies(forward, bins.length),
    tables: tables + 1,
    dtype: 'int32',
  } as const;
  const counts = extreme.length ? context.call(Accumulate, [...inputs, ...extreme], ties) : [];
  const shape = shapeOf(elements);
  const spread = inputs.map((input, i) =>
    input.isScalar || i >= elements.length || sameShape(input.shape, shape) ? input : input.tensor.broadcastTo(shape),
  );
  const constants = { ...config.sizes, ...shared.constants };
  into(
    step,
    wanted,
    wanted.map(() => shape),
    Generate,
    [...given, ...spread, ...extreme, ...counts],
    { ...shared, constants, shape, code: accumulateGradient(forward, bins.length, tables) },
  );
}

/** For each primitive, what takes the gradients of its outputs to its inputs. */
export const PRIMITIVES: ReadonlyMap<AnyFunction, (step: Step) => void> = new Map<AnyFunction, (step: Step) => void>([
  [MapFunction, ofMap],
  [Vectorize, ofVectorize],
  [Generate, ofGenerate],
  [Reduce, ofReduce],
  [Accumulate, ofAccumulate],
  [
    Scan,
    ({ inputs, config }: Of<typeof Scan>) => {
      throw refuse(foldOf(inputs, config, 1).tree, 'a Scan');
    },
  ],
  [
    Tiles,
    ({ inputs, config }: Of<typeof Tiles>) => {
      throw refuse(blocksOf(inputs, config).code.tree, 'a Tiles');
    },
  ],
]);
