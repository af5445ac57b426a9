// Gives each of a team's arrays its place. Arrays that are never in use at the same time share one.
import { bytesOf } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import type { Block } from '../ir/ir.js';
import type { Bank, TeamArray, TeamTraits } from '../schedule/loop.js';
import type { Declared } from './team.js';

/** The most device memory that one run may need for its tiles. */
export const MAX_SCRATCH_BYTES = 2 ** 27;
/** A GPU's thread keeps an array of at most this many words to itself. */
const PRIVATE_WORDS = 64;

/** When an array is in use, by the numbers of statements, and how. */
interface Life {
  first: number;
  last: number;
  access: Bank['access'];
}

function livesOf(body: Block): Map<number, Life> {
  const lives = new Map<number, Life>();
  const loops: [number, number][] = [];
  let now = 0;
  const visit = (block: Block): void => {
    for (const statement of block) {
      const start = now++;
      if (statement.op === 'if') [statement.yes, statement.no].forEach(visit);
      else if (statement.op === 'loop') {
        [statement.head, statement.body].forEach(visit);
        loops.push([start, now - 1]);
      } else if ('array' in statement) {
        const life = lives.get(statement.array) ?? { first: start, last: start, access: 'quads' };
        if (statement.op === 'update') life.access = 'atomic';
        if (statement.op === 'store' && statement.args.length === 1 && life.access === 'quads') life.access = 'words';
        lives.set(statement.array, Object.assign(life, { last: start }));
      }
    }
  };
  visit(body);
  // What is used both inside a loop and outside must last through all its turns.
  for (const life of lives.values()) {
    const { first, last } = life;
    for (const [start, end] of loops) {
      if (first < start && last > start) life.last = Math.max(life.last, end);
      if (first <= end && last > end) life.first = Math.min(life.first, start);
    }
  }
  return lives;
}

/** A bank, and the arrays that it has so far. */
interface Filling extends Omit<Bank, 'words'> {
  readonly taken: (Life & { readonly start: number; readonly end: number })[];
}

const wordsIn = ({ taken }: Filling) => Math.max(0, ...taken.map(({ end }) => end));

function firstGap({ taken }: Filling, life: Life, words: number): number {
  const meeting = taken
    .filter(({ first, last }) => first <= life.last && life.first <= last)
    .sort((a, b) => a.start - b.start);
  return meeting.reduce((start, other) => (start + words <= other.start ? start : Math.max(start, other.end)), 0);
}

/** The places of a routine's arrays. The smallest get the fastest memory. `ports` names the arguments that it uses. */
export function placeArrays(
  body: Block,
  declared: readonly Declared[],
  traits: TeamTraits,
  threads: number,
): { arrays: (TeamArray | undefined)[]; banks: Bank[]; ports: string[] } {
  const lives = livesOf(body);
  const [ports, banks]: [string[], Filling[]] = [[], []];
  const arrays = declared.map((each, i): TeamArray | undefined =>
    'port' in each && lives.has(i) ? { cell: each.cell, operand: ports.push(each.port) - 1 } : undefined,
  );
  const bankFor = (memory: Bank['memory'], access: Bank['access'], perThread: boolean) => {
    const found =
      memory !== 'private' &&
      banks.find((bank) => bank.memory === memory && bank.access === access && bank.perThread === perThread);
    return found || banks[banks.push({ memory, access, perThread, taken: [] }) - 1]!;
  };
  const own = declared.flatMap((each, i) =>
    'length' in each && lives.has(i)
      ? { ...each, i, words: 4 * Math.ceil((each.length * bytesOf(each.cell)) / 16) || 4 }
      : [],
  );
  for (const { i, cell, words, perThread } of own.sort((a, b) => a.words - b.words)) {
    const life = lives.get(i)!;
    let bank = perThread
      ? undefined
      : bankFor('shared', life.access === 'quads' && bytesOf(cell) === 8 ? 'words' : life.access, false);
    const others = banks.reduce(
      (sum, each) => sum + (each.memory === 'shared' && each !== bank ? wordsIn(each) : 0),
      0,
    );
    if (!bank || 4 * (others + Math.max(wordsIn(bank), firstGap(bank, life, words) + words)) > traits.sharedBytes)
      bank = bankFor(
        perThread && words <= PRIVATE_WORDS && !traits.lanes ? 'private' : 'scratch',
        life.access === 'atomic' ? 'atomic' : 'words',
        perThread,
      );
    const start = firstGap(bank, life, words);
    bank.taken.push({ ...life, start, end: start + words });
    arrays[i] = { cell, bank: banks.indexOf(bank), start };
  }
  const bytes = banks.reduce(
    (sum, bank) => sum + (bank.memory === 'scratch' ? 4 * wordsIn(bank) * (bank.perThread ? threads : 1) : 0),
    0,
  );
  if (bytes > MAX_SCRATCH_BYTES) {
    const reason = `One run of the code needs ${Math.ceil(bytes / 2 ** 20)} MiB for its tiles, and the limit is 128 MiB.`;
    throw new OpyardError('LIMIT', `${reason} Use smaller tiles, or split the work into several calls.`);
  }
  return { arrays, ports, banks: banks.map(({ taken, ...bank }) => ({ ...bank, words: wordsIn({ ...bank, taken }) })) };
}
