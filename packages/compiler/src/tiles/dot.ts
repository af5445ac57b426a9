// The product of two matrices. Each thread keeps a block of sums in registers, so that it loads far less than it multiplies.
import { kindOf } from '../dtype/table.js';
import type { Register } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { lowerOperation } from '../lower/operations.js';
import { ceilPower, divides, exactly, floorPower, type Dim } from './dims.js';
import { copiedToMemory, kept, ownPatch, type Form } from './held.js';
import { indexAt, moved, termOf, type Index, type Patch } from './indices.js';
import { bytesFor } from './memory.js';
import { isUnrolled, runsOf, vectorFor, type AxisSpread, type Spread } from './spread.js';
import { walk } from './sweep.js';
import type { Team } from './team.js';
import { assignAll, copiesOf, repeated, variablesOf, zeroOf, type Tile } from './tile.js';
import { along, transposed } from './views.js';

/** The cost of a product's element. It is high enough that none is computed twice. */
export const PRODUCT_COST = 1000;
/** More threads than this down a block would leave each too few rows to use a load well. */
const THREADS_DOWN = 16;

/** How deep a slice of the operands is. Deeper ones take so much shared memory that fewer teams run side by side. */
const SLICE = 16;

/** How a team shares the sums of a product. Folds along its rows are usual, so few threads share a row. */
export function productSpread(team: Team, [rows, columns]: readonly Dim[]): Spread {
  const { size, slots, traits } = team;
  const [down, across] = [vectorFor(team, rows!), vectorFor(team, columns!)];
  const fewest = traits.lanes ? 1 : Math.min(size, THREADS_DOWN, ceilPower(rows!.bound / down));
  const wide = traits.lanes ? size : Math.min(size / fewest, ceilPower(columns!.bound / across));
  const tall = Math.min(size / wide, ceilPower(rows!.bound / down));
  // Four neighbouring threads make a square. Hardware then serves each load from the team's memory in half the time.
  const swapped = wide > 2 && tall > 1 ? 2 | wide : 0;
  const dealt = [
    { threads: tall, bits: ((tall - 1) * wide) ^ swapped, vector: down },
    { threads: wide, bits: (wide - 1) ^ swapped, vector: across },
  ].map((axis, i) => ({ ...axis, count: runsOf(i ? columns! : rows!, axis), rolled: false }));
  const room = 2 * slots;
  if (dealt.reduce((all, { vector, count }) => all * vector * count, 1) <= room) return dealt;
  // Four rows of two vectors, with their operands, are what sixteen registers hold.
  const sides = traits.lanes ? [Math.min(4, room), Math.min(2, room / 4)] : [Math.sqrt(room), Math.sqrt(room)];
  return dealt.map((axis, i) => {
    const count = floorPower(sides[i]! / axis.vector);
    return axis.count <= count ? axis : { ...axis, count, rolled: true };
  });
}

/** Adds the products along `depth` to the sums of a patch. */
function accumulate(
  team: Team,
  sums: readonly Register[][],
  [rows, columns]: Patch,
  a: Tile,
  b: Tile,
  depth: Dim,
): void {
  const { dtype } = a;
  const operation = (name: string, ...args: Parts[]) => lowerOperation(team.unit, name, dtype, dtype, args);
  const multiplyAdd = (x: Parts, y: Parts, sum: Parts) =>
    kindOf(dtype) === 'float'
      ? operation('multiplyAdd', x, y, sum)
      : operation('add', sum, operation('multiply', x, y));
  const vector = vectorFor(team, depth);
  const rolled = depth.bound > 4 || depth.late === true;
  const axis: AxisSpread = {
    threads: 1,
    bits: 0,
    vector,
    count: rolled ? (team.unrolls ? Math.min(SLICE, floorPower(depth.bound)) / vector : 1) : depth.bound / vector,
    rolled,
  };
  function visit(indices: readonly Index[]): void {
    let values = copiesOf(team, sums);
    for (let first = 0; first < indices.length; first += vector) {
      const run = indices.slice(first, first + vector);
      const [left, right] = [a.get([rows!, run]), b.get([run, columns!])];
      for (let k = 0; k < vector; k++) {
        const width = columns!.length;
        values = values.map((sum, i) =>
          multiplyAdd(left[Math.floor(i / width) * vector + k]!, right[k * width + (i % width)]!, sum),
        );
      }
    }
    assignAll(team, sums, values);
  }
  walk(team, depth, axis, { visit });
}

/** Tiles that are in the team's memory. Each is copied as it was before any transposition, which is how it is best read. */
function staged(team: Team, tiles: readonly Tile[]): Tile[] {
  const wanted = tiles.filter(({ memory }) => memory?.of !== 'team');
  const copies = copiedToMemory(team, ...wanted.map((tile) => tile.turned ?? tile));
  return tiles.map((tile) => {
    const copy = copies[wanted.indexOf(tile)];
    return copy && tile.turned ? transposed(copy) : (copy ?? tile);
  });
}

/** The part of a matrix along one axis. That of a transposed one is known to be transposed too. */
function slice(tile: Tile, axis: number, dim: Dim, outer: (indices: readonly Index[]) => readonly Index[]): Tile {
  return tile.turned ? transposed(along(tile.turned, 1 - axis, dim, outer)) : along(tile, axis, dim, outer);
}

/** Whether a product's sums all fit the registers of a team that has memory to share its operands through. */
export const isBlocked = (team: Team, shape: readonly Dim[]): boolean =>
  !team.traits.lanes && team.size > 1 && isUnrolled(productSpread(team, shape));

/** `start + dot(a, b)`, for which {@link isBlocked} holds. What is not in the team's memory passes through it in slices. */
export function blockedProduct(team: Team, form: Form, a: Tile, b: Tile, start?: Tile): Tile {
  const { b: builder } = team;
  const [spread, depth] = [productSpread(team, form.shape), a.shape[1]!];
  const patch = ownPatch(team, form.shape, spread);
  const sums = variablesOf(team, start?.get(patch) ?? repeated(patch, zeroOf(form.dtype)));
  const perStep = [a, b].reduce(
    (sum, { memory, dtype }, i) => sum + (memory?.of === 'team' ? 0 : bytesFor(dtype, [form.shape[i]!])),
    0,
  );
  const step = Math.max(4, Math.min(SLICE, floorPower((0.55 * team.traits.sharedBytes) / perStep)));
  if (perStep === 0 || depth.bound <= step)
    accumulate(team, sums, patch, ...(staged(team, [a, b]) as [Tile, Tile]), depth);
  else {
    const even = divides(depth, step);
    builder.count(0, depth.term, step, (first) => {
      const last = builder.op('sub', depth.term, 1);
      const further = (indices: readonly Index[]) => moved(team, indices, first, step);
      const within = (indices: readonly Index[]) =>
        further(indices).map((index) => indexAt(builder.op('min', termOf(team, index), last)));
      const slices = [a, b].map((tile, i) =>
        slice(tile, 1 - i, exactly(step), even || tile.memory?.of === 'team' ? further : within),
      );
      const term = builder.op('min', builder.op('sub', depth.term, first), step);
      const rest = even
        ? exactly(step)
        : { term, least: 1, bound: step, multiple: divides(depth, 4) ? 4 : 1, late: true };
      accumulate(team, sums, patch, ...(staged(team, slices) as [Tile, Tile]), rest);
    });
  }
  return kept(team, [form], spread, (put) => put(patch, sums))[0]!;
}

/** `dot(a, b)`, of which a patch is computed when it is asked for. */
export function lazyProduct(team: Team, { dtype, shape }: Form, first: Tile, second: Tile): Tile {
  const isFew = team.size === 1 && first.shape[1]!.bound <= 4;
  const a = isFew || first.memory ? first : staged(team, [first])[0]!;
  // Lanes lie along the second matrix's rows, so those had better be dense.
  const isReady =
    second.memory && (!team.traits.lanes || team.size === 1 || second.memory.dense === 1 || shape[0]!.bound <= 4);
  const b =
    isFew || isReady ? second : team.traits.lanes ? copiedToMemory(team, second)[0]! : staged(team, [second])[0]!;
  const get = (patch: Patch) => {
    const sums = variablesOf(team, repeated(patch, zeroOf(dtype)));
    accumulate(team, sums, patch, a, b, a.shape[1]!);
    return sums;
  };
  return { dtype, shape, cost: PRODUCT_COST, spread: productSpread(team, shape), get };
}
