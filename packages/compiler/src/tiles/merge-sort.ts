// Sorts records in the team's memory, by merging ever longer runs. Any thread can find its place in any merge.
import type { Machine, Term } from '../ir/ir.js';
import type { Parts } from '../lower/conversion.js';
import { ceilPower, exactly } from './dims.js';
import { indexAt, type Index } from './indices.js';
import { allocated, type Stored } from './memory.js';
import { int, type Team } from './team.js';

/** Whether some fields come before others, as words do in a dictionary. */
export function precedes({ b }: Team, first: Parts, second: Parts): Term {
  const less = first.map((field, i) => b.compare('lt', field, second[i]!));
  return less.reduceRight((later, test, i) =>
    b.op('or', test, b.op('and', b.compare('eq', first[i]!, second[i]!), later)),
  );
}

/** Up to `capacity` records of some integers. The first `compared` decide their order, and no two have the same. */
export class Records {
  /** Each field has two sides, and a pass of the sort merges from one to the other. */
  readonly #fields: readonly Stored[];
  #side = int(0);

  constructor(
    private readonly team: Team,
    types: readonly Machine[],
    private readonly compared: number,
    private readonly capacity: number,
  ) {
    this.#fields = types.map((type) => allocated(team, type, [exactly(2 * capacity)]));
  }

  /** Writes records, before the sort. */
  put(indices: readonly Index[], records: readonly Parts[]): void {
    this.#fields.forEach((field, i) =>
      field.put(
        [indices],
        records.map((record) => [record[i]!]),
      ),
    );
  }

  /** The record at a position, after the sort. */
  get(position: Term, side = this.#side): Parts {
    const index = indexAt(this.team.b.op('add', position, side));
    return this.#fields.map((field) => field.get([[index]])[0]![0]!);
  }

  /** Sorts the first `count`. `usual` is about how many that will be. */
  sort(count: Term, usual: number): void {
    const { team } = this;
    const { b, size } = team;
    const most = size === 1 ? 2 ** 30 : Math.min(ceilPower(usual / size), team.traits.lanes ? 256 : 16);
    const side = b.variable('int32');
    team.barrier();
    // The width stays under 2^30, since the records fit the team's memory.
    b.loop(
      int(1),
      (width) => b.compare('lt', width, count),
      (width) => b.op('shl', width, 1),
      (width) => {
        const [from, share] = [b.op('copy', side), b.op('min', b.op('shl', width, 1), most)];
        b.assign(side, b.op('sub', int(this.capacity), from));
        b.count(b.op('mul', team.thread, share), count, b.op('mul', share, size), (first) =>
          this.#merge({ from, first, share, width, count }),
        );
        team.barrier();
      },
    );
    this.#side = side;
  }

  /** Writes `share` records of a merge, from the position `first` on. */
  #merge({ from, first, share, width, count }: Record<'from' | 'first' | 'share' | 'width' | 'count', Term>): void {
    const { team, compared } = this;
    const { b } = team;
    const start = b.op('and', first, b.op('neg', b.op('shl', width, 1)));
    const middle = b.op('min', b.op('add', start, width), count);
    const end = b.op('min', b.op('add', middle, width), count);
    const isBefore = (x: Parts, y: Parts) => precedes(team, x.slice(0, compared), y.slice(0, compared));
    // The next records of the two runs are at positions that add up to `both`. A binary search finds the first.
    const both = b.op('add', first, middle);
    const [left, high] = [b.variable('int32'), b.variable('int32')];
    b.assign(left, b.op('max', start, b.op('sub', both, end)));
    b.assign(high, b.op('min', first, middle));
    if (team.size > 1) {
      b.while(
        () => b.compare('lt', left, high),
        () => {
          const probe = b.op('shr', b.op('add', left, high), 1);
          const goesOn = isBefore(this.get(probe, from), this.get(b.op('sub', b.op('sub', both, probe), 1), from));
          b.assign(left, b.select(goesOn, b.op('add', probe, 1), left));
          b.assign(high, b.select(goesOn, high, probe));
        },
      );
    }
    const [last, to] = [b.op('sub', end, 1), b.op('sub', int(this.capacity), from)];
    b.count(first, b.op('min', b.op('add', first, share), end), 1, (at) => {
      const right = b.op('sub', b.op('add', at, middle), left);
      const [x, y] = [left, right].map((position) => this.get(b.op('min', position, last), from)) as [Parts, Parts];
      const takesLeft = b.op(
        'and',
        b.compare('lt', left, middle),
        b.op('or', b.compare('le', end, right), isBefore(x, y)),
      );
      this.put([indexAt(b.op('add', at, to))], [x.map((field, i) => b.select(takesLeft, field, y[i]!))]);
      b.assign(left, b.op('add', left, b.convert(takesLeft, 'int32')));
    });
  }
}
