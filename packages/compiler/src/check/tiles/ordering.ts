// The methods of a tile that depend on the order of its elements, or find it.
import { isWeak, storedType } from '../../dtype/promotion.js';
import { isHalf, isInexact, kindOf } from '../../dtype/table.js';
import { libraryName } from '../../library/index.js';
import { literal, type Known } from '../../tree/known.js';
import { shapeText } from '../../tree/print.js';
import { apply } from '../apply.js';
import { select } from '../branches.js';
import type { Checker } from '../checker.js';
import { convert } from '../conversion.js';
import { libraryFunction } from '../library.js';
import { itemsOf, list, mistake, type Computed, type Numeric } from '../values.js';
import { by, combinerOf, fixed, fold, foldedAxes, optionsOf, summed, withCombiner, type Combiner } from './folds.js';
import { built, lengthOf } from './making.js';
import { elementOf, type Method } from './methods.js';

/** Unsigned keys that rise with a number or a tile. The first counts most. */
function keysOf(checker: Checker, value: Computed): Computed[] {
  const { type } = value;
  const dtype = isHalf(type) ? 'float32' : type === 'weakInt' ? 'int64' : storedType(type);
  const name = libraryName('sortKeys', dtype)!;
  return itemsOf(checker.inline(checker, libraryFunction(name), [convert(checker, value, dtype)], name)) as Computed[];
}

const inverted = (checker: Checker, keys: readonly Computed[]) =>
  keys.map((key) => apply(checker, 'invert', key) as Computed);

/** Whether some fields come before others, as words do in a dictionary. */
function precedes(checker: Checker, a: readonly Numeric[], b: readonly Numeric[]): Numeric {
  const less = apply(checker, 'less', a[0]!, b[0]!);
  if (a.length === 1) return less;
  const tied = apply(
    checker,
    'bitwiseAnd',
    apply(checker, 'equal', a[0]!, b[0]!),
    precedes(checker, a.slice(1), b.slice(1)),
  );
  return apply(checker, 'bitwiseOr', less, tied);
}

/** The first NaN is the least element and the greatest, as in NumPy. */
const position: Method = (checker, tile, [given], name) => {
  const along = foldedAxes(tile, optionsOf(given, ['axis', 'keepDims']));
  const { shape } = tile.local;
  let keys = keysOf(checker, tile);
  if (name === 'argMax') keys = inverted(checker, keys);
  if (
    !isWeak(tile.type)
      ? isInexact(tile.type) && (name === 'argMin' || kindOf(tile.type) === 'complex')
      : tile.type === 'weakFloat'
  ) {
    const isNan = apply(checker, 'isNaN', tile);
    keys = keys.map((key) => select(checker, isNan, literal(0), key) as Computed);
  }
  const flat = built(checker, shape, (...indices) => {
    const step = (sum: Numeric, axis: number) =>
      apply(checker, 'add', apply(checker, 'multiply', sum, shape[axis]!), indices[axis]!);
    const [first, ...rest] = along.axes;
    return convert(checker, first === undefined ? literal(0) : rest.reduce(step, indices[first]!), 'int32');
  });
  const combine: Combiner = (a, b) => {
    const takesLater = precedes(checker, b, a);
    return a.map((field, i) => select(checker, takesLater, b[i]!, field));
  };
  return fold(checker, [...keys, flat], along, { kind: 'extreme', name, combine }).at(-1)!;
};

function scanned(checker: Checker, { type, local: from }: Computed, combine: Combiner): Computed {
  const lambda = combinerOf(checker, [type], combine);
  return checker.compute(type, (to) => ({ op: 'scan', to, from, lambda }), from.shape);
}

const cumSum: Method = (checker, tile, [given]) => {
  const [type, terms] = summed(checker, tile, optionsOf(given, ['dtype']).get('dtype'));
  return convert(checker, scanned(checker, terms, by(checker, 'add')), type);
};

const scan: Method = (checker, tile, [fn, extra]) => {
  if (extra) throw mistake("'scan' takes only its combiner, and runs along the last axis.");
  return scanned(checker, ...withCombiner(checker, tile, fn));
};

function sorted(checker: Checker, keys: readonly Computed[], count: Known): Computed {
  const args = keys.map(({ local }) => local);
  return checker.compute('int32', (to) => ({ op: 'sort', to, args }), args[0]!.shape.with(-1, count));
}

const argSort: Method = (checker, tile, args) => {
  if (args.length > 0) throw mistake("'argSort' takes no arguments, and runs along the last axis.");
  return sorted(checker, keysOf(checker, tile), tile.local.shape.at(-1)!);
};

const topK: Method = (checker, tile, args) => {
  if (args.length !== 1) throw mistake('Write it as const [values, indices] = t.topK(k).');
  const { shape } = tile.local;
  const count = lengthOf(checker, literal(fixed(args[0]!, 'k')));
  if (!checker.assume([count, shape.at(-1)!], (k, length) => k <= length)) {
    throw mistake(
      `A tile of shape ${shapeText(shape)} has no ${count.text} greatest along its last axis, to give ${shapeText(shape.with(-1, count))}.`,
    );
  }
  const indices = sorted(checker, inverted(checker, keysOf(checker, tile)), count);
  const values = built(checker, indices.local.shape, (...at) => {
    const place = at.map(({ local }) => local);
    return elementOf(checker, tile, place.with(-1, elementOf(checker, indices, place).local));
  });
  return list([values, indices]);
};

/** The methods by name. */
export const ORDERINGS = { argMin: position, argMax: position, cumSum, scan, argSort, topK };
