// A tile, to the compiler, is a way to get some of its elements. Most tiles are never anywhere as a whole.
import { partsOf, type DType } from '../dtype/table.js';
import { constant } from '../ir/builder.js';
import type { Block, Register } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { machineOf } from '../lower/representation.js';
import type { Dim } from './dims.js';
import { keyOf, type Patch } from './indices.js';
import { usualSpread, type Spread } from './spread.js';
import type { Team } from './team.js';

/** An array of numbers in a team's routine. */
export interface Tile {
  readonly dtype: DType;
  readonly shape: readonly Dim[];
  /** Writes the statements that give the elements of a patch. */
  readonly get: (patch: Patch) => readonly Parts[];
  /** Roughly the operations that each element takes. */
  readonly cost: number;
  /** The spread under which its elements are cheapest to get, if there is one. */
  readonly spread?: Spread | undefined;
  /** If it is in memory: whose, and along which axis its elements are neighbours. */
  readonly memory?: { readonly of: 'team' | 'argument'; readonly dense: number } | undefined;
  /** The tile that it is the transpose of. */
  readonly turned?: Tile | undefined;
}

/** Zero in a dtype. */
export const zeroOf = (dtype: DType, zero = 0): Parts =>
  Array.from({ length: partsOf(dtype) }, () => constant(machineOf(dtype), zero));

/** One value for each element of a patch. */
export const repeated = (patch: Patch, value: Parts): Parts[] =>
  Array<Parts>(patch.reduce((size, { length }) => size * length, 1)).fill(value);

/** Variables that start as some numbers. */
export function variablesOf({ b }: Team, values: readonly Parts[]): Register[][] {
  return values.map((parts) =>
    parts.map((part) => {
      const variable = b.variable(part.type);
      b.assign(variable, part);
      return variable;
    }),
  );
}

/** Assigns numbers to the variables that {@link variablesOf} gave. No number may be one of those variables. */
export function assignAll({ b }: Team, variables: readonly (readonly Register[])[], values: readonly Parts[]): void {
  variables.forEach((parts, i) => parts.forEach((variable, part) => b.assign(variable, values[i]![part]!)));
}

/** The present values of variables. */
export const copiesOf = ({ b }: Team, variables: readonly Parts[]): Parts[] =>
  variables.map((parts) => parts.map((part) => b.op('copy', part)));

/** The spread to go over some tiles of one shape by. */
export function spreadFor(team: Team, ...tiles: Tile[]): Spread {
  const usable = ({ spread }: Tile) => spread && (team.size > 1 || spread.every(({ threads }) => threads === 1));
  return tiles.find(usable)?.spread ?? usualSpread(team, tiles[0]!.shape);
}

/**
 * A tile whose elements are computed when they are asked for, and only once. A thread's own elements, which no loop
 * leads to, are computed at the place where the tile is defined: so they stay in registers through the loops that follow.
 */
export function remembered({ b }: Team, tile: Tile): Tile {
  const home = b.hole();
  const known = new Map<string, { readonly values: readonly Parts[]; readonly block: Block }>();
  const get = (patch: Patch) => {
    const key = keyOf(patch);
    const earlier = known.get(key);
    if (earlier && (earlier.block === home || b.isOpen(earlier.block))) return earlier.values;
    const block = patch.every((indices) => indices.every(({ slot }) => slot)) ? home : b.block;
    const values = block === home ? b.within(home, () => tile.get(patch)) : tile.get(patch);
    known.set(key, { values, block });
    return values;
  };
  return { ...tile, get };
}
