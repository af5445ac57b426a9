// The order of the elements along a tile's last axis: all of it, or its first few.
import { TRUE, constant } from '../ir/builder.js';
import type { Machine, Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { machineOf } from '../lower/representation.js';
import { boundOf, ceilPower, floorPower, type Dim } from './dims.js';
import type { Form } from './held.js';
import { allInside, indexAt, moved, termOf, type Index, type Patch } from './indices.js';
import { allocated } from './memory.js';
import { Records, precedes } from './merge-sort.js';
import { UNIT, storerOf, usualSpread, type AxisSpread } from './spread.js';
import { sweep, walk } from './sweep.js';
import { int, type Team } from './team.js';
import { assignAll, copiesOf, variablesOf, type Tile } from './tile.js';

/** One row to sort. */
interface Row {
  readonly dim: Dim;
  readonly types: readonly Machine[];
  readonly keys: (indices: readonly Index[]) => Parts[];
}

const inTurn = (team: Team, count = 1): AxisSpread => ({
  ...UNIT,
  threads: team.size,
  bits: team.size - 1,
  count,
  rolled: true,
});

function sortAll(team: Team, { dim, types, keys }: Row): Records {
  const records = new Records(team, [...types, 'int32'], types.length + 1, dim.bound);
  team.barrier();
  walk(team, dim, inTurn(team), {
    visit: (indices) =>
      records.put(
        indices,
        keys(indices).map((key, i) => [...key, termOf(team, indices[i]!)]),
      ),
    once: true,
  });
  records.sort(dim.term, dim.bound);
  return records;
}

/** A row in stripes: blocks that follow each other, in each of which a thread takes `length` elements in turn with the others. */
interface Stripes {
  readonly count: number;
  readonly length: Term;
  readonly unrolled: number;
}

/** For each stripe, in order: the keys and the position of its least element, and the position of its first. */
function leastOfStripes(team: Team, { dim, types, keys }: Row, { count, length, unrolled }: Stripes): Records {
  const { b, size, thread } = team;
  const records = new Records(team, [...types, 'int32', 'int32'], types.length + 1, count);
  const span = b.op('mul', length, size);
  team.barrier();
  b.count(0, count / size, 1, (block) => {
    const start = b.op('mul', block, span);
    const first = b.op('add', start, thread);
    // A stripe past the row's end stays like this, after every element.
    const least = variablesOf(team, [[...types.map((type) => constant(type, -1)), first]]);
    const term = b.op('max', b.op('min', b.op('sub', dim.term, start), span), 0);
    walk(team, { term, least: 0, bound: dim.bound, multiple: 1, late: true }, inTurn(team, unrolled), {
      visit(own) {
        const indices = moved(team, own, start, 1);
        const best = keys(indices).reduce((before, key, i) => {
          const takes = allInside(team, [indices[i]!], precedes(team, key, before));
          return [...key, termOf(team, indices[i]!)].map((field, k) => b.select(takes, field, before[k]!));
        }, copiesOf(team, least)[0]!);
        assignAll(team, least, [best]);
      },
    });
    records.put([indexAt(b.op('add', b.op('mul', block, size), thread))], [[...least[0]!, first]]);
  });
  records.sort(int(count), count);
  return records;
}

/** Gives each thread that calls `next` another number from 0 up. `total` waits for them all, and tells how many there were. */
function counter(team: Team): Record<'next' | 'total', () => Term> {
  const { b } = team;
  if (team.size === 1) {
    const count = b.variable('int32');
    const next = (now = b.op('copy', count)) => (b.assign(count, b.op('add', now, 1)), now);
    return { next, total: () => count };
  }
  const address = { array: team.allocate('uint32', 1), index: int(0), offset: 0, byThread: false };
  b.when(storerOf(team, []), () => b.emit({ op: 'store', ...address, args: [constant('uint32', 0)] }));
  team.barrier();
  return {
    next(to = b.register('uint32')) {
      b.emit({ op: 'update', ...address, to, opcode: 'add', from: constant('uint32', 1) });
      return b.bitcast(to, 'int32');
    },
    total(result = b.register('uint32')) {
      team.barrier();
      b.emit({ op: 'load', ...address, results: [result] });
      return b.bitcast(result, 'int32');
    },
  };
}

/**
 * The first `k` elements are no greater than the least one of the `k`th stripe, and lie in the stripes up to it. Few
 * others do, so few are sorted: at worst all that those stripes have.
 */
function sortFirst(team: Team, row: Row, k: number, count: number): Records {
  const { b, size } = team;
  const { dim, types, keys } = row;
  const unrolled = Math.min(team.slots, 8);
  const length = b.op('mul', b.op('div', b.op('add', dim.term, count * unrolled - 1), count * unrolled), unrolled);
  const stripes = leastOfStripes(team, row, { count, length, unrolled });
  const threshold = stripes.get(int(k - 1)).slice(0, -1);
  const records = new Records(
    team,
    [...types, 'int32'],
    types.length + 1,
    k * unrolled * Math.ceil(dim.bound / count / unrolled),
  );
  const { next, total } = counter(team);
  const bits = Math.log2(ceilPower(k));
  b.count(team.thread, b.op('shl', length, bits), size, (item) => {
    const stripe = b.op('and', item, 2 ** bits - 1);
    const position = b.op('add', stripes.get(stripe).at(-1)!, b.op('mul', b.op('shr', item, bits), size));
    b.when(b.op('and', b.compare('lt', stripe, k), b.compare('lt', position, dim.term)), () => {
      const record = [...keys([indexAt(position)])[0]!, position];
      b.when(b.op('not', precedes(team, threshold, record)), () => records.put([indexAt(next())], [record]));
    });
  });
  records.sort(total(), k);
  return records;
}

/** The first positions along the last axis, in the rising order of some keys. */
export function order(team: Team, { shape }: Form, tiles: readonly Tile[]): Tile {
  const { b } = team;
  const [dim, wanted, outer] = [tiles[0]!.shape.at(-1)!, shape.at(-1)!, shape.slice(0, -1)];
  const result = allocated(team, 'int32', shape);
  const types = tiles.map(({ dtype }) => machineOf(dtype));
  function sortRow(rows: Patch, storer: Term): void {
    const keys = (indices: readonly Index[]) => {
      const fields = tiles.map((tile) => tile.get([...rows, indices]));
      return indices.map((_, i) => fields.map((field) => field[i]![0]!));
    };
    // This many balance the sorting of the stripes against the second reading of the best.
    const stripes = Math.max(
      team.size,
      ceilPower(2 * wanted.bound),
      floorPower(Math.sqrt((dim.bound * wanted.bound) / 8)),
    );
    const records =
      dim.bound >= 8 * stripes
        ? sortFirst(team, { dim, types, keys }, wanted.bound, stripes)
        : sortAll(team, { dim, types, keys });
    b.count(team.thread, wanted.term, team.size, (at) =>
      result.put([...rows, [indexAt(at)]], [[records.get(at).at(-1)!]], storer),
    );
  }
  // Each thread takes rows of its own if there are enough to go round, and otherwise the team takes one after another.
  const apart = team.size > 1 && (2 * boundOf(outer) >= team.size || dim.bound <= 4);
  const spread = (apart ? usualSpread(team, outer, false) : outer.map(() => UNIT)).map((axis, i) => ({
    ...axis,
    count: 1,
    rolled: outer[i]!.bound > 1,
  }));
  const storer = apart ? storerOf(team, spread) : TRUE;
  team.barrier();
  sweep(team, outer, spread, (rows) => (apart ? team.alone(() => sortRow(rows, storer)) : sortRow(rows, storer)), true);
  team.barrier();
  return result;
}
