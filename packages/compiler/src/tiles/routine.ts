// Writes the routines of one program until their tiles' layouts settle, and finishes them.
import type { DType } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { programOf, type Program } from '../lower/program.js';
import { Unit, type UnitOptions } from '../lower/unit.js';
import { withoutIdleBarriers } from '../passes/barriers.js';
import { hoisted } from '../passes/hoist.js';
import { prefetched } from '../passes/prefetch.js';
import type { TeamCode } from '../schedule/loop.js';
import { Lessons } from './lessons.js';
import { placeArrays } from './placement.js';
import { Team, type Formation } from './team.js';

/** A team's routine, with the names of what a schedule must give it. */
export interface NamedCode extends TeamCode {
  readonly ports: readonly string[];
  readonly wordNames: readonly string[];
  readonly positions: readonly string[];
}

/** The routines that one call runs, in order. */
export interface TeamProgram extends Program {
  readonly codes: readonly NamedCode[];
}

/** How a program is to be written. */
export interface Writing {
  readonly formation: Formation;
  readonly options: UnitOptions;
  readonly dtypes: readonly DType[];
}

/** Each thread handles fewer elements at once for as long as a routine has more statements than go with that. */
const ATTEMPTS = [
  { slots: Infinity, statements: 20_000 },
  { slots: 4, statements: 20_000 },
  { slots: 1, statements: 200_000 },
];

function written(writers: readonly ((team: Team) => void)[], { formation, options, dtypes }: Writing): TeamProgram {
  const { traits, threads } = formation;
  for (const lessons = new Lessons(); ;) {
    const unit = new Unit(options);
    const drafts = writers.map((write) =>
      unit.builder.within([], () => {
        const team = new Team(unit, formation, lessons);
        write(team);
        return { team, draft: unit.builder.block };
      }),
    );
    if (lessons.learn()) continue;
    const codes = drafts.map(({ draft, team: { arrays, lane, words, positions } }): NamedCode => {
      const constants = new Set(arrays.flatMap((each, i) => ('constant' in each && each.constant ? i : [])));
      const { body: plain, live } = unit.finished(draft, [], constants);
      const isShared = (array: number) => !('port' in arrays[array]!);
      const body = options.unoptimised
        ? plain
        : traits.lanes
          ? hoisted(plain)
          : withoutIdleBarriers(prefetched(unit.builder, plain), isShared);
      const [given, placed] = [words, positions].map((inputs) =>
        [...inputs].filter(([, register]) => live.has(register)),
      );
      const inputs = [lane, ...[...given!, ...placed!].map(([, register]) => register)];
      const [wordNames, positionNames] = [given!, placed!].map((list) => list.map(([name]) => name));
      return {
        routine: { inputs, body, outputs: [] },
        threads,
        wordNames: wordNames!,
        positions: positionNames!,
        ...placeArrays(body, arrays, traits, threads),
      };
    });
    return {
      ...programOf(
        unit,
        dtypes,
        codes.map(({ routine }) => routine),
      ),
      codes,
    };
  }
}

/** A program with a routine from each writer. */
export function teamProgram(
  writers: readonly ((team: Team) => void)[],
  { formation, options, dtypes }: Writing,
): TeamProgram {
  for (let i = 0; ; i++) {
    const { slots, statements } = ATTEMPTS[i]!;
    try {
      const narrowed = { ...formation, slots: Math.min(slots, formation.slots) };
      return written(writers, {
        formation: narrowed,
        options: { ...options, statements: statements * writers.length },
        dtypes,
      });
    } catch (error) {
      if (!(error instanceof OpyardError) || error.code !== 'LIMIT' || i === ATTEMPTS.length - 1) throw error;
    }
  }
}
