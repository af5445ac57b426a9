import { bytesOf, type Cell } from '@opyard/core';
import { pagesOf, windowsOf, type Reach } from './windows.js';
import type { AnyLoop } from './team-plan.js';

/** The slot of the buffer that surplus operands are copied into. */
export const GATHERED = -2;

/** One slot's window, and its place in the gathered buffer. */
export interface Move {
  readonly slot: number;
  readonly from: number;
  readonly to: number;
  readonly size: number;
  /** True if the loop writes it, so that it is copied back. */
  readonly written: boolean;
}

/** A loop, what is copied for it, and the bindings that it then needs. */
export interface Gathering {
  readonly loop: AnyLoop;
  readonly moves: readonly Move[];
  readonly bindings: number;
}

interface Placed {
  readonly slot: number;
  readonly cell: Cell;
  readonly offset: number;
  readonly extent?: readonly number[];
}

/** A loop with each operand and lookup replaced. */
export function relocated(loop: AnyLoop, move: <Part extends Placed>(part: Part) => Part): AnyLoop {
  const operands = loop.operands.map(move);
  return loop.kind === 'map' ? { ...loop, operands, lookups: loop.lookups.map(move) } : { ...loop, operands };
}

/** Brings a loop down to `bindings`, if it can: its smallest inputs, and then outputs, share one that they are copied to. */
export function gather(loop: AnyLoop, bindings: number, reach: Reach): Gathering {
  const [windows, bound] = [windowsOf(loop), windowsOf(loop, reach)];
  const pages = (size: number) => (size ? pagesOf({ offset: 0, size }, reach.limit).length : 0);
  const outputs = new Set(loop.operands.flatMap(({ role, slot }) => (role === 'output' ? slot : [])));
  const candidates = Array.from(windows, ([slot, window]) => ({ ...window, slot, written: outputs.has(slot) })).sort(
    (a, b) => Number(b.written) - Number(a.written) || b.size - a.size,
  );
  const moves: Move[] = [];
  let direct = [...bound.values()].reduce((sum, { size }) => sum + pages(size), 0);
  let to = 0;
  while (direct + pages(to) > bindings && candidates.length > 0) {
    const { slot, offset, size, written } = candidates.pop()!;
    moves.push({ slot, from: offset, to, size, written });
    direct -= pages(bound.get(slot)!.size);
    to += size;
  }
  if (moves.length === 0) return { loop, moves, bindings: direct };

  const shifts = new Map(moves.map(({ slot, from, to }) => [slot, to - from]));
  return {
    moves,
    bindings: direct + pages(to),
    loop: relocated(loop, (part) => {
      if (!shifts.has(part.slot)) return part;
      const cells = shifts.get(part.slot)! / bytesOf(part.cell);
      return { ...part, slot: GATHERED, offset: part.offset + cells, extent: part.extent?.map((end) => end + cells) };
    }),
  };
}
