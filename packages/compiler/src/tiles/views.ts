// Tiles that show the elements of others in another arrangement.
import type { DType } from '../dtype/table.js';
import type { Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { rowMajorStrides } from '../shape/layout.js';
import type { Dim } from './dims.js';
import { combinations, fixedIndex, indexAt, nameOf, numbersOf, termOf, type Index, type Patch } from './indices.js';
import { UNIT } from './spread.js';
import { int, type Team } from './team.js';
import { repeated, zeroOf, type Tile } from './tile.js';

const FIRST = [fixedIndex(0)];

/** A tile whose elements are all one number. */
export const uniform = (dtype: DType, shape: readonly Dim[], value: Parts): Tile => ({
  dtype,
  shape,
  cost: 0,
  get: (patch) => repeated(patch, value),
});

/** A tile of `shape` whose axis `i` is the axis `axes[i]` of another. Along an axis that is -1 its elements repeat. */
export function rearranged(tile: Tile, shape: readonly Dim[], axes: readonly number[]): Tile {
  const repeats = shape.some(({ bound }, axis) => axes[axis] === -1 && bound > 1);
  const get = (patch: Patch) => {
    const inner = tile.shape.map((_, axis) => patch[axes.indexOf(axis)] ?? FIRST);
    const [values, strides] = [tile.get(inner), rowMajorStrides(inner.map(({ length }) => length))];
    return numbersOf(
      patch,
      axes.map((axis) => strides[axis] ?? 0),
    ).map((number) => values[number]!);
  };
  const { dtype, cost, spread, memory } = tile;
  if (repeats) return { dtype, shape, cost, get };
  return {
    dtype,
    shape,
    cost,
    get,
    spread: spread && axes.map((axis) => spread[axis] ?? UNIT),
    memory: memory && { ...memory, dense: axes.indexOf(memory.dense) },
  };
}

/** A tile, broadcast to a shape. */
export function broadcast(tile: Tile, shape: readonly Dim[]): Tile {
  const added = shape.length - tile.shape.length;
  const axes = shape.map((_, axis) => (axis < added || tile.shape[axis - added]!.bound === 1 ? -1 : axis - added));
  const isSame = added === 0 && shape.every(({ bound }, axis) => bound === tile.shape[axis]!.bound);
  return isSame ? tile : rearranged(tile, shape, axes);
}

/** A tile with its axes in another order. */
export const permuted = (tile: Tile, axes: readonly number[]): Tile =>
  rearranged(
    tile,
    axes.map((axis) => tile.shape[axis]!),
    axes,
  );

/** A tile with its axes reversed. */
export const transposed = (tile: Tile): Tile =>
  tile.turned ?? { ...permuted(tile, [...tile.shape.keys()].reverse()), turned: tile };

/** The part of a tile whose indices along one axis `outer` maps to the tile's own. */
export function along(
  tile: Tile,
  axis: number,
  dim: Dim,
  outer: (indices: readonly Index[]) => readonly Index[],
): Tile {
  const { dtype, cost, memory } = tile;
  return {
    dtype,
    cost,
    memory,
    shape: tile.shape.with(axis, dim),
    get: (patch) => tile.get(patch.with(axis, outer(patch[axis]!))),
  };
}

/** A tile's elements, in row-major order, in another shape. */
export function reshaped(team: Team, tile: Tile, shape: readonly Dim[]): Tile {
  const { b } = team;
  const [from, to] = [tile.shape, shape].map((dims) => [...dims.keys()].filter((axis) => dims[axis]!.bound !== 1)) as [
    number[],
    number[],
  ];
  const isKept = (i: number) => nameOf(tile.shape[from.at(i)!]!.term) === nameOf(shape[to.at(i)!]!.term);
  if (from.length === to.length && from.every((_, i) => isKept(i)))
    return rearranged(
      tile,
      shape,
      shape.map((_, axis) => from[to.indexOf(axis)] ?? -1),
    );
  const element = (indices: readonly Index[]) => {
    let rest = indices.reduce<Term>(
      (flat, index, axis) => b.op('add', b.op('mul', flat, shape[axis]!.term), termOf(team, index)),
      int(0),
    );
    const patch = tile.shape.map(() => FIRST);
    for (const axis of from.toReversed()) {
      const { term, least, bound } = tile.shape[axis]!;
      const bits = least === bound ? Math.log2(bound) : NaN;
      const outer =
        axis === from[0] ? int(0) : Number.isInteger(bits) ? b.op('shr', rest, bits) : b.op('div', rest, term);
      patch[axis] = [indexAt(b.op('sub', rest, b.op('mul', outer, term)))];
      rest = outer;
    }
    return tile.get(patch)[0]!;
  };
  return { dtype: tile.dtype, shape, cost: tile.cost + 2, get: (patch) => combinations(patch).map(element) };
}

/** One element of a tile: zero out of range, or with `clamped` the nearest. */
export function elementAt(team: Team, tile: Tile, positions: readonly Term[], clamped: boolean): Parts {
  const { b } = team;
  if (tile.shape.some(({ bound }) => bound === 0)) return zeroOf(tile.dtype);
  const tests: Term[] = [];
  const patch = positions.map((position, axis) => {
    const { term, least } = tile.shape[axis]!;
    if (position.kind === 'constant' && Number(position.value) >= 0 && Number(position.value) < least)
      return [indexAt(position)];
    if (clamped) return [indexAt(b.op('min', b.op('max', position, 0), b.op('sub', term, 1)))];
    tests.push(b.compare('lt', b.bitcast(position, 'uint32'), b.bitcast(term, 'uint32')));
    return [indexAt(b.select(tests.at(-1)!, position, 0))];
  });
  const [value] = tile.get(patch);
  if (tests.length === 0) return value!;
  const inside = tests.reduce((all, test) => b.op('and', all, test));
  return value!.map((part) => b.select(inside, part, 0));
}
