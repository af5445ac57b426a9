// Rows that all threads sort together. A row is cut into blocks, and each round counts the digits of every block, turns
// the counts into places, and then lets every block move its elements to its own places.
import { bytesOf } from '@opyard/core';
import { add, min, mul, prepare, select, sub, type CpuDevice, type CpuMemory, type Expr } from '@opyard/cpu';
import { emitWithKeys, type Keys, type Sorting } from './keys.js';
import { MAX_DIGIT_BITS, countDigits, distribute, survey, type Digit, type Run } from './radix.js';

/** A block is long enough that its counters are a small part of the work. */
const MIN_BLOCK = 2 ** 14;
const BLOCKS_PER_THREAD = 4;
/** Roughly the simple operations that a step takes for an element. */
const STEP_WORK = 16;

/** What a task works on: its run, where that starts in its row, and where the row starts. */
interface Block {
  readonly run: Run;
  readonly first: Expr;
  readonly rowStart: Expr;
  readonly task: Expr;
}

function eachBlock(keys: Keys, body: (block: Block) => void): void {
  const { fn } = keys;
  fn.for(fn.from, fn.to, 1, (task) => {
    const [row, block] = fn.unravel(task, [0, fn.word('blocks')]);
    const [rowStart, first] = [fn.let(mul(row!, fn.word('length'))), fn.let(mul(block!, fn.word('block')))];
    const values = fn.let(keys.at(fn.word('from'), add(rowStart, first)));
    const count = fn.let(min(fn.word('block'), sub(fn.word('length'), first)));
    body({ run: { values, count }, first, rowStart, task });
  });
}

function emitSurvey(keys: Keys): void {
  const { fn, keyBytes } = keys;
  eachBlock(keys, ({ run, task }) =>
    survey(keys, run, fn.word('from')).forEach((found, i) =>
      fn.store(keys.scalar('store'), add(fn.word('table'), mul(task, 3 * keyBytes)), found, i * keyBytes),
    ),
  );
}

function digitOf({ fn, keyBytes }: Keys): Digit {
  return {
    least: fn.word('least', keyBytes === 4 ? 'i32.load' : 'i64.load'),
    shift: fn.word('shift'),
    bits: fn.word('bits'),
  };
}

const countersOf = ({ fn }: Keys, task: Expr) => fn.let(add(fn.word('table'), mul(task, 4 << MAX_DIGIT_BITS)));

function emitCount(keys: Keys): void {
  eachBlock(keys, ({ run, task }) => countDigits(keys, run, digitOf(keys), countersOf(keys, task)));
}

function emitDistribute(keys: Keys, argSort: boolean): void {
  const { fn } = keys;
  eachBlock(keys, ({ run, first, rowStart, task }) => {
    const [from, last] = [fn.word('indicesFrom'), fn.word('last')];
    const indices = {
      from: fn.let(select(from, add(from, mul(add(rowStart, first), 4)), 0)),
      to: fn.let(add(fn.word('indicesTo'), mul(rowStart, select(last, 8, 4)))),
      first,
      last,
    };
    const to = fn.let(keys.at(fn.word('to'), rowStart));
    distribute(keys, run, digitOf(keys), countersOf(keys, task), to, argSort ? indices : undefined);
  });
}

/** The digits that cover the bits in which any keys differ, from each block's least, greatest and differing bits. */
function digitsOf(surveys: Int32Array | BigInt64Array) {
  let [least, greatest, differing] = [BigInt(surveys[0]!), BigInt(surveys[1]!), 0n];
  for (let i = 0; i < surveys.length; i += 3) {
    if (surveys[i]! < least) least = BigInt(surveys[i]!);
    if (surveys[i + 1]! > greatest) greatest = BigInt(surveys[i + 1]!);
    differing |= BigInt(surveys[i + 2]!);
  }
  const bitLength = (value: bigint) => value.toString(2).length;
  const low = bitLength(differing & -differing) - 1;
  const span = bitLength(greatest - least) - low;
  const rounds = Math.ceil(span / MAX_DIGIT_BITS);
  const bits = Math.ceil(span / rounds);
  const leastWords = [Number(BigInt.asIntN(32, least)), Number(least >> 32n)];
  return Array.from({ length: rounds }, (_, round) => ({ bits, words: [...leastWords, low + round * bits, bits] }));
}

/** Replaces each count by the place of its first element: smaller digits come first, then earlier blocks. */
function placesFromCounts(table: Int32Array, blocks: number, bits: number): void {
  const [perBlock, perRow] = [1 << MAX_DIGIT_BITS, blocks << MAX_DIGIT_BITS];
  for (let row = 0; row < table.length; row += perRow) {
    for (let digit = 0, total = 0; digit < 1 << bits; digit++) {
      for (let at = row + digit; at < row + perRow; at += perBlock) {
        const count = table[at]!;
        table[at] = total;
        total += count;
      }
    }
  }
}

/** The words that each step is called with. */
const SURVEY_WORDS = ['table', 'from'];
const COUNT_WORDS = [...SURVEY_WORDS, 'least', 'leastHigh', 'shift', 'bits'];
const DISTRIBUTE_WORDS = [...COUNT_WORDS, 'to', 'indicesFrom', 'indicesTo', 'last'];

/** The function that sorts the rows at one address into another. */
export function planLongRows(
  device: CpuDevice,
  { dtype, rows, length, argSort }: Sorting,
): (x: number, y: number) => void {
  const wanted = Math.min(Math.ceil((BLOCKS_PER_THREAD * device.threads) / rows), Math.floor(length / MIN_BLOCK));
  const block = Math.ceil(length / wanted);
  const blocks = Math.ceil(length / block);
  const [tasks, size, bytes] = [rows * blocks, rows * length, bytesOf(dtype)];
  const step = (addresses: readonly string[], emit: (keys: Keys, argSort: boolean) => void, withIndices = false) =>
    prepare(device, {
      addresses,
      words: { length, block, blocks },
      tasks,
      work: size * STEP_WORK,
      emit: emitWithKeys,
      variant: { emit, dtype, argSort: withIndices },
    });
  const [runSurvey, runCount] = [step(SURVEY_WORDS, emitSurvey), step(COUNT_WORDS, emitCount)];
  const runDistribute = step(DISTRIBUTE_WORDS, emitDistribute, argSort);

  function sort(x: number, y: number, allocate: (bytes: number) => CpuMemory): void {
    const { buffer, byteOffset: table } = device.bytes(allocate(tasks * (4 << MAX_DIGIT_BITS)));
    runSurvey(table, x);
    const digits = digitsOf(
      bytes === 8 ? new BigInt64Array(buffer, table, 3 * tasks) : new Int32Array(buffer, table, 3 * tasks),
    );

    // Rounds alternate between two sets of buffers, so that the last lands in y.
    const spare = (width: number, fromRounds: number) =>
      digits.length >= fromRounds ? allocate(size * width).address : 0;
    const values = [argSort ? spare(bytes, 3) : y, spare(bytes, 2)];
    const indices = [y, argSort ? spare(4, 2) : 0];
    let [from, indicesFrom] = [x, 0];
    digits.forEach(({ bits, words }, round) => {
      const left = digits.length - 1 - round;
      const [to, indicesTo] = [values[left % 2]!, indices[left % 2]!];
      runCount(table, from, ...words);
      placesFromCounts(new Int32Array(buffer, table, tasks << MAX_DIGIT_BITS), blocks, bits);
      runDistribute(table, from, ...words, to, indicesFrom, indicesTo, Number(left === 0));
      [from, indicesFrom] = [to, indicesTo];
    });
  }

  // These buffers are written before they are read, so they are spared the zeroing that a temporary tensor gets.
  return (x, y) => {
    const held: CpuMemory[] = [];
    try {
      sort(x, y, (needed) => {
        held.push(device.allocate(needed));
        return held.at(-1)!;
      });
    } finally {
      for (const memory of held) device.free(memory);
    }
  };
}
