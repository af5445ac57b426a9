import { MessageChannel } from 'node:worker_threads';
import type { Shape } from '@opyard/core';
import type { Position } from './grid.js';

/** Elements in memory, the first at the start of `bytes`. The strides count bytes. */
export interface Strided {
  readonly bytes: Uint8Array;
  readonly strides: readonly number[];
}

/** The strides of packed elements whose axes are stored in the given order, the slowest first. */
export function stridesOf(shape: Shape, width: number, order: readonly number[] = [...shape.keys()]): number[] {
  const strides = shape.map(() => 0);
  for (let at = order.length - 1, stride = width; at >= 0; stride *= shape[order[at--]!]!) strides[order[at]!] = stride;
  return strides;
}

/** The bytes from the first element to the one at a position. */
export const offsetOf = (position: Position, strides: readonly number[]) =>
  position.reduce((sum, at, axis) => sum + at * strides[axis]!, 0);

/** The bytes from the start of a box's first element to the end of its last. */
export const spanOf = (shape: Shape, strides: readonly number[], width: number) =>
  shape.reduce((sum, length, axis) => sum + (length - 1) * strides[axis]!, width);

/** A run this short is copied sooner by a loop than through a view of it. */
const SHORT_RUN = 48;

/** Copies a box of elements of `width` bytes. */
export function copyBox(from: Strided, to: Strided, shape: Shape, width: number): void {
  const axes = [...shape.keys()].filter((axis) => shape[axis]! > 1);
  let run = width;
  while (axes.length > 0 && from.strides[axes.at(-1)!] === run && to.strides[axes.at(-1)!] === run) {
    run *= shape[axes.pop()!]!;
  }
  const [source, target] = [from.bytes, to.bytes];
  (function copy(depth: number, read: number, written: number): void {
    const axis = axes[depth];
    const [count, step, advance] =
      axis === undefined ? [1, 0, 0] : [shape[axis]!, from.strides[axis]!, to.strides[axis]!];
    const innermost = depth >= axes.length - 1;
    for (let left = count; left > 0; left--, read += step, written += advance) {
      if (!innermost) copy(depth + 1, read, written);
      else if (run > SHORT_RUN) target.set(source.subarray(read, read + run), written);
      else for (let i = 0; i < run; i++) target[written + i] = source[read + i]!;
    }
  })(0, 0, 0);
}

/** Sets every element of a box to the same bytes. */
export function fillBox(element: Uint8Array, to: Strided, shape: Shape): void {
  const row = Buffer.alloc((shape.at(-1) ?? 1) * element.length, element);
  const strides = shape.map((_, axis) => (axis === shape.length - 1 ? element.length : 0));
  copyBox({ bytes: row, strides }, to, shape, element.length);
}

/** Bytes of no set value, in a buffer of their own. */
export const allocate = (length: number) => new Uint8Array(Buffer.allocUnsafeSlow(length).buffer as ArrayBuffer);

/** Whether other threads can use the bytes where they lie. */
export const isShared = ({ buffer }: Uint8Array) => buffer instanceof SharedArrayBuffer;

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/**
 * Frees a large buffer at once, by sending it to a closed port. The garbage collector would let many chunks pile up
 * first, which no bound on memory could count.
 */
export function release({ buffer, length }: Uint8Array): void {
  if (length >= 2 ** 16) nowhere.postMessage(null, [buffer as ArrayBuffer]);
}

/** The system clears new memory a page at a time, which takes longer than reading a file into it. So some is kept. */
const MOST_SPARE_BYTES = 2 ** 24;
const spare: Uint8Array[] = [];

/** Lends `work` bytes of no set value. */
export async function withScratch<Result>(
  length: number,
  work: (bytes: Uint8Array) => Promise<Result>,
): Promise<Result> {
  const fitting = spare.findLastIndex((bytes) => bytes.length >= length);
  const bytes = fitting < 0 ? allocate(length) : spare.splice(fitting, 1)[0]!;
  try {
    return await work(bytes.subarray(0, length));
  } finally {
    spare.push(bytes);
    while (spare.reduce((sum, each) => sum + each.length, 0) > MOST_SPARE_BYTES) release(spare.shift()!);
  }
}
