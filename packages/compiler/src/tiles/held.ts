// Tiles that are computed once and kept: in the threads' registers if they fit, or else in the team's memory.
import type { DType } from '../dtype/table.js';
import type { Parts } from '../lower/conversion.js';
import { rowMajorStrides } from '../shape/layout.js';
import type { Local } from '../tree/tree.js';
import type { Dim } from './dims.js';
import { combinations, type Patch } from './indices.js';
import { allocated, type Stored } from './memory.js';
import { isUnrolled, layoutOf, storerOf, type Spread } from './spread.js';
import { slotsOf, sweep } from './sweep.js';
import type { Team } from './team.js';
import { repeated, spreadFor, zeroOf, type Tile } from './tile.js';

/** What is kept: a tile of the typed tree, and its form. */
export interface Form {
  readonly local: Local;
  readonly dtype: DType;
  readonly shape: readonly Dim[];
}

/** Takes the elements of a patch, for each of some tiles. */
export type Put = (patch: Patch, ...values: (readonly Parts[])[]) => void;

/** All of a thread's elements, under a spread that needs no loop. */
export const ownPatch = (team: Team, shape: readonly Dim[], spread: Spread): Patch =>
  shape.map((dim, axis) => slotsOf(team, dim, spread[axis]!));

/** A tile of which each thread has its own elements. Any others are taken from `memory`, which a lesson provides. */
export function inRegisters(
  team: Team,
  { local, dtype, shape }: Form,
  spread: Spread,
  values: readonly Parts[],
  memory?: Tile,
): Tile {
  const layouts = spread.map(layoutOf);
  const steps = rowMajorStrides(spread.map(({ count, vector }) => count * vector));
  const get = (patch: Patch) => {
    if (
      patch.every((indices, axis) =>
        indices.every(
          ({ slot }) => slot?.layout === layouts[axis] && slot!.number < spread[axis]!.count * spread[axis]!.vector,
        ),
      )
    )
      return combinations(patch).map(
        (indices) => values[indices.reduce((sum, { slot }, axis) => sum + slot!.number * steps[axis]!, 0)]!,
      );
    if (memory) return memory.get(patch);
    team.lessons.need('shared', local);
    return repeated(patch, zeroOf(dtype));
  };
  return { dtype, shape, cost: 0, spread, get, memory: memory?.memory };
}

/**
 * Stores tiles side by side, so that their loads overlap. The first barrier lets the other threads finish reading what
 * the memory held before.
 */
export function storeAll(
  team: Team,
  pairs: readonly (readonly [Stored, Tile])[],
  visit?: (patch: Patch) => void,
): void {
  const stores = pairs.map(([target, tile]) => {
    const spread = spreadFor(team, tile);
    const storer = storerOf(team, spread);
    const store = (patch: Patch) => {
      visit?.(patch);
      target.put(patch, tile.get(patch), storer);
    };
    if (!isUnrolled(spread)) return () => sweep(team, tile.shape, spread, store);
    const patch = ownPatch(team, tile.shape, spread);
    const values = tile.get(patch);
    return () => target.put(patch, values, storer);
  });
  team.barrier();
  for (const store of stores) store();
  team.barrier();
}

/** Copies of tiles in the team's memory. */
export function copiedToMemory(team: Team, ...tiles: Tile[]): Tile[] {
  const pairs = tiles.map((tile) => [allocated(team, tile.dtype, tile.shape), tile] as const);
  if (pairs.length > 0) storeAll(team, pairs);
  return pairs.map(([copy]) => copy);
}

/** Keeps the tiles of one shape that `produce` gives, patch by patch. */
export function kept(team: Team, forms: readonly Form[], spread: Spread, produce: (put: Put) => void): Tile[] {
  if (isUnrolled(spread)) {
    let all: (readonly Parts[])[] = [];
    produce((_, ...values) => (all = values));
    return forms.map((form, i) => {
      const tile = inRegisters(team, form, spread, all[i]!);
      return team.lessons.shared.has(form.local)
        ? inRegisters(team, form, spread, all[i]!, copiedToMemory(team, tile)[0])
        : tile;
    });
  }
  const [targets, storer] = [forms.map(({ dtype, shape }) => allocated(team, dtype, shape)), storerOf(team, spread)];
  team.barrier();
  produce((patch, ...values) => targets.forEach((target, i) => target.put(patch, values[i]!, storer)));
  team.barrier();
  return targets;
}

/** A tile, computed here and now. */
export function held(team: Team, local: Local, tile: Tile): Tile {
  const [{ dtype, shape }, spread] = [tile, spreadFor(team, tile)];
  return kept(team, [{ local, dtype, shape }], spread, (put) =>
    sweep(team, shape, spread, (patch) => put(patch, tile.get(patch))),
  )[0]!;
}
