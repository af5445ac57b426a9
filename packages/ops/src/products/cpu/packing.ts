// Copies a block of a factor into panels, in the order in which the tiles read it: [panel][depth][lane].
import { bytesOf } from '@opyard/core';
import { LANES, add, gather, inLocals, load, loadDense, min, mul, op, storeDense, transposed } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Lanes } from '@opyard/cpu';
import type { Element } from './contraction.js';
import { ENTRY_BYTES, entryAt, fourOffsets, isRun } from './offsets.js';

/** A block of a factor. Its lanes are rows for `a`, and columns for `b`. */
export interface Block {
  readonly source: Expr;
  readonly laneTable: Expr;
  readonly lanes: Expr;
  readonly depthTable: Expr;
  /** A multiple of four. */
  readonly depth: Expr;
  /** How much of the depth to copy for all lanes before going on, so that the source is read in long runs. */
  readonly sweep: Expr;
  readonly panels: Expr;
  /** The lanes of one panel: four or eight. */
  readonly width: number;
}

/** Emits the copy, four lanes by four steps at a time: as they are, turned or gathered, as the offsets allow. */
export function pack(fn: FunctionBuilder, element: Element, block: Block): void {
  const { source, laneTable, lanes, depthTable, depth, sweep, panels, width } = block;
  const bytes = bytesOf(element);
  const step = width * bytes;
  const wholePanels = op('i32.and', add(lanes, width - 1), -width);

  fn.for(0, depth, sweep, (first) => {
    const from = fn.let(entryAt(depthTable, first));
    const to = fn.let(entryAt(depthTable, min(add(first, sweep), depth)));
    fn.for(0, wholePanels, LANES, (lane) => {
      const entry = fn.let(entryAt(laneTable, lane));
      const cells = add(mul(op('i32.and', lane, -width), depth), op('i32.and', lane, width - 1));
      const target = fn.let(add(panels, mul(add(cells, mul(first, width)), bytes)));
      const store = (steps: readonly Lanes[]) =>
        steps.forEach((value, i) => storeDense(fn, element, value, add(target, i * step)));
      const eachFourSteps = (body: (steps: Expr) => void) =>
        fn.for(from, to, LANES * ENTRY_BYTES, (steps) => {
          body(steps);
          fn.increment(target, LANES * step);
        });
      const dense = (address: Expr) => loadDense(fn, element, address);

      const straight = () => {
        const start = fn.let(add(source, load('i32.load', entry)));
        eachFourSteps((steps) => store(fourOffsets(steps).map((offset) => dense(add(start, offset)))));
      };
      const apart = () => {
        const starts = inLocals(
          fn,
          fourOffsets(entry).map((offset) => add(source, offset)),
        );
        const addresses = (offset: Expr) => {
          const once = fn.let(offset);
          return starts.map((start) => add(start, once));
        };
        eachFourSteps((steps) =>
          fn.if(
            isRun(steps, bytes),
            () => store(transposed(fn, addresses(load('i32.load', steps)).map(dense))),
            () => store(fourOffsets(steps).map((offset) => gather(fn, element, addresses(offset)))),
          ),
        );
      };
      fn.if(isRun(entry, bytes), straight, apart);
    });
  });
}
