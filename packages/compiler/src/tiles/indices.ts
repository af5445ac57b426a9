// The elements of a tile that a thread works on at once.
import { TRUE } from '../ir/builder.js';
import type { Term } from '../ir/ir.js';
import { int, type Team } from './team.js';

/** A position on an axis: `base + offset`, and with `byThread` further on by the thread's number. It is always in range. */
export interface Index {
  readonly base: Term;
  readonly offset: number;
  /** `base` is a multiple of this. */
  readonly align: number;
  readonly byThread?: boolean;
  /** False where the true position is past the end, and this one only stands in for it. */
  readonly inside?: Term | undefined;
  /** If it is one of the thread's own for the whole routine: under which layout of the axis, and which of them. */
  readonly slot?: { readonly layout: string; readonly number: number } | undefined;
}

/** Some indices for each axis. It stands for all their combinations, in row-major order. */
export type Patch = readonly (readonly Index[])[];

const ZERO = int(0);

/** The layout of an axis that each thread has all of. */
export const WHOLE = 'whole';

/** An index that is known when the code compiles. */
export const fixedIndex = (offset: number): Index => ({
  base: ZERO,
  offset,
  align: 0,
  slot: { layout: WHOLE, number: offset },
});

/** An index that the routine has computed. */
export const indexAt = (base: Term): Index =>
  base.kind === 'constant' ? fixedIndex(Number(base.value)) : { base, offset: 0, align: 1 };

/** An index as one number. */
export function termOf({ b, lane }: Team, { base, offset, byThread }: Index): Term {
  const sum = base.kind === 'constant' ? int(Number(base.value) + offset) : offset ? b.op('add', base, offset) : base;
  return byThread ? b.op('add', sum, lane) : sum;
}

/** Indices that are `by` further on, which is a multiple of `align`. */
export function moved({ b }: Team, indices: readonly Index[], by: Term, align: number): Index[] {
  const bases = new Map(indices.map(({ base }) => [base, base]));
  for (const base of bases.keys()) bases.set(base, b.op('add', base, by));
  return indices.map((index) => ({
    ...index,
    base: bases.get(index.base)!,
    align: Math.min(index.align || align, align),
    slot: undefined,
  }));
}

/** Every way to take one item of each list, in row-major order. */
export function combinations<Item>(lists: readonly (readonly Item[])[]): Item[][] {
  return lists.reduce<Item[][]>((heads, list) => heads.flatMap((head) => list.map((item) => [...head, item])), [[]]);
}

/** The number of each element of a patch, in its order, given how far a step along each axis moves that number. */
export function numbersOf(patch: Patch, steps: readonly number[]): number[] {
  return patch.reduce((heads, list, axis) => heads.flatMap((head) => list.map((_, i) => head + i * steps[axis]!)), [0]);
}

/** Whether none of some indices stands in for another. */
export const allInside = ({ b }: Team, indices: readonly Index[], also: Term = TRUE): Term =>
  indices.reduce((all, { inside }) => (inside ? b.op('and', all, inside) : all), also);

/** A term's name in a key. */
export const nameOf = (term: Term): string =>
  term.kind === 'register' ? `r${term.id}` : term.kind === 'constant' ? String(term.value) : `p${term.index}`;

/** Equal for patches of the same elements. */
export const keyOf = (patch: Patch): string =>
  patch
    .map((list) => list.map(({ base, offset, byThread }) => `${nameOf(base)}${byThread ? '~' : '+'}${offset}`).join())
    .join(';');
