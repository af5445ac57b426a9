// Makes cases from an example: the same call with other shapes, another dtype and other values.
import { isInexact, kindOf, partsOf, sizeOf, type DType, type SparseOptions, type TensorSpec } from '@opyard/core';
import { randomFor, type Random } from './random.js';
import type { Shapes } from './shapes.js';
import type { Specs, Subject } from './subject.js';
import {
  hasShape,
  isValues,
  numbersOf,
  valuesFrom,
  type Case,
  type Input,
  type Sparse,
  type Values,
} from './values.js';

/**
 * Where values come from. 'wide' has both signs. 'near' stays within the example's range, and 'tiled' repeats the
 * example, for Functions that refuse other values. 'repeated' has equal slices, as a broadcast view does.
 */
export type Fill = 'wide' | 'near' | 'tiled' | 'repeated';

/** A recipe for a case. */
export interface Variant {
  readonly example: Case;
  readonly shapes: Shapes;
  /** Replaces the dtype of the first tensor input, in every input that has it. */
  readonly dtype: DType | undefined;
  readonly fill: Fill;
  readonly seed: number;
}

const shapeKeys = (config: object) =>
  Object.entries(config).flatMap(([key, value]) => (/shape$/i.test(key) && Array.isArray(value) ? key : []));

/** The shapes that a variant can change. */
export function shapesOf({ inputs, config }: Case): Shapes {
  const inConfig = shapeKeys(config).map((key) => (config as Record<string, number[]>)[key]!);
  return [...inputs.filter(hasShape).map(({ shape }) => shape), ...inConfig];
}

/** The dtype of a case's first dense tensor. */
export const leadingDType = ({ inputs }: Case): DType | undefined => inputs.find(isValues)?.dtype;

/** A variant's arguments, without their values. */
export function specsOf({ example, shapes, dtype }: Variant): Specs {
  const leading = leadingDType(example);
  let next = 0;
  const inputs = example.inputs.map((input) => {
    if (!hasShape(input)) return input;
    const spec = { shape: shapes[next++]!, dtype: input.dtype === leading ? dtype! : input.dtype };
    return isValues(input) ? spec : sparseLike(input, spec);
  });
  const reshaped = shapeKeys(example.config).map((key) => [key, shapes[next++]] as const);
  return { inputs, config: { ...example.config, ...Object.fromEntries(reshaped) } };
}

/** How many elements a variant's arguments have, or undefined if the Function refuses it. */
export function measure(subject: Subject, variant: Variant): number | undefined {
  const { inputs, config } = specsOf(variant);
  const isMatrix = inputs.every(
    (input) => !(input as TensorSpec | null)?.sparse || (input as TensorSpec).shape.length === 2,
  );
  const outputs = isMatrix ? subject.outputsOf({ inputs, config }) : undefined;
  return (
    outputs && [...variant.shapes, ...outputs.map(({ shape }) => shape)].reduce((n, shape) => n + sizeOf(shape), 0)
  );
}

/** The case that a variant describes. A smaller shape gets the first of the same values, which helps in shrinking. */
export function caseOf(variant: Variant): Case {
  const { example, fill, seed } = variant;
  const { inputs, config } = specsOf(variant);
  const leading = leadingDType(example);
  return {
    config,
    inputs: example.inputs.map((model, i) => {
      if (!isValues(model)) return inputs[i] as Input;
      const spec = inputs[i] as TensorSpec;
      const isData = isInexact(model.dtype) || model.dtype === 'bool' || model.dtype === leading;
      return isData ? dataLike(model, spec, fill, randomFor(seed, i)) : indicesLike(model, spec, variant);
    }),
  };
}

function dataLike(model: Values, spec: TensorSpec, fill: Fill, random: Random): Values {
  const numbers = numbersOf(model);
  if (fill === 'tiled') return valuesFrom(spec, (i) => numbers[i % numbers.length] ?? 0);
  if (spec.dtype === 'bool') return valuesFrom(spec, () => Math.round(random()));
  const finite = numbers.filter(Number.isFinite).sort();
  const reach = isInexact(spec.dtype) ? 3 : 12;
  let [low, high] = fill === 'near' ? [finite[0] ?? 0, finite.at(-1) ?? 0] : [-reach, reach];
  if (kindOf(spec.dtype) === 'uint' && low < 0) [low, high] = [0, high - low];
  if (low === high) high += 1;
  // The second draw fills the low bits, which a float64 kernel that computes in float32 would lose.
  const draw = () => low + (high - low) * (random() + random() / 2 ** 32);
  const count = sizeOf(fill === 'repeated' ? spec.shape.slice(1) : spec.shape) * partsOf(spec.dtype);
  const drawn = new Float64Array(count).map(() => (isInexact(spec.dtype) ? draw() : Math.round(draw())));
  return valuesFrom(spec, (i) => drawn[i % count]!);
}

/** Integers beside the data are indices, labels or offsets, so they follow the example and stay within its axes. */
function indicesLike(model: Values, spec: TensorSpec, { example, shapes, fill }: Variant): Values {
  const numbers = numbersOf(model);
  const at = (i: number) => numbers[i % numbers.length] ?? 0;
  if (fill === 'tiled') return valuesFrom(spec, at);
  const lengths = shapesOf(example).flatMap((shape, owner) =>
    shape.map((was, axis) => ({ was, is: shapes[owner]!.at(axis - shape.length) ?? was })),
  );
  const size = sizeOf(spec.shape);
  const ascending = numbers[0] === 0 && numbers.every((value, i) => value >= (numbers[i - 1] ?? 0));
  const covered = ascending && lengths.slice(0, 1).find(({ was }) => was === numbers.at(-1));
  // Offsets, which run from 0 to the first input's length. The square makes the spans uneven.
  if (covered) return valuesFrom(spec, (i) => Math.round(covered.is * (i / Math.max(1, size - 1)) ** 2));
  const most = Math.min(...lengths.map(({ was, is }) => (is < was ? Math.max(0, is - 1) : Infinity)));
  return valuesFrom(spec, (i) => Math.max(-most - 1, Math.min(most, at(i))));
}

/** A sparse matrix whose lines have 1, 2, 3 and 0 entries in turn. They are made only if it is used. */
function sparseLike(model: Sparse, { shape, dtype }: TensorSpec): Sparse {
  const { format } = model.sparse!;
  const [lines = 0, across = 0] = format === 'csr' ? shape : shape.toReversed();
  const before = (line: number) => (across ? 6 * (line >> 2) + [0, 1, 3, 6][line % 4]! : 0);
  const nnz = before(lines);
  function options(): SparseOptions {
    const indptr = Array.from({ length: lines + 1 }, (_, line) => before(line));
    const indices = Array.from({ length: nnz }, (_, i) => (7 * i + 3) % across);
    const values = model.options().values && valuesFrom({ dtype, shape: [nnz] }, (i) => 1 + (i % 5)).data;
    return { format, shape, dtype, indptr, indices, values };
  }
  return { shape, dtype, sparse: { format, nnz }, options };
}
