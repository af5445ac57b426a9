// What each operation on tiles means, by plain loops. A tile is `{ shape, values }`, row-major, and a scalar has no axes.
import { sizeOf } from 'opyard';
import { cast, doubt, isFloat } from '../properties/model.js';

export const scalar = (value) => ({ shape: [], values: [value] });

export const copy = ({ shape, values }) => ({ shape, values: [...values] });

export function build(shape, valueAt) {
  const index = shape.map(() => 0);
  const values = Array.from({ length: sizeOf(shape) }, () => {
    const value = valueAt([...index]);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) index[axis] = 0;
    return value;
  });
  return { shape, values };
}

export const placeOf = (shape, index) => index.reduce((place, i, axis) => place * shape[axis] + i, 0);

export const inside = (shape, index) => index.every((i, axis) => i >= 0 && i < shape[axis]);

/** The element at an index of a shape that the tile broadcasts to. */
export function element({ shape, values }, index) {
  const skipped = index.length - shape.length;
  return values[shape.reduce((place, length, axis) => place * length + (length === 1 ? 0 : index[skipped + axis]), 0)];
}

export const elementwise = (shape, compute, ...tiles) =>
  build(shape, (index) => compute(...tiles.map((tile) => element(tile, index))));

export const transpose = (tile) => build(tile.shape.toReversed(), (index) => element(tile, index.reverse()));

/** Gives `combine` each line along an axis, or all the values. The result has the shape given, of the right size. */
export function fold(tile, axis, shape, combine) {
  if (axis === undefined) return { shape, values: [combine(tile.values)] };
  const lineAt = (index) => Array.from({ length: tile.shape[axis] }, (_, i) => element(tile, index.with(axis, i)));
  return { shape, values: build(tile.shape.with(axis, 1), (index) => combine(lineAt(index))).values };
}

/** Replaces each line along the last axis by what `change` makes of it. */
export const alongLast = (tile, shape, change) => ({
  shape,
  values: fold(tile, tile.shape.length - 1, [], change).values.flat(),
});

export function prefixes(line, combine) {
  let total;
  return line.map((value, i) => (total = i === 0 ? value : combine(total, value)));
}

/** Sum's dtype. */
export const summed = (dtype) => (isFloat(dtype) ? dtype : dtype.startsWith('u') ? 'uint64' : 'int64');

/** Each running total, from the empty one on. Floats raise a doubt unless every order of adding them is exact. */
export function totals(terms, dtype) {
  if (isFloat(dtype)) {
    const finite = terms.filter(Number.isFinite);
    const reach = finite.reduce((total, term) => total + Math.abs(term), 0);
    if (reach > 2 ** 22 || !finite.every((term) => Number.isInteger(4 * term))) doubt.raised = true;
  }
  const exact = isFloat(dtype) ? [0, ...terms] : [0n, ...terms.map(BigInt)];
  return prefixes(exact, (a, b) => a + b);
}

export const sum = (terms, dtype) => cast(totals(terms, dtype).at(-1), dtype);

/** The product of two tiles of one dtype, with one or two axes each. */
export function dot(a, b, shape, dtype) {
  const [k, n = 1] = b.shape;
  const term = (place, l) => a.values[Math.floor(place / n) * k + l] * b.values[l * n + (place % n)];
  const termsOf = (place) => Array.from({ length: k }, (_, l) => term(place, l));
  return { shape, values: Array.from({ length: sizeOf(shape) }, (_, place) => sum(termsOf(place), dtype)) };
}

/** Ascending, with NaN last. */
const order = (a, b) => Number.isNaN(a) - Number.isNaN(b) || (a > b) - (a < b);

/** The positions of a line's values from the least up, or from the greatest down: the first of equals first. */
export const ranking = (line, direction = 1) => [...line.keys()].sort((i, j) => direction * order(line[i], line[j]));

/** The position of the least value, or with -1 of the greatest. A NaN wins either way. */
export function extreme(line, direction) {
  const nan = line.findIndex((value) => Number.isNaN(value));
  return nan >= 0 ? nan : ranking(line, direction)[0];
}
