// Scans along the last axis, and the folds that must keep their elements in order.
import { FALSE, TRUE } from '../ir/builder.js';
import type { Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { boundOf, type Dim } from './dims.js';
import { exchange, shapedLike } from './exchange.js';
import type { Combine } from './fold.js';
import { kept, type Form, type Put } from './held.js';
import { combinations, type Index, type Patch } from './indices.js';
import type { Spread } from './spread.js';
import { sweep, walk } from './sweep.js';
import type { Team } from './team.js';
import { assignAll, copiesOf, spreadFor, variablesOf, zeroOf, type Tile } from './tile.js';
import { permuted, reshaped } from './views.js';

/** The combination of some elements, of which there may be none: first whether there are any, then its terms. */
type Maybe = Parts;

/** Gives `prefixes` each patch's prefixes, or else `totals` the combination of each row. */
function scanRows(
  team: Team,
  tile: Tile,
  spread: Spread,
  combine: Combine,
  { prefixes, totals }: { prefixes?: Put; totals?: Put },
): void {
  const { b } = team;
  const [dim, axis] = [tile.shape.at(-1)!, spread.at(-1)!];
  const nothing: Maybe = [FALSE, ...zeroOf(tile.dtype)];
  const either = (test: Term, yes: Maybe, no: Maybe) =>
    yes.map((term, i) => (term === no[i] ? term : b.select(test, term, no[i]!)));
  function join(earlier: Maybe, later: Maybe): Maybe {
    if (earlier[0] === FALSE || later[0] === FALSE) return earlier[0] === FALSE ? later : earlier;
    const both = [TRUE, ...combine(earlier.slice(1), later.slice(1))];
    return either(later[0]!, either(earlier[0]!, both, later[0] === TRUE ? later : later.with(0, TRUE)), earlier);
  }

  /** For each of the thread's runs: the combination of the runs of the threads before it, and of all the threads. */
  function acrossThreads(runs: readonly Maybe[]): [before: Maybe[], all: Maybe[]] {
    const before = runs.map(() => nothing);
    const round = (peers: readonly Parts[], own: Term) => {
      const lists = peers.map((terms) => shapedLike(runs, terms));
      return runs.flatMap((_, i) => {
        let [all, earlier] = [lists[0]![i]! as Maybe, nothing];
        for (let peer = 1; peer < lists.length; peer++) {
          earlier = either(b.compare('eq', own, peer), all, earlier);
          all = join(all, lists[peer]![i]!);
        }
        if (prefixes) before[i] = join(earlier, before[i]!);
        return all;
      });
    };
    return [before, shapedLike(runs, exchange(team, axis, runs.flat(), round))];
  }

  sweep(
    team,
    tile.shape.slice(0, -1),
    spread.slice(0, -1),
    (rows: Patch) => {
      const fresh = () =>
        variablesOf(
          team,
          combinations(rows).map(() => nothing),
        );
      // The carry of each stretch that the walk is in. Small terms would vanish in one for the whole row.
      const carries = [fresh()];
      function visit(indices: readonly Index[]): void {
        const patch = [...rows, indices];
        const values = tile.get(patch);
        const runs = Array.from({ length: values.length / axis.vector }, (_, run) => {
          const own = values.slice(run * axis.vector, (run + 1) * axis.vector);
          return own.reduce<Parts[]>((done, value, i) => [...done, i ? combine(done[i - 1]!, value) : value], []);
        });
        const inside = (run: number) => (totals && indices[(run * axis.vector) % indices.length]!.inside) || TRUE;
        const [before, all] = acrossThreads(runs.map((run, i) => [inside(i), ...run.at(-1)!]));
        const [levels, perRow] = [carries.map((level) => copiesOf(team, level)), indices.length / axis.vector];
        const inner = levels.pop()!;
        const outer = inner.map((_, row) => levels.reduce((sum, level) => join(sum, level[row]!), nothing));
        const results = runs.flatMap((run, i) => {
          const row = Math.floor(i / perRow);
          const carry = inner[row]!;
          inner[row] = join(carry, all[i]!);
          const start = prefixes && join(outer[row]!, join(carry, before[i]!));
          return start ? run.map((value) => join(start, [TRUE, ...value]).slice(1)) : [];
        });
        assignAll(team, carries.at(-1)!, inner);
        prefixes?.(patch, results);
      }
      function stretch(run: () => void): void {
        carries.push(fresh());
        run();
        const inner = copiesOf(team, carries.pop()!);
        assignAll(
          team,
          carries.at(-1)!,
          copiesOf(team, carries.at(-1)!).map((carry, row) => join(carry, inner[row]!)),
        );
      }
      walk(team, dim, axis, { visit, stretch });
      totals?.(
        rows,
        carries[0]!.map((carry) => carry.slice(1)),
      );
    },
    true,
  );
}

/** Every prefix along the last axis. */
export function scan(team: Team, form: Form, tile: Tile, combine: Combine): Tile {
  const spread = spreadFor(team, tile);
  return kept(team, [form], spread, (prefixes) => scanRows(team, tile, spread, combine, { prefixes }))[0]!;
}

/** Folds a tile along some axes, in the row-major order of their elements. */
export function orderedFold(team: Team, form: Form, tile: Tile, axes: readonly number[], combine: Combine): Tile {
  const { b } = team;
  const dims = axes.map((axis) => tile.shape[axis]!);
  const [bound, least] = [boundOf(dims), dims.reduce((size, dim) => size * dim.least, 1)];
  const product = () => dims.map(({ term }) => term).reduce((size, term) => b.op('mul', size, term));
  const row: Dim =
    dims.length === 1 ? dims[0]! : { bound, least, multiple: 1, term: team.early(`size of ${form.local.id}`, product) };
  const rows = reshaped(
    team,
    permuted(tile, [...[...tile.shape.keys()].filter((axis) => !axes.includes(axis)), ...axes]),
    [...form.shape, row],
  );
  const spread = spreadFor(team, rows);
  return kept(team, [form], spread.slice(0, -1), (totals) => scanRows(team, rows, spread, combine, { totals }))[0]!;
}
