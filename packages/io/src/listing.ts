// Values as text for people, in rows and columns as NumPy prints them.
import { decodeArray, encodeArray, isHalf, partsOf, realOf, sizeOf } from '@opyard/core';
import type { DType, Shape, TypedArray } from '@opyard/core';

/** As in NumPy, an array of more elements than this shows only the edges of each axis. */
const SHOWN_WHOLE = 1000;
const EDGE = 3;

/** What {@link listValues} takes. */
export interface ListingOptions {
  /** The indices to show along an axis. A string among them is printed in place of those that are left out. */
  readonly shown?: (length: number, axis: number) => readonly (number | string)[];
  /** The text of a number, or of one part of a complex one. */
  readonly spell?: (value: number | bigint, dtype: DType) => string;
}

/** The fewest digits that tell a value from its neighbours in its dtype. */
function shortest(value: number | bigint, dtype: DType): string {
  if (dtype === 'bool') return String(value !== 0);
  if (Object.is(value, -0)) return '-0';
  const real = realOf(dtype);
  if (typeof value === 'bigint' || (!isHalf(real) && real !== 'float32')) return String(value);
  const shorter = Float64Array.from({ length: 9 }, (_, digits) => Number(value.toPrecision(digits + 1)));
  const rounded = decodeArray(encodeArray(shorter, real), real);
  return String(shorter.find((_, i) => rounded[i] === value) ?? value);
}

function edgesOf(length: number, abridged: boolean): (number | string)[] {
  const run = (start: number, count: number) => Array.from({ length: count }, (_, i) => start + i);
  return abridged && length > 2 * EDGE ? [...run(0, EDGE), '...', ...run(length - EDGE, EDGE)] : run(0, length);
}

/** What `tensor.read()` gave, as the command line prints it. `spec` is that tensor, or its shape and dtype. */
export function listValues(
  values: TypedArray,
  { shape, dtype }: { readonly shape: Shape; readonly dtype: DType },
  { shown = (length) => edgesOf(length, sizeOf(shape) > SHOWN_WHOLE), spell = shortest }: ListingOptions = {},
): string {
  if (sizeOf(shape) === 0) return '[]';
  const part = (i: number) => spell(values[i]!, dtype);
  let width = 0;
  function block(axis: number, at: number): string {
    if (axis === shape.length) {
      const text = partsOf(dtype) === 1 ? part(at) : `${part(2 * at)}${part(2 * at + 1).replace(/^(?!-)/, '+')}j`;
      width = Math.max(width, text.length);
      return shape.length > 1 ? text.padStart(width) : text;
    }
    const items = shown(shape[axis]!, axis).map((index) =>
      typeof index === 'string' ? index : block(axis + 1, at * shape[axis]! + index),
    );
    const below = shape.length - 1 - axis;
    return `[${items.join(below ? `,${'\n'.repeat(Math.min(below, 2))}${' '.repeat(axis + 1)}` : ', ')}]`;
  }
  // The first pass finds the width of the columns.
  block(0, 0);
  return block(0, 0);
}
