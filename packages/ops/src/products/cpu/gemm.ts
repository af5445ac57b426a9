// The kernel that computes a contraction: its words, and the loops over tasks and blocks.
import { bytesOf, sizeOf } from '@opyard/core';
import { add, min, mul, op, prepare, sub, type CpuDevice, type Expr, type FunctionBuilder } from '@opyard/cpu';
import { MAX_BLOCK, TILE_ROWS, blockingOf, lengthOf, merged, tileColumns } from './contraction.js';
import type { Axis, Contraction, Index } from './contraction.js';
import { ENTRY_BYTES, SPARE_ENTRIES, fillTables, locate } from './offsets.js';
import { pack } from './packing.js';
import { multiplyBlocks } from './tiles.js';

/** Runs a contraction on the addresses of its operands' first cells. */
export type Gemm = (a: number, b: number, c: number) => void;

/** The depth in parts of `span`, each of which has a result of its own, `stride` cells after the one before. */
export interface DepthParts {
  readonly span: number;
  readonly stride: number;
}

const SIDES = ['a', 'b', 'c'] as const;
const INDICES = ['depth', 'columns', 'rows'] as const;
/** Lines that are a power of two apart share a set of the first-level cache, which holds at least this many. */
const SWEEP = 8;

// The scratch holds six tables, the panels of `a`, and those of `b`. The odd number of lines spreads them over the cache.
const TABLE_BYTES = (Math.max(...Object.values(MAX_BLOCK)) + 2 * SPARE_ENTRIES) * ENTRY_BYTES;
const LEFT_PANELS = 6 * TABLE_BYTES;
const RIGHT_PANELS = LEFT_PANELS + MAX_BLOCK.rows * MAX_BLOCK.depth * 8;

interface Variant {
  readonly element: Contraction['element'];
  readonly combine: 'add' | 'sub';
  /** How many axes each index has. */
  readonly ranks: Readonly<Record<string, number>>;
}

function emit(fn: FunctionBuilder, { element, combine, ranks }: Variant): void {
  const axesOf = (name: Index | 'batch') => ({ name, rank: ranks[name]! });
  const [aRows, cRows, bColumns, cColumns, aDepth, bDepth] = Array.from({ length: 6 }, (_, i) =>
    add(fn.scratch, i * TABLE_BYTES),
  ) as [Expr, Expr, Expr, Expr, Expr, Expr];
  const [left, right] = [add(fn.scratch, LEFT_PANELS), add(fn.scratch, RIGHT_PANELS)];

  fn.for(fn.from, fn.to, 1, (task) => {
    const [batch, ...spans] = fn.unravel(task, [0, ...INDICES.map((index) => fn.word(`${index}Tasks`))]);
    const { offsets } = locate(fn, axesOf('batch'), batch!, SIDES);
    const [a, b, c] = SIDES.map((side, i) => fn.let(add(fn.word(side), offsets[i]!)));
    fn.increment(c!, mul(spans[0]!, fn.word('partStride')));

    function eachBlock(index: Index, tables: Record<string, Expr>, body: (count: Expr, done: Expr) => void): void {
      const [span, block] = [fn.word(`${index}Span`), fn.word(`${index}Block`)];
      const start = fn.let(mul(spans[INDICES.indexOf(index)]!, span));
      const length = fn.let(min(span, sub(fn.word(index), start)));
      fn.for(0, length, block, (done) => {
        const count = fn.let(min(block, sub(length, done)));
        fillTables(fn, axesOf(index), { first: add(start, done), count }, tables);
        body(count, done);
      });
    }

    eachBlock('columns', { b: bColumns, c: cColumns }, (columns) =>
      eachBlock('depth', { a: aDepth, b: bDepth }, (depth, summed) => {
        const panelDepth = fn.let(op('i32.and', add(depth, 3), -4));
        const factor = (source: Expr, side: string) => ({ source, depth: panelDepth, sweep: fn.word(`${side}Sweep`) });
        const width = tileColumns(element);
        pack(fn, element, {
          ...factor(b!, 'b'),
          laneTable: bColumns,
          lanes: columns,
          depthTable: bDepth,
          panels: right,
          width,
        });
        eachBlock('rows', { a: aRows, c: cRows }, (rows) => {
          pack(fn, element, {
            ...factor(a!, 'a'),
            laneTable: aRows,
            lanes: rows,
            depthTable: aDepth,
            panels: left,
            width: TILE_ROWS,
          });
          multiplyBlocks(fn, element, {
            target: c!,
            rowTable: cRows,
            rows,
            columnTable: cColumns,
            columns,
            depth,
            panelDepth,
            left,
            right,
            accumulates: fn.let(op('i32.or', summed, fn.word('accumulates'))),
            combine,
          });
        });
      }),
    );
  });
}

/** How much of the depth to pack at a time: little where the lanes are nearer in memory than the steps. */
function sweepOf(side: 'a' | 'b', lanes: readonly Axis[], depth: readonly Axis[]): number {
  return Math.abs(lanes.at(-1)![side]) < Math.abs(depth.at(-1)![side]) ? SWEEP : MAX_BLOCK.depth;
}

/** Compiles a contraction that is not empty. */
export function prepareGemm(device: CpuDevice, given: Contraction, parts?: DepthParts): Gemm {
  const lists = {
    batch: merged(given.batch),
    rows: merged(given.rows),
    columns: merged(given.columns),
    depth: merged(given.depth),
  };
  const contraction = { ...given, ...lists };
  const { element, mode } = given;
  const bytes = bytesOf(element);
  const { span, block } = blockingOf(contraction, parts?.span ?? lengthOf(lists.depth), device.threads);
  const words: Record<string, number> = {
    accumulates: Number(mode !== 'assign'),
    partStride: (parts?.stride ?? 0) * bytes,
    aSweep: sweepOf('a', lists.rows, lists.depth),
    bSweep: sweepOf('b', lists.columns, lists.depth),
  };
  const ranks: Record<string, number> = {};
  for (const [name, axes] of Object.entries(lists)) {
    ranks[name] = axes.length;
    words[name] = lengthOf(axes);
    axes.forEach((axis, i) => {
      words[`${name}${i}`] = axis.length;
      for (const side of SIDES) words[`${name}${i}${side}`] = axis[side] * bytes;
    });
  }
  let tasks = words.batch!;
  for (const index of INDICES) {
    tasks *= words[`${index}Tasks`] = Math.ceil(words[index]! / span[index]);
    words[`${index}Span`] = span[index];
    words[`${index}Block`] = block[index];
  }
  return prepare(device, {
    addresses: SIDES,
    words,
    tasks,
    work: sizeOf([words.batch!, words.rows! + TILE_ROWS, words.columns! + TILE_ROWS, words.depth! + 4]) / 2,
    emit,
    variant: { element, combine: mode === 'subtract' ? 'sub' : 'add', ranks } as const,
  });
}
