// One step of a transform. A task gathers some lines into its thread's scratch in digit-reversed order, runs each
// stage of butterflies over them in place, and scatters them to the result.
import { butterfly, product, type Complex } from '@opyard/ops/fourier/butterfly';
import { add, load, min, mul, op, sub, type Arg, type Expr } from '../../wasm/expressions.js';
import type { FunctionBuilder } from '../../wasm/function-builder.js';
import { Lanes, POINT_BYTES } from './lanes.js';
import type { Tile } from './plan.js';

/** The words that a step is called with. */
export const WORDS = [
  ...(['source', 'target', 'lines', 'columns', 'done', 'inner'] as const),
  ...(['twiddles', 'order', 'coarse', 'fine', 'shift'] as const),
];

/** The early stages run block by block, each of at most this many bytes, to stay in the first-level cache. */
const BLOCK_BYTES = 16_384;
const LONGEST_RUN = 8;

const swapped = ([re, im]: Complex<Expr>, swap: boolean): Complex<Expr> => (swap ? [im, re] : [re, im]);

/** Each group's lines. Past the last line, lanes repeat it, and so store the same values again. */
type Lines = readonly (readonly Expr[])[];

export function emitStep(fn: FunctionBuilder, tile: Tile): void {
  const lanes = new Lanes(fn, tile.bytes);
  fn.for(fn.from, fn.to, 1, (task) => {
    const first = fn.let(mul(task, tile.groups * lanes.count));
    const lines = Array.from({ length: tile.groups }, (_, group) =>
      Array.from({ length: lanes.count }, (_, lane) =>
        fn.let(min(add(first, group * lanes.count + lane), sub(fn.word('lines'), 1))),
      ),
    );
    gatherLines(fn, lanes, tile, lines);
    transformTile(fn, lanes, tile);
    scatterLines(fn, lanes, tile, lines);
  });
}

/** Where each line starts, and the bytes between its points. */
function walkOf(
  fn: FunctionBuilder,
  lines: Lines,
  base: Expr,
  length: number,
  unit: number,
  columns: Expr | undefined,
) {
  const startOf = (line: Expr) =>
    columns ? add(line, mul(mul(op('i32.div_u', line, columns), length - 1), columns)) : mul(line, length);
  const starts = lines.map((group) => group.map((line) => fn.let(add(base, mul(startOf(line), unit)))));
  return { starts, stride: (columns ? fn.let(mul(columns, unit)) : unit) as Arg };
}

/** Visits a line's points in unrolled runs. `start` is called for each run, and gives what visits its points. */
function inRuns(
  fn: FunctionBuilder,
  length: number,
  { starts, stride }: ReturnType<typeof walkOf>,
  start: (first: Expr, run: number) => (m: number, group: number, addresses: readonly Expr[], offset: number) => void,
): void {
  fn.for(0, length, runOf(length), (first) => {
    const visit = start(first, runOf(length));
    const moved = (by: Arg) => starts.map((group) => group.map((address) => add(address, by)));
    const base = fn.let(mul(first, stride));
    for (let m = 0; m < runOf(length); m++) {
      const fixed = typeof stride === 'number';
      if (!fixed && m > 0) fn.increment(base, stride);
      moved(base).forEach((addresses, group) => visit(m, group, addresses, fixed ? m * stride : 0));
    }
  });
}

function runOf(length: number): number {
  let run = LONGEST_RUN;
  while (length % run !== 0) run--;
  return run;
}

function gatherLines(fn: FunctionBuilder, lanes: Lanes, tile: Tile, lines: Lines): void {
  const { length, bytes, real, turns } = tile;
  const columns = tile.readsAlong ? undefined : fn.word('columns');
  const walk = walkOf(fn, lines, fn.word('source'), length, real ? bytes : 2 * bytes, columns);
  // Point p of a line is turned by root k to the power p: one factor for the run, and one for the place within it.
  const ks = (turns ? lines : []).map((group) =>
    group.map((line) => fn.let(op('i32.rem_u', op('i32.div_u', line, fn.word('inner')), fn.word('done')))),
  );
  const powers = (p: Arg) =>
    ks.map((group) =>
      rootsAt(
        fn,
        lanes,
        group.map((k) => fn.let(mul(k, p))),
      ),
    );
  const within = Array.from({ length: runOf(length) }, (_, m) => (m ? powers(m) : []));
  inRuns(fn, length, walk, (first) => {
    const ofRun = powers(first);
    const order = fn.let(add(fn.word('order'), mul(first, 4)));
    return (m, group, addresses, offset) => {
      let point = real ? lanes.gatherReal(addresses, offset) : lanes.gather(addresses, offset);
      if (turns) point = product(lanes, point, m ? product(lanes, ofRun[group]!, within[m]![group]!) : ofRun[group]!);
      const place = fn.let(add(fn.scratch, load('i32.load', order, 4 * m)));
      lanes.set(place, group * length * POINT_BYTES, swapped(point, tile.swapsIn));
    };
  });
}

function rootsAt(fn: FunctionBuilder, lanes: Lanes, exponents: readonly Expr[]): Complex<Expr> {
  const shift = fn.word('shift');
  const from = (table: 'coarse' | 'fine', index: (k: Expr) => Expr) =>
    lanes.gather(exponents.map((k) => add(fn.word(table), mul(index(k), 2 * lanes.bytes))));
  return product(
    lanes,
    from('coarse', (k) => op('i32.shr_u', k, shift)),
    from('fine', (k) => op('i32.and', k, sub(op('i32.shl', 1, shift), 1))),
  );
}

function transformTile(fn: FunctionBuilder, lanes: Lanes, { length, radices, groups, bytes }: Tile): void {
  let [done, table] = [1, 0];
  const stages = radices.map((radix) => {
    const stage = { radix, done, table, size: done * radix * POINT_BYTES };
    if (done > 1) table += 2 * bytes * done * (radix - 1);
    done *= radix;
    return stage;
  });
  const early = stages.filter(({ size }) => size <= BLOCK_BYTES);
  const run = (from: Expr, extent: number, { radix, done, table, size }: (typeof stages)[number]) =>
    fn.for(from, add(from, extent), size, (block) => {
      const twiddles = fn.let(add(fn.word('twiddles'), table));
      const apart = done * POINT_BYTES;
      const merge = (at: Expr) => {
        const points = Array.from({ length: radix }, (_, m) => {
          const point = lanes.get(at, m * apart);
          return m > 0 && done > 1 ? product(lanes, point, lanes.splat(twiddles, 2 * bytes * (m - 1))) : point;
        });
        butterfly(lanes, points).forEach((point, m) => lanes.set(at, m * apart, point));
        fn.increment(twiddles, 2 * bytes * (radix - 1));
      };
      if (done === 1) merge(block);
      else fn.for(block, add(block, apart), POINT_BYTES, merge);
    });

  const [whole, blockBytes] = [groups * length * POINT_BYTES, early.at(-1)!.size];
  fn.for(fn.scratch, add(fn.scratch, whole), blockBytes, (block) =>
    early.forEach((stage) => run(block, blockBytes, stage)),
  );
  for (const stage of stages.slice(early.length)) run(fn.scratch, whole, stage);
}

function scatterLines(fn: FunctionBuilder, lanes: Lanes, tile: Tile, lines: Lines): void {
  const { length, bytes, swapsOut } = tile;
  const span = tile.writesAlong ? undefined : fn.let(mul(fn.word('done'), fn.word('inner')));
  const walk = walkOf(fn, lines, fn.word('target'), length, 2 * bytes, span);
  const scale = swapsOut && lanes.reciprocal(mul(fn.word('done'), length));
  inRuns(fn, length, walk, (first) => {
    const place = fn.let(add(fn.scratch, mul(first, POINT_BYTES)));
    return (m, group, addresses, offset) => {
      const [re, im] = lanes.get(place, (group * length + m) * POINT_BYTES);
      lanes.scatter(addresses, offset, scale ? [lanes.mul(im, scale), lanes.mul(re, scale)] : [re, im]);
    };
  });
}
