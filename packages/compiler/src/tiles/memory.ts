// Tiles that lie in memory: in that of an argument, or in an array of the team.
import { partsOf, type DType } from '../dtype/table.js';
import { TRUE } from '../ir/builder.js';
import { machineOfCell, type Address, type Cell, type Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { cellOf, decode, encode, machineOf } from '../lower/representation.js';
import { rowMajorStrides } from '../shape/layout.js';
import { boundOf, type Dim } from './dims.js';
import { allInside, combinations, nameOf, termOf, type Index, type Patch } from './indices.js';
import { int, type Team } from './team.js';
import type { Tile } from './tile.js';

/** Where the elements of a tile are. Strides count cells. */
export interface Placing {
  readonly dtype: DType;
  readonly cell: Cell;
  readonly array: number;
  readonly origin?: Term;
  readonly strides: readonly (number | Term)[];
  /** From a complex number's real part to its imaginary one. */
  readonly partStride: number;
  /** Whether the origin and all strides but the one of 1 are multiples of four. */
  readonly aligned: boolean;
  /** Whether every four rows are followed by four spare cells. Threads that read down a column then meet different banks. */
  readonly skewed?: boolean;
  /** Whether cells hold the dtype's own bits, rather than its machine values. */
  readonly encoded: boolean;
  /** Whether the origin is a valid one for any value of a loop's counter. */
  readonly guarded?: boolean;
}

/** What a routine may assume of how an argument lies. */
export interface PortClass {
  /** The axis whose stride is one cell, or -1. */
  readonly dense: number;
  readonly aligned: boolean;
}

/** A tile in memory. */
export interface Stored extends Tile {
  /** Stores the elements of a patch, except those that only stand in for others, if the condition holds. */
  put(patch: Patch, values: readonly Parts[], condition?: Term): void;
}

/** One load or store: of the elements with these numbers in a patch. */
interface Move {
  readonly numbers: readonly number[];
  readonly indices: readonly Index[];
  readonly address: Address;
}

/** Whether the four indices from a place on are an aligned run. */
function startsQuad(indices: readonly Index[], at: number): boolean {
  const { base, offset, align, inside, byThread } = indices[at]!;
  const follows = (step: number, next = indices[at + step]) =>
    next?.base === base && next.offset === offset + step && next.inside === inside;
  return !byThread && align % 4 === 0 && offset % 4 === 0 && [1, 2, 3].every((step) => follows(step));
}

/** A patch in runs: of four neighbours along the axis `dense` where it has those, and otherwise of single elements. */
export function runsOf(patch: Patch, dense: number): Omit<Move, 'address'>[] {
  const steps = rowMajorStrides(patch.map(({ length }) => length));
  const lists = patch.map((indices, axis) => {
    const runs = [];
    for (let at = 0; at < indices.length; at += runs.at(-1)!.length)
      runs.push({
        index: indices[at]!,
        first: at * steps[axis]!,
        length: axis === dense && startsQuad(indices, at) ? 4 : 1,
      });
    return runs;
  });
  return combinations(lists).map((runs) => {
    const first = runs.reduce((sum, run) => sum + run.first, 0);
    const numbers = Array.from({ length: runs[dense]?.length ?? 1 }, (_, i) => first + i * (steps[dense] ?? 0));
    return { numbers, indices: runs.map(({ index }) => index) };
  });
}

function movesOf(team: Team, { array, origin = int(0), strides, aligned, skewed }: Placing, patch: Patch): Move[] {
  const { b } = team;
  const sums = new Map<string, Term>();
  const plus = (sum: Term, term: Term, times: number | Term) => {
    const key = `${nameOf(sum)} ${nameOf(term)} ${typeof times === 'number' ? times : nameOf(times)}`;
    if (!sums.has(key)) sums.set(key, b.op('add', sum, times === 1 ? term : b.op('mul', term, times)));
    return sums.get(key)!;
  };
  return runsOf(patch, aligned && !team.traits.lanes ? strides.indexOf(1) : -1).map(({ numbers, indices }) => {
    const address = { array, index: origin, offset: 0, byThread: false };
    indices.forEach((index, axis) => {
      const [{ base, offset, align, byThread }, stride] = [index, strides[axis]!];
      const isSkewed = skewed && axis === 0;
      if (isSkewed && align % 4) address.index = plus(address.index, b.op('and', termOf(team, index), -4), 1);
      else if (isSkewed) address.offset += offset & -4;
      const factor = isSkewed && align % 4 === 0 ? (stride as number) + 1 : stride;
      if (base.kind !== 'constant' || Number(base.value) !== 0) address.index = plus(address.index, base, factor);
      if (typeof stride === 'number') address.offset += offset * stride;
      else if (offset) address.index = plus(address.index, int(offset), stride);
      if (byThread && stride === 1) address.byThread = true;
      else if (byThread) address.index = plus(address.index, team.lane, stride);
    });
    return { numbers, indices, address };
  });
}

/** The tile that lies at a place. */
export function storedAt(team: Team, shape: readonly Dim[], placing: Placing): Stored {
  const { b } = team;
  const { dtype, cell, partStride, encoded, strides, guarded = false } = placing;
  const parts = Array.from({ length: partsOf(dtype) }, (_, part) => part);
  const machine = machineOfCell(cell);
  const get = (patch: Patch) => {
    const values: Term[][] = [];
    for (const { numbers, address } of movesOf(team, placing, patch)) {
      for (const part of parts) {
        const results = numbers.map(() => b.register(machine));
        b.emit({ op: 'load', ...address, offset: address.offset + part * partStride, results, guarded });
        results.forEach((result, i) =>
          (values[numbers[i]!] ??= []).push(encoded ? decode(b, result, dtype) : b.convert(result, machineOf(dtype))),
        );
      }
    }
    return values;
  };
  const put = (patch: Patch, values: readonly Parts[], condition = TRUE) => {
    const cellFor = (value: Term) => (encoded ? encode(b, value, dtype) : b.convert(value, machine));
    const moves = movesOf(team, placing, patch);
    b.when(condition, () => {
      for (const { numbers, indices, address } of moves) {
        b.when(allInside(team, indices), () => {
          for (const part of parts)
            b.emit({
              op: 'store',
              ...address,
              offset: address.offset + part * partStride,
              args: numbers.map((number) => cellFor(values[number]![part]!)),
            });
        });
      }
    });
  };
  return {
    dtype,
    shape,
    cost: 0,
    get,
    put,
    memory: { of: encoded ? 'argument' : 'team', dense: strides.lastIndexOf(1) },
  };
}

/** The cell that the team's arrays keep a dtype's values in. */
export function workingCell(dtype: DType): Cell {
  const machine = machineOf(dtype);
  return machine === 'bool' ? 'uint32' : machine;
}

/** The bytes that a tile takes in the team's memory, near enough. */
export const bytesFor = (dtype: DType, shape: readonly Dim[]): number =>
  boundOf(shape) * partsOf(dtype) * (machineOf(dtype).endsWith('64') ? 8 : 4);

/** Room for a tile in the team's memory. */
export function allocated(team: Team, dtype: DType, shape: readonly Dim[]): Stored {
  const lengths = shape.map(({ bound }) => bound);
  const dense = lengths.findLastIndex((length) => length > 1);
  const aligned = lengths[dense]! >= 4;
  if (aligned) lengths[dense] = 4 * Math.ceil(lengths[dense]! / 4);
  const strides = rowMajorStrides(lengths).map((stride, axis) => (lengths[axis]! > 1 ? stride : 0));
  const skewed = !team.traits.lanes && team.size > 1 && shape.length === 2 && lengths.every((length) => length >= 8);
  const cells = lengths.reduce((size, length) => size * length, 1) + (skewed ? lengths[0]! & -4 : 0);
  const cell = workingCell(dtype);
  const array = team.allocate(cell, cells * partsOf(dtype));
  return storedAt(team, shape, { dtype, cell, array, strides, partStride: cells, aligned, skewed, encoded: false });
}

/** How the argument that the schedule knows by a name lies. It gives the strides as the words `<name> stride <axis>`. */
export function placingOf(
  team: Team,
  name: string,
  dtype: DType,
  rank: number,
  { dense, aligned }: PortClass,
  isConstant: boolean,
): Placing {
  const cell = cellOf(dtype);
  const strides = Array.from({ length: rank }, (_, axis) => (axis === dense ? 1 : team.word(`${name} stride ${axis}`)));
  return { dtype, cell, array: team.port(name, cell, isConstant), strides, partStride: 1, aligned, encoded: true };
}
