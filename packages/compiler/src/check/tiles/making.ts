// The ways in which code makes a tile.
import { storedType } from '../../dtype/promotion.js';
import { checkDType, type DType } from '../../dtype/table.js';
import { OpyardError } from '../../errors.js';
import { derived, literal, type Known } from '../../tree/known.js';
import { shapeText } from '../../tree/print.js';
import type { Local, TileShape } from '../../tree/tree.js';
import { FUNCTIONS, type Builtin } from '../builtins.js';
import type { Checker } from '../checker.js';
import { convert, localOf } from '../conversion.js';
import { indicesOf } from '../members.js';
import { computed, describe, itemsOf, mistake, numeric, shapeOf } from '../values.js';
import type { Computed, Numeric, TensorValue, Value } from '../values.js';

/** The most axes that a tile has. */
export const MAX_TILE_RANK = 4;

/** A value as the length of an axis. A length of 0 is always a literal, so no later stage meets one by surprise. */
export function lengthOf(checker: Checker, value: Value): Known {
  if (!checker.premises.call) throw mistake('Tiles belong in the code of a Vectorize or a Tiles.');
  if (value.kind !== 'known' || value.source !== 'lengths' || value.type === 'bool') {
    throw mistake(
      "A length is arithmetic on literals, 'sizes' and the names of a signature. It cannot depend on data, a constant or a counter.",
    );
  }
  const least = value.literal === undefined ? 1 : 0;
  if (!checker.assume([value], (length) => Number.isInteger(length) && length >= least)) {
    throw mistake(`A length is a whole number from 0 up, not ${value.text}.`);
  }
  if (value.literal !== undefined) return literal(Number(value.literal) + 0);
  return value.type === 'weakInt' ? value : derived('weakInt', 'whole', [value], Number);
}

/** The number of elements of a shape. */
export function sizeOfTile(shape: TileShape): Known {
  return shape
    .slice(1)
    .reduce(
      (size, each) => derived('weakInt', 'multiply', [size, each], (x, y) => Number(x) * Number(y)),
      shape[0] ?? literal(1),
    );
}

/** Returns a shape, unless it is past the limits. */
export function checkedShape(checker: Checker, shape: TileShape): TileShape {
  if (shape.length > MAX_TILE_RANK)
    throw mistake(`A tile has at most ${MAX_TILE_RANK} axes, not the ${shape.length} of ${shapeText(shape)}.`);
  if (checker.assume(shape, (...lengths) => lengths.every((length) => length <= 2 ** 30))) return shape;
  throw new OpyardError('LIMIT', `An axis of a tile has at most 2^30 elements, unlike those of ${shapeText(shape)}.`);
}

/** A value as a shape: an array of lengths, or one length. */
export function tileShapeOf(checker: Checker, value: Value | undefined): TileShape {
  if (!value) throw mistake('The shape is missing.');
  return checkedShape(
    checker,
    (value.kind === 'group' ? itemsOf(value) : [value]).map((each) => lengthOf(checker, each)),
  );
}

/** A value as the name of a dtype. */
export function dtypeOf(value: Value): DType {
  if (value.kind === 'text') return checkDType(value.text);
  throw mistake(`A dtype such as 'float32' or x.dtype belongs here, not ${describe(value)}.`);
}

/** The value, which must be one number. */
export function scalarOf(value: Value, role: string): Numeric {
  if (shapeOf(value).length > 0) throw mistake(`${role} is one number, not ${describe(value)}.`);
  return numeric(value);
}

/** A number or a tile, broadcast to a shape. */
export function filled(checker: Checker, shape: TileShape, value: Numeric): Computed {
  const from = localOf(checker, value);
  if (from.shape.length > shape.length || !checker.sameShape(checker.broadcast([from.shape, shape]), shape)) {
    throw mistake(`The shape ${shapeText(from.shape)} does not broadcast to ${shapeText(shape)}.`);
  }
  return shape.length === 0
    ? computed(from)
    : checker.compute(from.type, (to) => ({ op: 'broadcast', to, from }), shape);
}

/** A tile whose elements `element` gives, from their indices. */
export function built(checker: Checker, shape: TileShape, element: (...indices: Computed[]) => Numeric): Computed {
  if (shape.length === 0) return computed(localOf(checker, element()));
  const inputs: Local[] = shape.map(() => checker.local('weakInt'));
  const indices = inputs.map((input) => ({ ...computed(input), exact: true, small: true }));
  const lambda = checker.callback(inputs, () => [localOf(checker, element(...indices))]);
  return checker.compute(lambda.outputs[0]!.type, (to) => ({ op: 'build', to, lambda }), shape);
}

/** Calls a function that the code has handed to a tile's operation. */
export function callBack(checker: Checker, fn: Value | undefined, args: readonly Value[]): Numeric {
  if (fn?.kind === 'built-in') return numeric(FUNCTIONS.get(fn.name)!(checker, args, fn.name));
  if (fn?.kind !== 'function') throw mistake(`A function belongs here, not ${fn ? describe(fn) : 'nothing'}.`);
  return scalarOf(checker.inline(checker, fn, args, String(checker.place.start)), 'What a callback gives');
}

/** `zeros(shape, dtype = 'float32')` */
export function zeros(...[checker, [shape, dtype, extra]]: Parameters<Builtin>): Value {
  if (extra) throw mistake("Write it as zeros(shape) or zeros(shape, 'int32').");
  return filled(checker, tileShapeOf(checker, shape), convert(checker, literal(0), dtype ? dtypeOf(dtype) : 'float32'));
}

/** `full(shape, value)`, which may also be given a dtype. */
export function full(...[checker, [shape, value, dtype, extra]]: Parameters<Builtin>): Value {
  if (!value || extra) throw mistake('Write it as full(shape, value).');
  return filled(
    checker,
    tileShapeOf(checker, shape),
    dtype ? convert(checker, numeric(value), dtypeOf(dtype)) : numeric(value),
  );
}

/** `arange(n)` */
export function arange(...[checker, args]: Parameters<Builtin>): Value {
  if (args.length !== 1) throw mistake('Write it as arange(n). For other ranges, add to it or multiply it.');
  return built(checker, checkedShape(checker, [lengthOf(checker, args[0]!)]), (index) => index!);
}

/** `build(shape, (i, j) => value)` */
export function build(...[checker, [shape, fn, extra]]: Parameters<Builtin>): Value {
  if (extra) throw mistake('Write it as build(shape, (i, j) => value).');
  return built(checker, tileShapeOf(checker, shape), (...indices) => callBack(checker, fn, indices));
}

/** `x.tile(corner, shape, fill = 0)`. The fill takes the input's dtype, in which an infinity saturates. */
export function windowOf(
  checker: Checker,
  tensor: TensorValue,
  [corner, given, fill = literal(0), extra]: readonly Value[],
): Value {
  if (!corner || extra) throw mistake('Write it as x.tile(corner, shape) or x.tile(corner, shape, fill).');
  const shape = tileShapeOf(checker, given);
  const rank = tensor.shape.length;
  if (shape.length === 0 || shape.length > rank)
    throw mistake(`A tensor of ${rank} axes has no tile of shape ${shapeText(shape)}.`);
  const indices = indicesOf(checker, [corner], rank, 'tensor');
  const from = convert(checker, scalarOf(fill, 'The fill'), tensor.dtype).local;
  return checker.compute(tensor.dtype, (to) => ({ op: 'window', to, tensor, indices, from }), shape);
}

/** The dtype of a number or a tile. A weak one has that which it would be stored in. */
export const dtypeName = ({ type }: Numeric): Value => ({ kind: 'text', text: storedType(type) });
