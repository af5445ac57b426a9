// Sums, extremes and products of tiles. Their dtypes are those of a Tensor's.
import { isWeak, promote, type NumberType } from '../../dtype/promotion.js';
import { isHalf, isInexact, kindOf } from '../../dtype/table.js';
import { suggestion } from '../../errors.js';
import { normalizeAxes } from '../../shape/shapes.js';
import { literal } from '../../tree/known.js';
import { shapeText } from '../../tree/print.js';
import type { FoldKind, Lambda } from '../../tree/tree.js';
import { apply } from '../apply.js';
import type { Builtin } from '../builtins.js';
import type { Checker } from '../checker.js';
import { convert, localOf } from '../conversion.js';
import { computed, describe, itemsOf, leaf, literalOf, mistake, numeric, shapeOf } from '../values.js';
import type { Computed, Leaf, Numeric, Value } from '../values.js';
import { callBack, dtypeOf, filled, sizeOfTile } from './making.js';
import { reshaped, type Method } from './methods.js';

/** From the earlier fields and the later ones to the combined ones. */
export type Combiner = (earlier: Computed[], later: Computed[]) => Numeric[];

/** The options of a method, which are known when the code compiles. */
export function optionsOf(given: Value | undefined, keys: readonly string[]): ReadonlyMap<string, Value> {
  if (!given) return new Map();
  if (given.kind !== 'group' || given.list)
    throw mistake(`Options are a record such as { ${keys.join(', ')} }, not ${describe(given)}.`);
  const unknown = [...given.fields.keys()].find((key) => !keys.includes(key));
  if (unknown)
    throw mistake(`Unknown option '${unknown}'.${suggestion(unknown, keys) || ` There are: ${keys.join(', ')}.`}`);
  return given.fields;
}

/** The value of an option, or of another argument that must be known when the code compiles. */
export function fixed(value: Value, name: string): number {
  if (literalOf(value) !== undefined) return Number(literalOf(value));
  throw mistake(`'${name}' must be known when the code compiles: a literal, or from 'sizes'.`);
}

/** The axes that a fold's options name, and whether they stay with a length of 1. */
export function foldedAxes(
  { local }: Computed,
  options: ReadonlyMap<string, Value>,
): { axes: number[]; keepDims: boolean } {
  const [axis, keepDims] = [options.get('axis'), options.get('keepDims')];
  const listed = axis && (axis.kind === 'group' ? itemsOf(axis) : [axis]).map((each) => fixed(each, 'axis'));
  return {
    axes: normalizeAxes(listed, local.shape.length).sort((a, b) => a - b),
    keepDims: Boolean(keepDims && fixed(keepDims, 'keepDims')),
  };
}

/** A combiner of fields of these types, as a function of the typed tree. */
export function combinerOf(checker: Checker, types: readonly NumberType[], combine: Combiner): Lambda {
  const [earlier, later] = [0, 1].map(() => types.map((type) => computed(checker.local(type)))) as [
    Computed[],
    Computed[],
  ];
  const inputs = [...earlier, ...later].map(({ local }) => local);
  return checker.callback(inputs, () =>
    combine(earlier, later).map((each, i) => convert(checker, each, types[i]!).local),
  );
}

/** Folds tiles of one shape. Along an empty axis the result is `empty`, and without that an error. */
export function fold(
  checker: Checker,
  tiles: readonly Computed[],
  { axes, keepDims }: ReturnType<typeof foldedAxes>,
  how: { kind: FoldKind; name: string; combine: Combiner; empty?: Numeric },
): Computed[] {
  if (axes.length === 0) return [...tiles];
  const { shape } = tiles[0]!.local;
  const kept = shape.filter((_, axis) => !axes.includes(axis));
  const wanted = keepDims ? shape.map((length, axis) => (axes.includes(axis) ? literal(1) : length)) : kept;
  if (axes.some((axis) => shape[axis]!.literal === 0)) {
    const { empty } = how;
    if (empty) return tiles.map(({ type }) => filled(checker, wanted, convert(checker, empty, type)));
    const reason = `'${how.name}' of an empty axis has no value, and the tile's shape is ${shapeText(shape)}.`;
    throw checker.place.source.error(checker.place, reason, 'BAD_ARGUMENT');
  }
  const lambda = combinerOf(
    checker,
    tiles.map(({ type }) => type),
    how.combine,
  );
  const results = tiles.map(({ type }) => checker.local(type, kept));
  checker.emit({ op: 'fold', results, args: tiles.map(({ local }) => local), axes, kind: how.kind, lambda });
  return results.map((result) => (keepDims ? reshaped(checker, computed(result), wanted) : computed(result)));
}

/** The combiner that applies one operation. */
export function by(checker: Checker, name: string): Combiner {
  return ([x], [y]) => [apply(checker, name, x!, y!)];
}

/** Half precision is accumulated in float32. */
const workingType = (type: NumberType) => (isHalf(type) ? 'float32' : type);

/** The type of a sum, as in NumPy, and the tile in the type that it is accumulated in. */
export function summed(
  checker: Checker,
  tile: Computed,
  dtype: Value | undefined,
  integers?: NumberType,
): [NumberType, Computed] {
  const { type } = tile;
  const own = isWeak(type) || isInexact(type) ? type : (integers ?? (kindOf(type) === 'uint' ? 'uint64' : 'int64'));
  const result = dtype ? dtypeOf(dtype) : own;
  return [result, convert(checker, convert(checker, tile, result, 'wrap'), workingType(result))];
}

function total(checker: Checker, tile: Computed, axes: ReturnType<typeof foldedAxes>): Numeric {
  const [result] = fold(checker, [tile], axes, {
    kind: 'sum',
    name: 'sum',
    combine: by(checker, 'add'),
    empty: literal(0),
  });
  // NumPy's sums start from 0, so negative zeros add up to a positive one.
  return !isWeak(tile.type) && isInexact(tile.type) ? apply(checker, 'add', result!, literal(0)) : result!;
}

const sum: Method = (checker, tile, [given], name) => {
  const options = optionsOf(given, ['axis', 'keepDims', 'dtype']);
  const axes = foldedAxes(tile, options);
  const [type, terms] = summed(checker, tile, options.get('dtype'), name === 'mean' ? 'float64' : undefined);
  const result = total(checker, terms, axes);
  if (name === 'sum') return convert(checker, result, type);
  const count = sizeOfTile(axes.axes.map((axis) => tile.local.shape[axis]!));
  return convert(checker, apply(checker, 'divide', result, count), type === 'weakInt' ? 'weakFloat' : type, 'wrap');
};

const extreme: Method = (checker, tile, [given], name) => {
  const axes = foldedAxes(tile, optionsOf(given, ['axis', 'keepDims']));
  if (name === 'min' || name === 'max')
    return fold(checker, [tile], axes, { kind: 'extreme', name, combine: by(checker, name) })[0]!;
  const [combine, empty] = [by(checker, name === 'all' ? 'bitwiseAnd' : 'bitwiseOr'), literal(name === 'all')];
  return fold(checker, [convert(checker, tile, 'bool')], axes, { kind: 'extreme', name, combine, empty })[0]!;
};

/** A tile and a combiner that the code wrote. The elements are widened to all that the combiner gives. */
export function withCombiner(checker: Checker, tile: Computed, fn: Value | undefined): [Computed, Combiner] {
  const site = `${checker.site} ${checker.place.start} combined ${fn?.kind === 'function' ? fn.node.start : ''}`;
  const type = checker.widen(site, leaf(tile.type)) as Leaf;
  const combine: Combiner = ([x], [y]) => {
    const result = callBack(checker, fn, [x!, y!]);
    checker.holds(site, type, leaf(result.type));
    return [result];
  };
  return [convert(checker, tile, type.type), combine];
}

const reduce: Method = (checker, tile, [fn, given], name) => {
  const [elements, combine] = withCombiner(checker, tile, fn);
  return fold(checker, [elements], foldedAxes(tile, optionsOf(given, ['axis', 'keepDims'])), {
    kind: 'ordered',
    name,
    combine,
  })[0]!;
};

/** The methods that fold a tile, but for those that give indices. */
export const FOLDS = { sum, mean: sum, min: extreme, max: extreme, any: extreme, all: extreme, reduce };

/** `dot(a, b, { dtype })`: NumPy's matmul, for one or two axes. */
export function dot(...[checker, [first, second, given]]: Parameters<Builtin>): Value {
  if (!first || !second) throw mistake('Write it as dot(a, b).');
  const [left, right] = [shapeOf(first), shapeOf(second)];
  const fits =
    [left, right].every(({ length }) => length === 1 || length === 2) && checker.sameShape([left.at(-1)!], [right[0]!]);
  if (!fits) {
    throw mistake(
      `'dot' cannot multiply the shapes ${shapeText(left)} and ${shapeText(right)}: each has one or two axes, and the inner lengths are equal.`,
    );
  }
  const dtype = optionsOf(given, ['dtype']).get('dtype');
  const type = dtype ? dtypeOf(dtype) : promote(numeric(first).type, numeric(second).type);
  const [a, b] = [first, second].map((each) =>
    convert(checker, convert(checker, numeric(each), type, dtype ? 'wrap' : 'fit'), workingType(type)),
  ) as [Computed, Computed];
  const shape = [...left.slice(0, -1), ...right.slice(1)];
  const isMatrix =
    shape.length === 2 && [...shape, right[0]!].every(({ literal: length }) => length !== 0 && length !== 1);
  if (isMatrix && !isWeak(type)) {
    const args = [a, b].map((each) => localOf(checker, each));
    return convert(
      checker,
      checker.compute(a.type, (to) => ({ op: 'dot', to, args }), shape),
      type,
    );
  }
  // No element is used often enough for blocks to pay, so it is a sum of products.
  const products = apply(checker, 'multiply', right.length === 2 ? reshaped(checker, a, [...left, literal(1)]) : a, b);
  return convert(checker, total(checker, products as Computed, { axes: [left.length - 1], keepDims: false }), type);
}
