import { OpyardError, bytesOf, type Cell, type Loop } from '@opyard/core';
import { pagesOf, windowsOf } from './windows.js';

/** The slot of the buffer that surplus inputs are copied into. */
export const GATHERED = -2;

/** One input's window, and its place in the gathered buffer. */
export interface Move {
  readonly slot: number;
  readonly from: number;
  readonly to: number;
  readonly size: number;
}

/** Makes a loop fit `bindings` storage buffers, by reading its smallest inputs from one buffer that they are copied to. */
export function gather(loop: Loop, bindings: number, limit: number): { loop: Loop; moves: Move[] } {
  const windows = [...windowsOf(loop)];
  const pages = (size: number) => (size ? pagesOf({ offset: 0, size }, limit).length : 0);
  const written = new Set(loop.operands.flatMap(({ role, slot }) => (role === 'output' ? slot : [])));
  const candidates = windows.filter(([slot]) => !written.has(slot)).sort(([, a], [, b]) => b.size - a.size);
  const moves: Move[] = [];
  let direct = windows.reduce((sum, [, { size }]) => sum + pages(size), 0);
  for (let to = 0; direct + pages(to) > bindings;) {
    const [slot, window] = candidates.pop() ?? [];
    if (!window) {
      const reason = `It needs ${direct + pages(to)} GPU bindings of up to ${limit} bytes (maxStorageBufferBindingSize)`;
      throw new OpyardError(
        'LIMIT',
        `${reason}, and has ${bindings} (maxStorageBuffersPerShaderStage). Use fewer or smaller tensors.`,
      );
    }
    moves.push({ slot: slot!, from: window.offset, to, size: window.size });
    direct -= pages(window.size);
    to += window.size;
  }
  if (moves.length === 0) return { loop, moves };

  const shifts = new Map(moves.map(({ slot, from, to }) => [slot, to - from]));
  function moved<Part extends { slot: number; cell: Cell; offset: number; extent?: readonly number[] }>(
    part: Part,
  ): Part {
    if (!shifts.has(part.slot)) return part;
    const cells = shifts.get(part.slot)! / bytesOf(part.cell);
    return { ...part, slot: GATHERED, offset: part.offset + cells, extent: part.extent?.map((end) => end + cells) };
  }
  const operands = loop.operands.map(moved);
  return {
    moves,
    loop: loop.kind === 'map' ? { ...loop, operands, lookups: loop.lookups.map(moved) } : { ...loop, operands },
  };
}
