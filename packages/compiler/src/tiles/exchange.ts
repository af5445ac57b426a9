// How the threads along an axis get to see each other's values: in rounds, each among those that differ in a few bits.
import type { Machine, Term } from '../ir/ir.js';
import { runsOfBits, type AxisSpread } from './spread.js';
import type { Team } from './team.js';

/** The values of each thread of a round's group, in their order, and which of those threads this one is. */
export type Round = (peers: readonly (readonly Term[])[], own: Term) => readonly Term[];

/** A round through memory takes in this many bits of the threads' numbers, or one less if each has several values. */
const BITS = 4;

const carried = (type: Machine) => (type === 'bool' ? 'uint32' : type);

function shuffled({ b }: Team, values: readonly Term[], mask: number): Term[] {
  return values.map((value) => {
    if (value.kind === 'constant') return value;
    const to = b.register(carried(value.type));
    b.emit({ op: 'shuffle', to, from: b.convert(value, to.type), mask });
    return b.convert(to, value.type);
  });
}

function throughMemory(team: Team, values: readonly Term[], shift: number, peers: number): Term[][] {
  const { b, lane, size } = team;
  const arrays = values.map(({ kind, type }) => (kind === 'constant' ? -1 : team.allocate(carried(type), size)));
  team.barrier();
  values.forEach((value, i) => {
    if (arrays[i]! >= 0)
      b.emit({
        op: 'store',
        array: arrays[i]!,
        index: lane,
        offset: 0,
        byThread: false,
        args: [b.convert(value, carried(value.type))],
      });
  });
  team.barrier();
  const index = b.op('and', lane, ~((peers - 1) << shift));
  return Array.from({ length: peers }, (_, peer) =>
    values.map((value, i) => {
      if (arrays[i]! < 0) return value;
      const result = b.register(carried(value.type));
      b.emit({ op: 'load', array: arrays[i]!, index, offset: peer << shift, byThread: false, results: [result] });
      return b.convert(result, value.type);
    }),
  );
}

/** Passes each thread's values through the rounds. With `anyOrder`, a round of two need not tell them apart. */
export function exchange(
  team: Team,
  axis: AxisSpread,
  given: readonly Term[],
  round: Round,
  anyOrder = false,
): readonly Term[] {
  const { b, lane } = team;
  let values = given;
  for (let left = axis.bits, bit = 0, bits = 0; left > 0; left &= -1 << (bit + bits)) {
    const [run] = runsOfBits(left);
    bit = run!.shift;
    const shuffles = 2 << bit <= team.traits.shuffle;
    bits = shuffles ? 1 : Math.min(run!.length, values.length > 1 ? BITS - 1 : BITS);
    const own = b.op('and', b.op('shr', lane, bit), 2 ** bits - 1);
    if (!shuffles) values = round(throughMemory(team, values, bit, 2 ** bits), own);
    else if (anyOrder) values = round([values, shuffled(team, values, 1 << bit)], own);
    else {
      const [mine, others, isFirst] = [values, shuffled(team, values, 1 << bit), b.compare('eq', own, 0)];
      const either = (first: readonly Term[], second: readonly Term[]) =>
        first.map((term, i) => (term === second[i] ? term : b.select(isFirst, term, second[i]!)));
      values = round([either(mine, others), either(others, mine)], own);
    }
  }
  return values;
}

/** Some terms in lists as long as those of a model. */
export function shapedLike(model: readonly (readonly unknown[])[], terms: readonly Term[]): Term[][] {
  let next = 0;
  return model.map(({ length }) => terms.slice(next, (next += length)));
}
