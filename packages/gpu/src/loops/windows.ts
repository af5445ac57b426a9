// The part of each buffer that a loop touches, and what to do when that is more than the adapter can bind.
import { POSITION, bytesOf, extentOf, partOf, sizeOf, type Operand } from '@opyard/core';
import type { Window } from '../commands/command.js';
import type { AnyLoop } from './team-plan.js';

/** A binding starts at a multiple of this. Buffers are multiples of it too, so a window can always end on one. */
const ALIGNMENT = 256;
/** Shaders number a loop's points in 32 bits, with room for the threads past its end. */
const MAX_POINTS = 2 ** 31;

/** The lowest and the highest cell that an operand touches. */
function cellsOf(
  loop: AnyLoop,
  { role, offset, strides, step, reach = [0, 0], extent = [0, Infinity] }: Operand,
): [number, number] {
  if (loop.kind === 'team') {
    const [low, high] = extentOf(offset, loop.shape, strides);
    return [Math.max(extent[0], low + reach[0]), Math.min(extent[1], high + reach[1])];
  }
  const walks = loop.kind !== 'map' && (role === 'input' || loop.kind === 'scan') && role !== 'carry';
  if (!walks) return extentOf(offset, loop.shape, strides);
  // The last segment of an axis may be short, so the walk is measured as one, from the first start to the last end.
  const start = loop.operands.find((each) => each.role === 'start')!;
  const [first, last] = extentOf(start.offset, loop.shape, start.strides);
  const across = strides.map((stride, axis) => stride - start.strides[axis]! * step);
  return extentOf(offset, [...loop.shape, Math.min(loop.length, last + loop.segment) - first], [...across, step]);
}

/** What one binding can show: at most `limit` bytes, and nothing across a multiple of `seam`. */
export interface Reach {
  readonly limit: number;
  readonly seam: number;
}

/** The window of each slot that a loop uses. With a reach, one that crosses a seam starts on a page, so no page does. */
export function windowsOf(loop: AnyLoop, reach?: Reach): Map<number, Window> {
  const ranges = [
    ...loop.operands.flatMap((each) => (each.slot === POSITION ? [] : { ...each, extent: cellsOf(loop, each) })),
    ...(loop.kind === 'map' ? loop.lookups : []),
  ];
  const windows = new Map<number, Window>();
  for (const { slot, cell, extent } of ranges) {
    const known = windows.get(slot);
    const offset = Math.min(
      known?.offset ?? Infinity,
      ALIGNMENT * Math.floor((Math.max(0, extent[0]) * bytesOf(cell)) / ALIGNMENT),
    );
    const end = Math.max(
      known ? known.offset + known.size : 0,
      ALIGNMENT * Math.ceil(((extent[1] + 1) * bytesOf(cell)) / ALIGNMENT),
    );
    windows.set(slot, { offset, size: Math.max(ALIGNMENT, end - offset) });
  }
  for (const [slot, { offset, size }] of windows) {
    if (!reach || (offset % reach.seam) + size <= reach.seam) continue;
    const lead = offset % pageOf(reach.limit);
    windows.set(slot, { offset: offset - lead, size: size + lead });
  }
  return windows;
}

/** The bytes of one binding, where a window takes several. A power of two, so that finding the page is a shift. */
export const pageOf = (limit: number): number => 2 ** Math.floor(Math.log2(limit));

/** A window as bindings of at most `limit` bytes. */
export function pagesOf({ offset, size }: Window, limit: number): Window[] {
  if (size <= limit) return [{ offset, size }];
  const page = pageOf(limit);
  return Array.from({ length: Math.ceil(size / page) }, (_, i) => ({
    offset: offset + i * page,
    size: Math.min(page, size - i * page),
  }));
}

function excessOf(loop: AnyLoop, limit: number): number {
  return Array.from(windowsOf(loop).values()).reduce((sum, { size }) => sum + (size > limit ? size : 0), 0);
}

/** Halves a loop for as long as that brings its windows nearer the limit. What cannot shrink is left to be paged. */
export function split(loop: AnyLoop, limit: number): AnyLoop[] {
  const excess = excessOf(loop, limit);
  const crowded = sizeOf(loop.shape) > MAX_POINTS;
  if (excess === 0 && !crowded) return [loop];
  const options = loop.shape.flatMap((length, axis) => {
    // Cut at a multiple of 16 where there is one, so that vector access stays aligned.
    const middle = 16 * Math.floor(length / 32) || length >> 1;
    if (middle === 0) return [];
    const halves = [partOf(loop, axis, 0, middle), partOf(loop, axis, middle, length)];
    return { halves, excess: Math.max(...halves.map((half) => excessOf(half, limit))) };
  });
  const [best] = options.sort((a, b) => a.excess - b.excess);
  if (!best || (!crowded && best.excess > excess - limit / 4)) return [loop];
  return best.halves.flatMap((half) => split(half, limit));
}
