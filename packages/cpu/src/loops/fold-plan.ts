import { POSITION, bytesOf, distance, operandsWith, sizeOf, statementsOf, withInnermost, withRank } from '@opyard/core';
import type { FoldLoop, Operand } from '@opyard/core';
import { SHORT_AXIS, TASK_WORK, bytesAlong, costOfPoint, gridOf, isNearer, lanesAxis, roundUp } from './plan.js';
import { SCAN_BLOCK, operandsToTranspose, tileOf, transposedSide, type Plan } from './plan.js';

/** A tile's accumulators stay in the first-level cache, unless its rows would then be shorter than a page or two. */
const ACCUMULATOR_BYTES = { usual: 2 ** 14, most: 2 ** 17 };
const PAGE = 4096;
/** Rows a power of two apart share a set of the first-level cache, and a set holds at least this many lines. */
const ROWS_PER_SWEEP = 8;
/** Segments keep float sums accurate. Across, they are shorter while there are few tasks. */
const SEGMENT = { along: 2 ** 14, across: 512, least: 128 };
/** A segment is at least this many times as large as its partial result, so that those are under 2% of the input. */
const SEGMENT_RATIO = 64;
/** More segments are not worth their cost with this many tasks: for a scan that is a second read of the input. */
const ENOUGH_TASKS = { scan: 16, reduce: 64 };
/** With more blocks than this in a segment, their total would drift as the elements' would without blocks. */
const MOST_BLOCKS = 128;
/** A core keeps more loads in flight on several long runs of memory than on one. In the caches that gains nothing. */
const ROWS_AT_ONCE = { rows: 4, tileBytes: 2 ** 18, leastBytes: 2 ** 23, leastSegment: 64, leastRows: 16 };

const accumulatorBytes = ({ accumulator }: FoldLoop) => accumulator.reduce((sum, cell) => sum + bytesOf(cell), 0);

const inputBytes = ({ operands }: FoldLoop) =>
  operandsWith('input', operands).reduce((sum, { slot, cell }) => sum + (slot === POSITION ? 0 : bytesOf(cell)), 0) ||
  4;

/** Whether combining rounds, so that a long chain of it gathers error. */
const rounds = ({ combine }: FoldLoop) =>
  statementsOf(combine.body).some(
    (each) => each.op === 'compute' && each.to.type.startsWith('float') && ['add', 'sub', 'mul'].includes(each.opcode),
  );

const isBlocked = (loop: FoldLoop) => loop.kind === 'scan' && loop.segment > SCAN_BLOCK && rounds(loop);

/** A prefetcher follows one run in each page. Shorter rows than these make one run between them. */
const sharesPages = (operand: Operand) => bytesAlong(operand, 'step') >= 256 && bytesAlong(operand, 'step') < PAGE;

function planAcross(loop: FoldLoop, cost: number, viaScratch: readonly number[]): Omit<Plan<FoldLoop>, 'work'> {
  const [width, bytes] = [loop.shape.at(-1)!, accumulatorBytes(loop)];
  const blocked = isBlocked(loop);
  const across = { loop, viaScratch, blocked, strategy: 'across', unroll: cost <= 16 && bytes <= 8 ? 4 : 1 } as const;
  const { usual, most } = ACCUMULATOR_BYTES;
  const columns = Math.min(most / bytes / (blocked ? 2 : 1), Math.max(usual / bytes, (2 * PAGE) / inputBytes(loop)));
  if (viaScratch.length > 0) {
    const side = transposedSide(loop, viaScratch);
    return { ...across, sweep: side, tile: tileOf(loop, Math.min(side, roundUp(columns, 16))) };
  }
  const tile = tileOf(loop, roundUp(width / Math.max(1, Math.round(width / columns)), 16));
  if (width < SHORT_AXIS && loop.kind === 'scan') return { ...across, tile, sweep: SCAN_BLOCK };
  if (!loop.operands.some(sharesPages)) return { ...across, tile, sweep: ROWS_PER_SWEEP };
  const anyOrder = loop.kind === 'reduce' && loop.commutative;
  return anyOrder ? { ...across, tile, strategy: 'scattered', sweep: ROWS_PER_SWEEP } : { ...across, tile, sweep: 1 };
}

function planAlong(given: FoldLoop, cost: number): Omit<Plan<FoldLoop>, 'work'> {
  const loop = withRank(given, 1);
  const { kind, shape, segment } = loop;
  const bytes = inputBytes(loop);
  // Engines issue all the loads of a turn first, so those must fit in the registers.
  const unroll = cost <= 12 && bytes <= 4 ? 8 : cost <= 48 ? 4 : 1;
  const along = { loop, viaScratch: [], blocked: isBlocked(loop), strategy: 'along', unroll } as const;
  const { rows, tileBytes, leastBytes, leastSegment, leastRows } = ROWS_AT_ONCE;
  const waitsForMemory = unroll > 1 && bytes >= 4 && sizeOf(shape) * segment * bytes >= leastBytes;
  return kind === 'reduce' && waitsForMemory && segment >= leastSegment && shape.at(-1)! >= leastRows
    ? { ...along, rowsAtOnce: rows, tile: tileOf(loop, roundUp(tileBytes / bytes / segment, rows)) }
    : { ...along, tile: tileOf(loop, Math.ceil(TASK_WORK / cost / segment)) };
}

/** Chooses how to walk one loop of a Reduce or a Scan. */
export function planFold(given: FoldLoop): Plan<FoldLoop> {
  const padded = withRank(given, given.shape.length + 1);
  const cost = costOfPoint(given);
  const work = sizeOf(given.shape) * given.segment * cost;
  // All lanes must fold equally many elements, so they cannot lie along the axis that counts segments.
  const [start] = operandsWith('start', padded.operands);
  const columns = lanesAxis(
    padded,
    [...padded.shape.keys()].filter((axis) => start!.strides[axis] === 0),
  );
  const loop = withInnermost(padded, columns);
  const [width, long] = [padded.shape[columns]!, given.segment >= 2 * SHORT_AXIS];

  // A scan's inputs and outputs lie different ways when a column-major tensor gives a row-major one.
  const turns = given.kind === 'scan' && loop.operands.some((operand) => isNearer(operand, -1, 'step'));
  const viaScratch = turns && long && width >= SHORT_AXIS ? operandsToTranspose(loop, 'step') : [];
  const nearer = distance(padded, 'input') <= distance(padded, 'input', columns);
  // A scan down a few columns stores a row at a time, rather than scatter each column.
  const fewColumns = given.kind === 'scan' && width >= 3 && !nearer;
  const along = width < SHORT_AXIS ? given.segment >= width && !fewColumns : nearer && long;
  return { ...(viaScratch.length > 0 || !along ? planAcross(loop, cost, viaScratch) : planAlong(given, cost)), work };
}

/** How long the segments of a fold should be. It depends on the shapes alone, and so do the bits of the result. */
export function segmentOf(loop: FoldLoop): number {
  const plan = planFold(loop);
  const enough = sizeOf(gridOf(plan)) >= ENOUGH_TASKS[loop.kind];
  const drifts = loop.length > MOST_BLOCKS * SCAN_BLOCK && rounds(loop);
  if (loop.kind === 'scan' && enough && !drifts) return loop.length;
  const short =
    !enough && loop.length < ENOUGH_TASKS.reduce * SEGMENT.across && plan.work > ENOUGH_TASKS.reduce * TASK_WORK;
  const wanted = plan.strategy === 'along' ? SEGMENT.along : short ? SEGMENT.least : SEGMENT.across;
  const least = Math.max(wanted, (SEGMENT_RATIO * accumulatorBytes(loop)) / inputBytes(loop));
  return roundUp(loop.length / Math.max(1, Math.floor(loop.length / least)), 32);
}
