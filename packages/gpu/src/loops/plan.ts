// How the GPU spreads a loop nest over its threads. Plans depend on shapes only.
import { POSITION, bytesOf, distance, operandsWith, rowMajorStrides, sizeOf } from '@opyard/core';
import { withAxes, withRank, type FoldLoop, type Loop, type MapLoop, type Operand } from '@opyard/core';
import { gpuCostOf } from './cost.js';

/** What a plan may rely on. */
export interface Capacity {
  readonly workgroupBytes: number;
  /** Of one workgroup. */
  readonly threads: number;
  /** False if a buffer may end within a vector. */
  readonly vectors: boolean;
}

/**
 * The axis along which a thread moves several neighbouring cells of an operand at once, if there is one.
 * `packed` is for a fold down short rows with no gaps between them: its vectors run on from one row into the next.
 */
export type Vector = 'columns' | 'rows' | 'step' | 'packed' | undefined;

/**
 * - `flat`: a map whose threads each take `wide` points in row-major order.
 * - `tiles`: a map whose operands lie in different orders. A thread takes `deep` rows of `wide` columns.
 * - `along`, `across`: a fold. A thread takes `deep` elements at a time, for `wide` points. Several threads share a
 *   point; neighbouring threads share one (`along`) or take neighbouring ones (`across`), whichever is nearer in memory.
 */
export interface Variant {
  readonly strategy: 'flat' | 'tiles' | 'along' | 'across';
  readonly wide: number;
  readonly deep: number;
  readonly threads: number;
  /** True if a thread's `wide` points are always in one row. */
  readonly inRow: boolean;
  readonly vectors: readonly Vector[];
}

/** A loop, with its axes in the order of the walk, and how it is spread. */
export interface Plan<Kind extends Loop = Loop> {
  readonly loop: Kind;
  /** With the loop's routines, all that the shader's text depends on. */
  readonly variant: Variant;
  /** The uniforms that are particular to the strategy. */
  readonly counts: Readonly<Record<string, number>>;
  readonly workgroups: number;
}

/** Threads across a tile. */
export const TILE = 16;
/** Below this many points, or above this cost a point, memory is not what limits a loop, and short shaders compile faster. */
const PLAIN = { points: 4096, cost: 160 };
/** About as many threads as the largest GPUs keep in flight. */
const ENOUGH_THREADS = 2 ** 18;
/** Threads across one row of points: a warp. */
const ACROSS = 32;
/** A reduction that is bound by its launches, and the workgroups that keep a large GPU's memory busy. */
const SMALL = { elements: 2 ** 23, workgroups: 96 };
/** Rows shorter than this take less than a sector of memory. */
const SHORT_ROW = 8;
/** Elements that a thread folds in turn: enough to outweigh the tree that follows, few enough to keep sums accurate. */
const PER_THREAD = { least: 16, usual: 64, most: 1024 };

const ceilPower = (value: number) => 2 ** Math.ceil(Math.log2(Math.max(1, value)));
/** The greatest power of two that is not above a value, or 1. */
export const floorPower = (value: number) => 2 ** Math.floor(Math.log2(Math.max(1, value)));
const inMemory = ({ operands }: Loop) => operands.filter(({ slot }) => slot !== POSITION);
/** A thread moves at least four cells, and 16 bytes if they are narrow. */
const widthFor = (operands: readonly Operand[]) =>
  Math.max(4, 16 / Math.max(1, ...operands.map(({ cell }) => bytesOf(cell))));

/** Whether an operand is dense along one axis, in aligned groups of `count` cells. */
function isDense({ slot, offset, strides, step }: Operand, axis: number | 'step', count: number): boolean {
  const others = axis === 'step' ? strides : [...strides.toSpliced(axis, 1), step];
  const unit = axis === 'step' ? step : strides[axis];
  return slot !== POSITION && count > 1 && unit === 1 && [offset, ...others].every((value) => value % count === 0);
}

/** Whether an operand's rows of `width` cells follow each other along the folded axis, from an aligned start. */
function isPacked({ strides, step, ...rest }: Operand, width: number): boolean {
  return step === width && isDense({ ...rest, strides, step: 0 }, strides.length - 1, 4);
}

/** Chooses how to spread a Map or a Generate. */
export function planMap(given: MapLoop, capacity: Capacity): Plan<MapLoop> {
  const loop = withRank(given, Math.max(1, given.shape.length));
  const { shape, operands } = loop;
  const last = shape.length - 1;
  const points = sizeOf(shape);
  const plain = points < PLAIN.points || gpuCostOf(loop.routine) > PLAIN.cost || !capacity.vectors;
  const turned = inMemory(loop).find(({ strides }) => Math.abs(strides[last]!) >= TILE && strides.includes(1));
  const down = turned?.strides.lastIndexOf(1);
  if (!plain && down !== undefined && Math.min(shape[down]!, shape[last]!) >= TILE)
    return planTiles(loop, down, capacity);

  const wide = plain ? 1 : widthFor(inMemory(loop));
  const inRow = last === 0 || shape[last]! % wide === 0;
  const rowMajor = rowMajorStrides(shape).join();
  const vectors = operands.map((each): Vector => {
    const asOneRow = each.strides.join() === rowMajor && isDense({ ...each, strides: [1] }, 0, wide);
    return asOneRow || (inRow && isDense(each, last, wide)) ? 'columns' : undefined;
  });
  // Without a vector store, neighbouring threads had better write neighbouring cells, so a thread's own lie far apart.
  const spread = !operands.some(({ role }, i) => role === 'output' && vectors[i]);
  const variant = {
    strategy: 'flat',
    wide,
    deep: 1,
    threads: capacity.threads,
    inRow: inRow && !spread,
    vectors: spread ? [] : vectors,
  } as const;
  return { loop, variant, counts: { points }, workgroups: Math.ceil(points / wide / capacity.threads) };
}

function planTiles(given: MapLoop, down: number, { threads }: Capacity): Plan<MapLoop> {
  const last = given.shape.length - 1;
  const loop = withAxes(given, [
    ...[...given.shape.keys()].filter((axis) => axis !== down && axis !== last),
    down,
    last,
  ]);
  const vectors = loop.operands.map((each): Vector => {
    if (isDense(each, last, 4)) return 'columns';
    return each.role === 'input' && isDense(each, last - 1, 4) ? 'rows' : undefined;
  });
  const rows = Math.ceil(loop.shape[last - 1]! / 4 / (threads / TILE));
  const columns = Math.ceil(loop.shape[last]! / 4 / TILE);
  const variant = { strategy: 'tiles', wide: 4, deep: 4, threads, inRow: true, vectors } as const;
  const workgroups = sizeOf(loop.shape.slice(0, -2)) * rows * columns;
  return { loop, variant, counts: { tiles: workgroups, tiles_down: rows, tiles_across: columns }, workgroups };
}

/** How a fold's threads are arranged, whatever its segments. */
function arrangementOf(given: FoldLoop, capacity: Capacity) {
  const loop = withRank(given, Math.max(1, given.shape.length));
  const last = loop.shape.length - 1;
  const inputs = operandsWith('input', inMemory(loop));
  const cost = gpuCostOf(loop.load, loop.combine, ...(loop.kind === 'scan' ? [loop.store] : []));
  const bytes = loop.accumulator.reduce((sum, cell) => sum + 8 * Math.ceil(bytesOf(cell) / 8), 0);
  const plain = cost > PLAIN.cost / 2 || sizeOf(loop.shape) * loop.length < PLAIN.points || !capacity.vectors;
  const sameStart = operandsWith('start', loop.operands)[0]!.strides[last] === 0;
  const width = loop.shape[last]!;
  const down = sameStart && width > 1 && distance(loop, 'input', last) < distance(loop, 'input');
  const widens = down && !plain && bytes <= 16;
  // A thread takes short rows whole, so that what it moves is one run of memory.
  const packed = widens && width < SHORT_ROW && inputs.some((x) => isPacked(x, width));
  const across = down && !packed;
  const wide = packed ? width : widens && width % 4 === 0 && inputs.some((x) => isDense(x, last, 4)) ? 4 : 1;
  const deep = plain ? 1 : down || loop.kind === 'scan' ? 4 : widthFor(inputs);
  const threads = Math.min(capacity.threads, floorPower(capacity.workgroupBytes / bytes / wide));
  const items = sizeOf(loop.shape) / wide;
  // A small reduction is quicker in one launch of narrow workgroups, down to a sector of memory, than in two.
  const small = loop.kind === 'reduce' && sizeOf(loop.shape) * loop.length <= SMALL.elements;
  const narrow = small ? Math.max(SHORT_ROW / wide, floorPower(items / SMALL.workgroups)) : ACROSS;
  const columns = across ? Math.min(ACROSS, narrow, threads, width / wide) : 1;
  return {
    loop,
    across,
    wide,
    deep,
    threads,
    bytes,
    inputs,
    lanes: floorPower(threads / columns),
    items,
  };
}

/** The longest segments that still occupy the whole GPU. */
export function segmentOf(whole: FoldLoop, capacity: Capacity): number {
  const { across, deep, lanes, items, bytes, inputs } = arrangementOf(whole, capacity);
  const { length, kind, commutative } = whole;
  const elementBytes = inputs.reduce((sum, { cell }) => sum + bytesOf(cell), 0) || 4;
  const brief = deep === 1 || (!across && (kind === 'scan' || !commutative));
  // Partial results stay under 2% of the input.
  const least = Math.max(
    lanes * (brief ? PER_THREAD.least : PER_THREAD.usual / 2),
    ceilPower((64 * bytes) / elementBytes),
  );
  const most = Math.max(least, lanes * (brief && kind === 'reduce' ? PER_THREAD.usual : PER_THREAD.most));
  const segment = Math.min(
    most,
    Math.max(least, floorPower((length * items * lanes) / ENOUGH_THREADS / (brief ? 4 : 1))),
  );
  return length <= 2 * segment ? length : segment;
}

/** Chooses how to spread one loop of a Reduce or a Scan. */
export function planFold(given: FoldLoop, capacity: Capacity): Plan<FoldLoop> {
  const { loop, across, wide, deep, threads, items, lanes: room } = arrangementOf(given, capacity);
  const { segment } = loop;
  // A point gets more threads while each still has plenty to fold, or while the GPU would otherwise be idle.
  const plenty = loop.kind === 'scan' || !loop.commutative ? PER_THREAD.least : PER_THREAD.usual;
  const wanted = Math.max(ceilPower(segment / plenty), ceilPower(ENOUGH_THREADS / items), across ? 1 : 8);
  const lanes = Math.min(room, wanted, ceilPower(segment / deep / (across ? 2 : 1)));
  const perGroup = threads / lanes;
  const last = loop.shape.length - 1;
  const vectors = loop.operands.map((each): Vector => {
    if (each.role === 'carry') return undefined;
    if (across) return isDense(each, last, wide) ? 'columns' : undefined;
    if (wide > 1 && isPacked(each, wide)) return 'packed';
    return isDense(each, 'step', deep) ? 'step' : undefined;
  });
  const variant = { strategy: across ? 'across' : 'along', wide, deep, threads, inRow: true, vectors } as const;
  const counts = {
    items,
    lanes,
    lane_bits: Math.log2(lanes),
    item_bits: Math.log2(perGroup),
    length: loop.length,
    segment,
  };
  return { loop, variant, counts, workgroups: Math.ceil(items / perGroup) };
}
