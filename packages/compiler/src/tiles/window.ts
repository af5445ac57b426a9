// Blocks of whole tensors, as a Tiles reads and writes them.
import { partsOf } from '../dtype/table.js';
import { TRUE } from '../ir/builder.js';
import { machineOfCell, type Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { decode } from '../lower/representation.js';
import { divides, type Dim } from './dims.js';
import { combinations, termOf, type Index, type Patch } from './indices.js';
import { runsOf, storedAt, type Placing } from './memory.js';
import { int, type Team } from './team.js';
import { assignAll, repeated, variablesOf, zeroOf, type Tile } from './tile.js';

/** An input that the code reads anywhere. */
export interface Whole {
  readonly placing: Placing;
  readonly lengths: readonly Term[];
}

/** A position along an axis: whether it is inside, and how many cells it is from the start. */
interface Step {
  readonly inside: Term;
  readonly cells: Term;
}

function stepOf({ b }: Team, { placing, lengths }: Whole, axis: number, position: Term): Step {
  const inside = b.compare('lt', b.bitcast(position, 'uint32'), b.bitcast(lengths[axis]!, 'uint32'));
  return { inside, cells: b.op('mul', position, placing.strides[axis]!) };
}

/** Whether an element is inside its input, and its cell, or else the first. */
function placeOf({ b }: Team, steps: readonly Step[]): { inside: Term; index: Term } {
  const inside = steps.reduce((all, step) => b.op('and', all, step.inside), TRUE);
  return {
    inside,
    index: b.select(
      inside,
      steps.reduce((sum, { cells }) => b.op('add', sum, cells), int(0)),
      0,
    ),
  };
}

function loadOr(team: Team, { placing: { array, cell, dtype } }: Whole, steps: readonly Step[], fill: Parts): Parts {
  const [{ b }, { inside, index }] = [team, placeOf(team, steps)];
  return Array.from({ length: partsOf(dtype) }, (_, offset) => {
    const result = b.register(machineOfCell(cell));
    b.emit({ op: 'load', array, index, offset, byThread: false, results: [result], guarded: true });
    return b.select(inside, decode(b, result, dtype), fill[offset]!);
  });
}

/** One element of an input: zero if it has none there, or with `clamped` the nearest. */
export function elementOf(team: Team, whole: Whole, given: readonly Term[], clamped: boolean): Parts {
  const { b } = team;
  const positions = clamped
    ? given.map((position, axis) => b.op('min', b.op('max', position, 0), b.op('sub', whole.lengths[axis]!, 1)))
    : given;
  return loadOr(
    team,
    whole,
    positions.map((position, axis) => stepOf(team, whole, axis, position)),
    zeroOf(whole.placing.dtype),
  );
}

/**
 * The block of an input whose rows, like the block's, start and end on whole vectors. Each vector is then inside or
 * outside as a whole, which is cheap enough to test always.
 */
export function alignedWindowOf(
  team: Team,
  whole: Whole,
  corner: readonly Term[],
  shape: readonly Dim[],
  fill: Parts,
): Tile {
  const { b } = team;
  const { array, cell, dtype, strides } = whole.placing;
  const first = corner.length - shape.length;
  const dense = strides.indexOf(1) - first;
  function get(patch: Patch): Parts[] {
    const values: Parts[] = [];
    for (const { indices, numbers } of runsOf(patch, dense)) {
      const positions = corner.map((start, axis) =>
        axis < first ? start : b.op('add', start, termOf(team, indices[axis - first]!)),
      );
      const { inside, index } = placeOf(
        team,
        positions.map((position, axis) => stepOf(team, whole, axis, position)),
      );
      const results = numbers.map(() => b.register(machineOfCell(cell)));
      b.emit({ op: 'load', array, index, offset: 0, byThread: false, results, guarded: true });
      results.forEach((result, i) => (values[numbers[i]!] = [b.select(inside, decode(b, result, dtype), fill[0]!)]));
    }
    return values;
  }
  return { dtype, shape, cost: 1, get };
}

/** The block of an input at a corner. One that is wholly inside, as most are, is read with no further test. */
export function windowOf(team: Team, whole: Whole, corner: readonly Term[], shape: readonly Dim[], fill: Parts): Tile {
  const { b } = team;
  const { placing, lengths } = whole;
  const first = corner.length - shape.length;
  const steps = corner.map((position, axis) => stepOf(team, whole, axis, position));
  let fits = steps.reduce((all, { inside }) => b.op('and', all, inside), TRUE);
  shape.forEach(
    ({ term }, axis) =>
      (fits = b.op('and', fits, b.compare('le', corner[first + axis]!, b.op('sub', lengths[first + axis]!, term)))),
  );
  const dense = placing.strides.indexOf(1);
  const aligned = placing.aligned && !team.traits.lanes && dense >= first && divides(shape[dense - first]!, 4);
  if (aligned) fits = b.op('and', fits, b.compare('eq', b.op('and', corner[dense]!, 3), 0));
  const origin = steps.reduce((sum, { cells }) => b.op('add', sum, cells), int(0));
  const inner = storedAt(team, shape, { ...placing, origin, strides: placing.strides.slice(first), aligned });
  const tested = (patch: Patch) => {
    const own = (index: Index, axis: number) =>
      stepOf(team, whole, first + axis, b.op('add', corner[first + axis]!, termOf(team, index)));
    const lists = patch.map((indices, axis) => indices.map((index) => own(index, axis)));
    return combinations(lists).map((each) => loadOr(team, whole, [...steps.slice(0, first), ...each], fill));
  };
  const get = (patch: Patch) => {
    const values = variablesOf(team, repeated(patch, fill));
    b.when(
      fits,
      () => assignAll(team, values, inner.get(patch)),
      () => assignAll(team, values, tested(patch)),
    );
    return values;
  };
  return { dtype: placing.dtype, shape, cost: 1, get };
}

/** A patch without what lies past the first `room` elements of each axis. With `quads`, every room is a multiple of four. */
export function clipped(team: Team, patch: Patch, rooms: readonly (Term | undefined)[], quads: number): Patch {
  const { b } = team;
  return patch.map((indices, axis) => {
    const room = rooms[axis];
    if (!room) return indices;
    return indices.reduce<Index[]>((done, index, i) => {
      const { base, offset, align, inside = TRUE } = index;
      const before = indices[i - 1];
      const continues =
        axis === quads &&
        align % 4 === 0 &&
        offset % 4 > 0 &&
        before?.base === base &&
        before.offset === offset - 1 &&
        !index.byThread;
      return [
        ...done,
        {
          ...index,
          inside: continues ? done[i - 1]!.inside : b.op('and', inside, b.compare('lt', termOf(team, index), room)),
        },
      ];
    }, []);
  });
}
