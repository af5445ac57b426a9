// One step of a transform. A task gathers some lines into its thread's scratch, runs each stage of butterflies over
// them in place, and scatters them to the result from the digit-reversed order that this leaves.
import { add, load, min, mul, op, sub, type Arg, type Expr, type FunctionBuilder } from '@opyard/cpu';
import { butterfly, product, type Complex } from '../butterfly.js';
import { ComplexLanes } from './lanes.js';
import type { Tile } from './plan.js';
import { POINT_BYTES, Scratch } from './scratch.js';
import { runOf, walk } from './walk.js';

/** Each group's lines. Past the last line, lanes repeat it, and so store the same values again. */
type Lines = readonly (readonly Expr[])[];

/** Emits a step. Its words are the addresses `source` and `target`, its `Tables`, and the counts of its `Step`. */
export function emitStep(fn: FunctionBuilder, tile: Tile): void {
  const lanes = new ComplexLanes(fn, tile.bytes);
  fn.for(fn.from, fn.to, 1, (task) => {
    const first = fn.let(mul(task, tile.groups * lanes.count));
    const line = (index: number) => fn.let(min(add(first, index), sub(fn.word('lines'), 1)));
    const lines = Array.from({ length: tile.groups }, (_, group) =>
      Array.from({ length: lanes.count }, (_, lane) => line(group * lanes.count + lane)),
    );
    gatherLines(fn, lanes, tile, lines);
    transformTile(fn, lanes, tile);
    scatterLines(fn, lanes, tile, lines);
  });
}

function gatherLines(fn: FunctionBuilder, lanes: ComplexLanes, tile: Tile, lines: Lines): void {
  const { length, real, turns } = tile;
  const { block, gap, pitch } = new Scratch(tile);
  // Point p of a line is turned by root k to the power p: one factor for the run, and one for the place within it.
  const ks = (turns ? lines : []).map((group) =>
    group.map((line) => fn.let(op('i32.rem_u', op('i32.div_u', line, fn.word('inner')), fn.word('done')))),
  );
  const exponents = (group: readonly Expr[], p: Arg) => group.map((k) => fn.let(mul(k, p)));
  const powers = (p: Arg) => ks.map((group) => rootsAt(fn, lanes, exponents(group, p)));
  const within = Array.from({ length: runOf(length) }, (_, m) => (m ? powers(m) : []));
  const side = { base: fn.word('source'), lie: tile.source, columns: fn.word('columns'), real };
  walk(fn, lanes, tile, lines, side, (first) => {
    const ofRun = powers(first);
    const gaps = gap && mul(op('i32.div_u', first, block), gap);
    const at = fn.let(add(add(fn.scratch, mul(first, POINT_BYTES)), gaps));
    return ({ m, group, read }) => {
      const turn = turns && (m ? product(lanes, ofRun[group]!, within[m]![group]!) : ofRun[group]!);
      const [re, im] = turn ? product(lanes, read(), turn) : read();
      lanes.set(at, group * pitch + m * POINT_BYTES, tile.swapsIn ? [im, re] : [re, im]);
    };
  });
}

function rootsAt(fn: FunctionBuilder, lanes: ComplexLanes, exponents: readonly Expr[]): Complex<Expr> {
  const shift = fn.word('shift');
  const from = (table: 'coarse' | 'fine', index: (k: Expr) => Expr) =>
    lanes.gather(exponents.map((k) => add(fn.word(table), mul(index(k), 2 * lanes.bytes))));
  return product(
    lanes,
    from('coarse', (k) => op('i32.shr_u', k, shift)),
    from('fine', (k) => op('i32.and', k, sub(op('i32.shl', 1, shift), 1))),
  );
}

/** Decimation in frequency: a twiddle is needed only once its point is ready to store, which spares registers. */
function transformTile(fn: FunctionBuilder, lanes: ComplexLanes, tile: Tile): void {
  const { length, radices, groups, bytes } = tile;
  const scratch = new Scratch(tile);
  /** Runs `body` at every `step` points of the `count` from an address. */
  const each = (from: Expr, count: number, step: number, body: (at: Expr) => void) => {
    const end = count > scratch.block ? scratch.offsetOf(count) : count * POINT_BYTES;
    return count === step ? body(from) : fn.for(from, add(from, end), scratch.offsetOf(step), body);
  };

  let [span, table] = [1, 0];
  const stages = radices.map((radix) => {
    const stage = { radix, span, table };
    if (span > 1) table += 2 * bytes * span * (radix - 1);
    span *= radix;
    return stage;
  });
  const run = (from: Expr, count: number, { radix, span, table }: (typeof stages)[number]) =>
    each(from, count, span * radix, (part) => {
      const twiddles = fn.let(add(fn.word('twiddles'), table));
      const split = (at: Expr) => {
        const points = Array.from({ length: radix }, (_, m) => lanes.get(at, scratch.offsetOf(m * span)));
        butterfly(lanes, points).forEach((point, m) => {
          const twiddle = m > 0 && span > 1 && lanes.splat(twiddles, 2 * bytes * (m - 1));
          lanes.set(at, scratch.offsetOf(m * span), twiddle ? product(lanes, point, twiddle) : point);
        });
        fn.increment(twiddles, 2 * bytes * (radix - 1));
      };
      const unbroken = Math.min(span, scratch.block);
      each(part, span, unbroken, (first) => each(first, unbroken, 1, split));
    });

  const early = stages.filter(({ span }) => span >= scratch.block).reverse();
  const late = stages.filter(({ span }) => span < scratch.block).reverse();
  fn.for(fn.scratch, add(fn.scratch, groups * scratch.pitch), scratch.pitch, (group) => {
    for (const stage of early) run(group, length, stage);
    each(group, length, scratch.block, (block) => late.forEach((stage) => run(block, scratch.block, stage)));
  });
}

function scatterLines(fn: FunctionBuilder, lanes: ComplexLanes, tile: Tile, lines: Lines): void {
  const { length } = tile;
  const { pitch } = new Scratch(tile);
  const columns = fn.let(mul(fn.word('done'), fn.word('inner')));
  const scale = tile.swapsOut && lanes.reciprocal(mul(fn.word('done'), length));
  walk(fn, lanes, tile, lines, { base: fn.word('target'), lie: tile.target, columns, real: false }, (first) => {
    const order = fn.let(add(fn.word('order'), mul(first, 4)));
    const at = fn.local('i32');
    return ({ m, group, write }) => {
      if (group === 0) fn.set(at, add(fn.scratch, load('i32.load', order, 4 * m)));
      const [re, im] = lanes.get(at, group * pitch);
      write(scale ? [lanes.mul(im, scale), lanes.mul(re, scale)] : [re, im]);
    };
  });
}
