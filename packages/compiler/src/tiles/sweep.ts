// The loops that take a team over the elements of a tile.
import type { Term } from '../ir/ir.js';
import { divides, type Dim } from './dims.js';
import { fixedIndex, nameOf, type Index, type Patch } from './indices.js';
import { layoutOf, runsOfBits, type AxisSpread, type Spread } from './spread.js';
import { int, type Team } from './team.js';

/** A loop of more trips than this is cut into stretches, for those who ask. */
const STRETCH = 128;

/** Where the thread's first run starts. */
function firstOf(team: Team, { bits, vector }: AxisSpread): Term {
  const { b, lane } = team;
  return team.early(`first ${bits} ${vector}`, () => {
    let [first, step] = [int(0), vector];
    for (const { shift, length } of runsOfBits(bits)) {
      first = b.op('add', first, b.op('mul', b.op('and', b.op('shr', lane, shift), 2 ** length - 1), step));
      step *= 2 ** length;
    }
    return first;
  });
}

/** The thread's indices in a trip that starts at `start`. The first `sure` runs are known to be inside. */
function indicesOf(team: Team, dim: Dim, axis: AxisSpread, start: Term | undefined, sure: number): Index[] {
  const { b } = team;
  const { threads, vector, count } = axis;
  const first = firstOf(team, axis);
  const byThread = team.traits.lanes && threads > 1 && threads === team.size;
  const own = start ? b.op('add', start, first) : first;
  const align = threads === 1 || byThread ? threads * vector * count : vector;
  return Array.from({ length: count * vector }, (_, i) => i).reduce<Index[]>((indices, i) => {
    const [run, offset] = [Math.floor(i / vector), i % vector];
    const ahead = run * threads * vector;
    if (offset > 0) return [...indices, { ...indices[i - 1]!, offset: indices[i - 1]!.offset + 1 }];
    if (run < sure && !start && threads === 1) return [...indices, fixedIndex(ahead)];
    if (run < sure) return [...indices, { base: byThread ? (start ?? int(0)) : own, offset: ahead, align, byThread }];
    const wanted = b.op('add', own, ahead);
    const base = b.op('min', wanted, b.op('sub', dim.term, vector));
    return [...indices, { base, offset: 0, align: vector, inside: b.compare('lt', wanted, dim.term) }];
  }, []);
}

/** All of the thread's indices on an axis that needs no loop. */
export function slotsOf(team: Team, dim: Dim, axis: AxisSpread): readonly Index[] {
  const layout = layoutOf(axis);
  return team.early(`slots ${nameOf(dim.term)} ${layout} ${axis.vector} ${axis.count}`, () =>
    indicesOf(team, dim, axis, undefined, Math.floor(dim.least / axis.threads / axis.vector)).map((index, number) => ({
      ...index,
      slot: { layout, number },
    })),
  );
}

/** What a walk along an axis does. */
export interface Walk {
  readonly visit: (indices: readonly Index[]) => void;
  /** If given, a long loop is cut into stretches, and stretches of those, each of which this wraps. */
  readonly stretch?: ((run: () => void) => void) | undefined;
  /** Writes `visit` only once, with a test in every trip. Otherwise the trips that are sure to be whole have none. */
  readonly once?: boolean;
}

/** Takes the team along one axis. */
export function walk(team: Team, dim: Dim, axis: AxisSpread, { visit, stretch, once }: Walk): void {
  if (!axis.rolled) return visit(slotsOf(team, dim, axis));
  const { b } = team;
  const run = axis.threads * axis.vector;
  const trip = run * axis.count;
  const trips = (from: Term, to: Term, most: number, sure: number): void => {
    if (!stretch || most <= STRETCH * trip)
      return b.count(from, to, trip, (start) => visit(indicesOf(team, dim, axis, start, sure)));
    let step = trip;
    while (step * STRETCH < most) step *= STRETCH;
    b.count(from, to, step, (start) =>
      stretch(() => trips(start, b.op('add', start, b.op('min', b.op('sub', to, start), step)), step, sure)),
    );
  };
  if (divides(dim, trip)) return trips(int(0), dim.term, dim.bound, Infinity);
  if (once || axis.count * axis.threads === 1) return trips(int(0), dim.term, dim.bound, divides(dim, run) ? 1 : 0);
  const whole = b.op('and', dim.term, -trip);
  trips(int(0), whole, dim.bound, Infinity);
  b.count(whole, dim.term, run, (start) =>
    visit(indicesOf(team, dim, { ...axis, count: 1 }, start, divides(dim, run) ? 1 : 0)),
  );
}

/** Takes the team over a whole shape. With `once`, `visit` is written only once. */
export function sweep(
  team: Team,
  shape: readonly Dim[],
  spread: Spread,
  visit: (patch: Patch) => void,
  once = false,
): void {
  const innermost = once ? -1 : spread.findLastIndex(({ rolled }) => rolled);
  const from = (patch: Patch): void => {
    const axis = patch.length;
    if (axis === shape.length) return visit(patch);
    walk(team, shape[axis]!, spread[axis]!, {
      visit: (indices) => from([...patch, indices]),
      once: axis !== innermost,
    });
  };
  if (shape.every(({ bound }) => bound > 0)) from([]);
}
