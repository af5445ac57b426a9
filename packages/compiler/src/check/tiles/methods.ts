// The properties and methods of a tile.
import { suggestion } from '../../errors.js';
import { derived, literal } from '../../tree/known.js';
import { shapeText } from '../../tree/print.js';
import type { Local, TileShape } from '../../tree/tree.js';
import { ELEMENTWISE, castTo } from '../builtins.js';
import type { Checker } from '../checker.js';
import { indicesOf } from '../members.js';
import { checkInside } from '../reports.js';
import { itemsOf, list, literalOf, mistake, type Computed, type Value } from '../values.js';
import { FOLDS } from './folds.js';
import { built, checkedShape, dtypeName, dtypeOf, lengthOf, sizeOfTile } from './making.js';
import { ORDERINGS } from './ordering.js';

/** Checks a call of a tile's method. */
export type Method = (checker: Checker, tile: Computed, args: readonly Value[], name: string) => Value;

/** The properties of a tile or of a number, but for `T`. */
export function tileMembers(tile: Computed): ReadonlyMap<string, Value> {
  const { shape } = tile.local;
  const more = shape.length > 0 && { shape: list(shape), rank: literal(shape.length), size: sizeOfTile(shape) };
  return new Map(Object.entries({ ...more, dtype: dtypeName(tile) }));
}

/** `tile.T` */
export function transposed(checker: Checker, { type, local: from }: Computed): Computed {
  return checker.compute(type, (to) => ({ op: 'transpose', to, from }), from.shape.toReversed());
}

/** One element of a tile. */
export function elementOf(
  checker: Checker,
  { type, local: from }: Computed,
  indices: readonly Local[],
  clamped = false,
): Computed {
  return checker.compute(type, (to) => ({ op: 'at', to, from, indices, clamped }), []);
}

/** A tile's elements in another shape, which is known to have as many. */
export function reshaped(checker: Checker, tile: Computed, shape: TileShape): Computed {
  const { type, local: from } = tile;
  if (from.shape.length === 0) return built(checker, shape, () => tile);
  if (shape.length === 0)
    return elementOf(
      checker,
      tile,
      indicesOf(
        checker,
        from.shape.map(() => literal(0)),
        from.shape.length,
        'tile',
      ),
    );
  return checker.compute(type, (to) => ({ op: 'reshape', to, from }), shape);
}

function reshape(checker: Checker, tile: Computed, args: readonly Value[]): Value {
  const given = args.flatMap((arg) => (arg.kind === 'group' ? itemsOf(arg) : arg));
  const [free, size] = [given.findIndex((each) => literalOf(each) === -1), sizeOfTile(tile.local.shape)];
  const lengths = given.map((each, axis) => (axis === free ? literal(1) : lengthOf(checker, each)));
  if (free >= 0) {
    const rest = derived(
      'weakInt',
      'floorDivide',
      [size, sizeOfTile(lengths)],
      (x, y) => Math.floor(Number(x) / Number(y)) || 0,
    );
    lengths[free] = lengthOf(checker, lengths.length === 1 ? size : rest);
  }
  if (checker.sameShape([size], [sizeOfTile(lengths)])) return reshaped(checker, tile, checkedShape(checker, lengths));
  throw mistake(`A tile of shape ${shapeText(tile.local.shape)} cannot take the shape ${shapeText(lengths)}.`);
}

const at: Method = (checker, tile, args, name) => {
  const indices = indicesOf(checker, args, tile.local.shape.length, 'tile');
  if (name === 'at') checkInside(checker, indices, tile.local.shape);
  return elementOf(checker, tile, indices, name === 'atClamped');
};

const cast: Method = (checker, tile, [dtype, extra]) => {
  if (!dtype || extra) throw mistake("Write it as t.cast('float32').");
  return castTo(checker, tile, dtypeOf(dtype));
};

/** `t.add(u)` is `add(t, u)`, and so for every elementwise function: TypeScript has no operators on objects. */
export function elementwiseMethod(name: string): Method | undefined {
  if (name === 'cast') return cast;
  const builtin = name === 'min' || name === 'max' ? undefined : ELEMENTWISE.get(name);
  return builtin && ((checker, tile, args) => builtin(checker, [tile, ...args], name));
}

/** `tile.name(...args)` */
export const tileMethod = (checker: Checker, tile: Computed, name: string, args: readonly Value[]): Value => {
  const methods = new Map(Object.entries<Method>({ at, atClamped: at, reshape, ...FOLDS, ...ORDERINGS }));
  const method = methods.get(name) ?? elementwiseMethod(name);
  if (method) return method(checker, tile, args, name);
  const names = [...methods.keys(), 'set', 'cast'];
  const all = ` It has: ${names.join(', ')}, and each elementwise function, such as add.`;
  throw mistake(`A tile has no method '${name}'.${suggestion(name, [...names, ...ELEMENTWISE.keys()]) || all}`);
};
