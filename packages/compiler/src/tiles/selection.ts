// The first few positions of short rows in the order of some keys, found one after another with no sorting.
import { constant } from '../ir/builder.js';
import type { Parts } from '../lower/conversion.js';
import { boundOf } from './dims.js';
import { fold } from './fold.js';
import type { Form } from './held.js';
import { combinations, termOf, type Patch } from './indices.js';
import { precedes } from './merge-sort.js';
import type { Team } from './team.js';
import { remembered, type Tile } from './tile.js';
import { rearranged } from './views.js';

/** Up to this many positions, and this many visits to elements for each thread, passes over a row beat a sort. */
const MOST = { positions: 8, visits: 1024 };

/** Whether {@link selected} suits the result of a sort. */
export function isSelection({ size, traits }: Team, { shape }: Form, [keys]: readonly Tile[]): boolean {
  const { bound } = shape.at(-1)!;
  return (
    bound <= MOST.positions &&
    (bound <= 2 || bound * boundOf(keys!.shape) <= size * MOST.visits) &&
    (traits.lanes ? keys!.shape.at(-1)!.bound <= 2048 : boundOf(keys!.shape) <= 64 * size)
  );
}

/** Each pass finds the least element that comes after the one before. */
export function selected(team: Team, { local, shape }: Form, keys: readonly Tile[]): Tile {
  const { b } = team;
  const [whole, last] = [keys[0]!.shape, shape.length - 1];
  const stretched = (tile: Tile, to: typeof whole) =>
    rearranged(
      tile,
      to,
      to.map((_, axis) => (axis === last ? -1 : axis)),
    );
  const positions: Tile = {
    dtype: 'uint32',
    shape: whole,
    cost: 0,
    get: (patch) => combinations(patch).map((indices) => [b.bitcast(termOf(team, indices[last]!), 'uint32')]),
  };
  const fields = [...keys, positions];
  const forms = fields.map(({ dtype }) => ({ local, dtype, shape: shape.slice(0, -1) }));
  const recordsOf = (tiles: readonly Tile[], patch: Patch): Parts[] => {
    const values = tiles.map((tile) => tile.get(patch));
    return values[0]!.map((_, i) => values.map((each) => each[i]![0]!));
  };
  const lesser = (x: Parts, y: Parts, takesLater = precedes(team, y, x)) =>
    x.map((field, i) => b.select(takesLater, y[i]!, field));
  function after(found: readonly Tile[]): Tile[] {
    const bounds = found.map((tile) => stretched(tile, whole));
    const get = (patch: Patch) => {
      const least = recordsOf(bounds, patch);
      return recordsOf(fields, patch).map((record, i) => {
        const counts = precedes(team, least[i]!, record);
        return record.map((field) => b.select(counts, field, constant(field.type, -1)));
      });
    };
    const records = remembered(team, { ...positions, get });
    return fields.map((field, i) => ({ ...field, get: (patch) => records.get(patch).map((record) => [record[i]!]) }));
  }
  const found: Tile[][] = [];
  while (found.length < shape[last]!.bound)
    found.push(fold(team, forms, found.length ? after(found.at(-1)!) : fields, [last], 'extreme', lesser));
  const ranks = found.map((tiles) => stretched(tiles.at(-1)!, shape));
  const get = (patch: Patch) => {
    const [records, all] = [recordsOf(ranks, patch), combinations(patch)];
    return records.map((record, i) => [
      b.bitcast(
        record.reduce((others, position, rank) =>
          b.select(b.compare('eq', termOf(team, all[i]![last]!), rank), position, others),
        ),
        'int32',
      ),
    ]);
  };
  return { dtype: 'int32', shape, cost: 1, get };
}
