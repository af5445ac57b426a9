// Rows that all threads sort together. A row is cut into blocks, and each pass counts the digits of every block, turns
// the counts into places, and then lets every block move its elements to its own places.
import { bytesOf, type Tensor } from '@opyard/core';
import type { CpuDevice } from '../../device.js';
import type { CpuMemory } from '../../memory/heap.js';
import { add, min, mul, select, sub, type Expr } from '../../wasm/expressions.js';
import { addressOf, launch } from '../indexing/launch.js';
import { Keys } from './keys.js';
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
  const passes = Math.ceil(span / MAX_DIGIT_BITS);
  const bits = Math.ceil(span / passes);
  const words = { least: Number(BigInt.asIntN(32, least)), leastHigh: Number(least >> 32n) };
  return Array.from({ length: passes }, (_, pass) => ({ ...words, shift: low + pass * bits, bits }));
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

/** Sorts the rows of `x` into `y`, or with `argSort` gives their indices. */
export function sortLongRows(device: CpuDevice, x: Tensor, y: Tensor, argSort: boolean): void {
  const length = x.shape.at(-1)!;
  const rows = x.size / length;
  const wanted = Math.min(Math.ceil((BLOCKS_PER_THREAD * device.threads) / rows), Math.floor(length / MIN_BLOCK));
  const block = Math.ceil(length / wanted);
  const blocks = Math.ceil(length / block);
  const tasks = rows * blocks;

  const held: CpuMemory[] = [];
  const allocate = (bytes: number) => held[held.push(device.allocate(bytes)) - 1]!;
  try {
    const { buffer, byteOffset: table } = device.bytes(allocate(tasks * (4 << MAX_DIGIT_BITS)));
    const step = (name: string, emit: (keys: Keys) => void, words: Record<string, number>) =>
      launch(
        device,
        `sort ${name} ${x.dtype}`,
        (fn) => emit(new Keys(fn, x.dtype)),
        { length, block, blocks, table, ...words },
        tasks,
        x.size * STEP_WORK,
      );

    let [from, indicesFrom] = [addressOf(x), 0];
    step('survey', emitSurvey, { from });
    const wide = bytesOf(x.dtype) === 8;
    const digits = digitsOf(
      wide ? new BigInt64Array(buffer, table, 3 * tasks) : new Int32Array(buffer, table, 3 * tasks),
    );

    // Passes alternate between two sets of buffers, so that the last lands in y.
    const spare = (bytes: number, passes: number) => (digits.length >= passes ? allocate(x.size * bytes).address : 0);
    const values = [argSort ? spare(bytesOf(x.dtype), 3) : addressOf(y), spare(bytesOf(x.dtype), 2)];
    const indices = [addressOf(y), argSort ? spare(4, 2) : 0];
    digits.forEach((digit, pass) => {
      const left = digits.length - 1 - pass;
      const [to, indicesTo] = [values[left % 2]!, indices[left % 2]!];
      step('count', emitCount, { from, ...digit });
      placesFromCounts(new Int32Array(buffer, table, tasks << MAX_DIGIT_BITS), blocks, digit.bits);
      const words = { from, ...digit, to, indicesFrom, indicesTo, last: Number(left === 0) };
      step(`distribute ${argSort}`, (keys) => emitDistribute(keys, argSort), words);
      [from, indicesFrom] = [to, indicesTo];
    });
  } finally {
    for (const memory of held) device.free(memory);
  }
}
