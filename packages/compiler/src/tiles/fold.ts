// Sums and extremes along axes. Each thread folds its own elements, and then the threads combine their results.
import type { Parts } from '../lower/conversion.js';
import { boundOf } from './dims.js';
import { exchange, shapedLike } from './exchange.js';
import { kept, type Form } from './held.js';
import { allInside, combinations, fixedIndex, numbersOf, type Patch } from './indices.js';
import { sweep, walk } from './sweep.js';
import type { Team } from './team.js';
import { assignAll, copiesOf, remembered, spreadFor, variablesOf, zeroOf, type Tile } from './tile.js';
import { permuted } from './views.js';

/** From the terms of two elements, all their fields in a row, to those of their combination. */
export type Combine = (earlier: Parts, later: Parts) => Parts;

/** Combines values in pairs, and those in pairs, which keeps a sum accurate and its chain of operations short. */
export function pairwise(values: readonly Parts[], combine: Combine): Parts {
  if (values.length === 1) return values[0]!;
  const half = Math.ceil(values.length / 2);
  return combine(pairwise(values.slice(0, half), combine), pairwise(values.slice(half), combine));
}

/** A fold of a few elements, which is done wherever its result is wanted. */
export function briefFold(
  team: Team,
  forms: readonly Form[],
  tiles: readonly Tile[],
  axes: readonly number[],
  combine: Combine,
): Tile[] {
  const { shape } = tiles[0]!;
  const others = [...shape.keys()].filter((axis) => !axes.includes(axis));
  const count = boundOf(axes.map((axis) => shape[axis]!));
  const [moved, fields] = [
    tiles.map((tile) => permuted(tile, [...others, ...axes])),
    tiles.map(({ dtype }) => zeroOf(dtype)),
  ];
  const all = axes.map((axis) => Array.from({ length: shape[axis]!.bound }, (_, i) => fixedIndex(i)));
  return forms.map(({ dtype, shape: own }, field) => {
    const get = (patch: Patch) => {
      const values = moved.map((tile) => tile.get([...patch, ...all]));
      const elements = values[0]!.map((_, i) => values.flatMap((each) => each[i]!));
      return combinations(patch).map(
        (_, i) => shapedLike(fields, pairwise(elements.slice(i * count, (i + 1) * count), combine))[field]!,
      );
    };
    return remembered(team, {
      dtype,
      shape: own,
      get,
      cost: tiles.reduce((sum, { cost }) => sum + count * (cost + 1), 0),
    });
  });
}

/** Folds tiles of one shape, in any order. Elements past the end count as zero in a sum, and twice in an extreme. */
export function fold(
  team: Team,
  forms: readonly Form[],
  tiles: readonly Tile[],
  axes: readonly number[],
  kind: 'sum' | 'extreme',
  combine: Combine,
): Tile[] {
  const { b } = team;
  const [{ shape }, spread] = [tiles[0]!, spreadFor(team, ...tiles)];
  const others = [...shape.keys()].filter((axis) => !axes.includes(axis));
  const innermost = axes.findLast((axis) => spread[axis]!.rolled);
  const fields = tiles.map(({ dtype }) => zeroOf(dtype, dtype.includes('int') ? 0 : -0));
  const zero = fields.flat();

  /** One value for each combination of a patch's indices on the axes that stay. */
  function folded(patch: Patch): Parts[] {
    const values = tiles.map((tile) => tile.get(patch));
    const steps = patch.map((_, axis) => patch.slice(axis + 1).reduce((size, { length }) => size * length, 1));
    const pick = (some: readonly number[]) =>
      numbersOf(
        some.map((axis) => patch[axis]!),
        some.map((axis) => steps[axis]!),
      );
    const tests =
      kind === 'sum' ? combinations(axes.map((axis) => patch[axis]!)).map((indices) => allInside(team, indices)) : [];
    const element = (number: number, i: number) =>
      values
        .flatMap((each) => each[number]!)
        .map((term, part) => (tests[i] ? b.select(tests[i], term, zero[part]!) : term));
    return pick(others).map((first) =>
      pairwise(
        pick(axes).map((step, i) => element(first + step, i)),
        combine,
      ),
    );
  }

  function over(patch: Patch, [axis, ...rest]: readonly number[], start: readonly Parts[]): readonly Parts[] {
    if (axis === undefined) return folded(patch);
    let result: readonly Parts[] = [];
    const next = (indices: Patch[number]) => over(patch.with(axis, indices), rest, start);
    if (!spread[axis]!.rolled) {
      walk(team, shape[axis]!, spread[axis]!, { visit: (indices) => (result = next(indices)) });
      return result;
    }
    let totals = variablesOf(team, start);
    const add = (values: readonly Parts[]) =>
      assignAll(
        team,
        totals,
        copiesOf(team, totals).map((total, i) => combine(total, values[i]!)),
      );
    // Small terms vanish in a large total, so each stretch of a long sum has a total of its own.
    const stretch = (run: () => void) => {
      const [outer, inner] = [totals, (totals = variablesOf(team, start))];
      run();
      totals = outer;
      add(inner);
    };
    walk(team, shape[axis]!, spread[axis]!, {
      visit: (indices) => add(next(indices)),
      stretch: kind === 'sum' ? stretch : undefined,
      once: axis !== innermost,
    });
    return totals;
  }

  const spreadOfResult = others.map((axis) => spread[axis]!);
  return kept(team, forms, spreadOfResult, (put) =>
    sweep(
      team,
      forms[0]!.shape,
      spreadOfResult,
      (own) => {
        const patch = shape.map((_, axis) => own[others.indexOf(axis)] ?? [fixedIndex(0)]);
        const start = kind === 'sum' || innermost === undefined ? combinations(own).map(() => zero) : folded(patch);
        const round = (peers: readonly Parts[]) => {
          const lists = peers.map((terms) => shapedLike(start, terms));
          return start.flatMap((_, i) =>
            pairwise(
              lists.map((list) => list[i]!),
              combine,
            ),
          );
        };
        const all = axes.reduce<Parts>(
          (terms, axis) => exchange(team, spread[axis]!, terms, round, true),
          over(patch, axes, start).flat(),
        );
        const results = shapedLike(start, all).map((terms) => shapedLike(fields, terms));
        put(own, ...fields.map((_, field) => results.map((result) => result[field]!)));
      },
      innermost !== undefined,
    ),
  );
}
