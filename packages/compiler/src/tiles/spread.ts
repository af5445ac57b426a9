// How the elements of a tile are dealt out to a team's threads.
import { TRUE } from '../ir/builder.js';
import type { Term } from '../ir/ir.js';
import { SHORT, boundOf, ceilPower, divides, floorPower, type Dim } from './dims.js';
import { WHOLE } from './indices.js';
import type { Team } from './team.js';

/**
 * Along one axis, `threads` threads take turns at runs of `vector` elements, and each takes `count` runs. The threads are
 * those whose numbers differ in `bits`. With `rolled`, that is one trip of a loop.
 */
export interface AxisSpread {
  readonly threads: number;
  readonly bits: number;
  readonly vector: number;
  readonly count: number;
  readonly rolled: boolean;
}

/** A spread for each axis. Threads that differ only in bits that no axis uses have the same elements. */
export type Spread = readonly AxisSpread[];

/** The spread of an axis of length 1. */
export const UNIT: AxisSpread = { threads: 1, bits: 0, vector: 1, count: 1, rolled: false };

/** Whether each thread has all its elements at once, so that they can stay in registers. */
export const isUnrolled = (spread: Spread): boolean => spread.every(({ rolled }) => !rolled);

/** Equal for spreads of an axis that give each thread the same elements in the same order. */
export const layoutOf = ({ threads, bits, vector }: AxisSpread): string =>
  threads === 1 ? WHOLE : `${bits} ${vector}`;

/** Some bits, as runs of neighbours from the lowest up. */
export function runsOfBits(bits: number): { shift: number; length: number }[] {
  if (bits === 0) return [];
  const shift = Math.log2(bits & -bits);
  const length = Math.log2(~(bits >> shift) & ((bits >> shift) + 1));
  return [{ shift, length }, ...runsOfBits(bits & (-1 << (shift + length)))];
}

/** A GPU's thread moves four neighbours at once. Where threads are lanes, the team does. */
export const vectorFor = ({ traits, slots }: Team, dim: Dim): number =>
  !traits.lanes && slots >= 4 && divides(dim, 4) ? 4 : 1;

/** How many runs each thread has in all. */
export const runsOf = ({ bound }: Dim, { threads, vector }: Pick<AxisSpread, 'threads' | 'vector'>): number =>
  Math.ceil(bound / threads / vector);

/** A trip of a loop has enough loads in flight at this many elements. */
const tripOf = ({ traits }: Team) => (traits.lanes ? 4 : 16);

/** Where the rows of a tile are folded again and again, only this many threads share each. */
const FOLDING_THREADS = 8;

/** The spread that suits a shape when nothing speaks for another: neighbouring threads take neighbouring elements. */
export function usualSpread(team: Team, shape: readonly Dim[], vectors = true): Spread {
  let [left, own] = [team.size, 1];
  const dealt = shape.map(() => UNIT);
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const dim = shape[axis]!;
    const vector = vectors && !(team.pairs === 'apart' && shape.length > 1) && own % 4 ? vectorFor(team, dim) : 1;
    // A short axis stays within a thread if the others can keep the team busy. Lanes that it fills are better off on it.
    const isShort = dim.bound <= (team.traits.lanes ? 3 : SHORT) && own * dim.bound <= team.slots;
    const sharesRows =
      team.pairs === 'folded' &&
      boundOf(shape.slice(0, axis)) * FOLDING_THREADS >= team.size &&
      axis === shape.length - 1;
    const threads =
      isShort && boundOf(shape.slice(0, axis)) >= left
        ? 1
        : Math.min(left, ceilPower(dim.bound / vector), sharesRows ? FOLDING_THREADS : left);
    dealt[axis] = {
      threads,
      bits: (threads - 1) * (team.size / left),
      vector,
      count: runsOf(dim, { threads, vector }),
      rolled: false,
    };
    [left, own] = [left / threads, own * vector * (threads === 1 ? dealt[axis]!.count : 1)];
  }
  const slots = dealt.reduce((all, { vector, count }) => all * vector * count, 1);
  if (slots <= team.slots && !shape.some(({ late }) => late)) return dealt;
  let room = team.slots / dealt.reduce((all, { vector }) => all * vector, 1);
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const each = dealt[axis]!;
    const rolled = shape[axis]!.late === true || each.count > Math.max(1, room);
    const count = rolled ? floorPower(Math.min(each.count, room * Math.min(1, tripOf(team) / team.slots))) : each.count;
    dealt[axis] = { ...each, count, rolled };
    room = rolled ? 1 : room / count;
  }
  return dealt;
}

/** True in one of each set of threads that have the same elements. */
export function ownerOf(team: Team, spread: Spread): Term {
  const spare = spread.reduce((left, { bits }) => left & ~bits, team.size - 1);
  const { b, lane } = team;
  return spare ? team.early(`owner ${spare}`, () => b.compare('eq', b.op('and', lane, spare), 0)) : TRUE;
}

/** Whether a thread stores its elements. Lanes move in step, so it does no harm that several store the same. */
export const storerOf = (team: Team, spread: Spread): Term => (team.traits.lanes ? TRUE : ownerOf(team, spread));
