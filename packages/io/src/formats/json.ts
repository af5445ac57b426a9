import { OpyardError, decodeArray, messageOf, partsOf, type Shape } from '@opyard/core';
import { badFile, quoted, type Format, type StoredArray } from '../format.js';
import { LOSES_DIGITS, losesDigits, spell } from './digits.js';

const NOT_FINITE = ['NaN', 'Infinity', '-Infinity'];
/** Deeper than any tensor, and shallow enough for the stack. */
const DEEPEST = 64;

/** One number as JSON. NaN and the infinities, which JSON lacks, become strings. */
export const jsonNumber = (value: number | bigint): string =>
  NOT_FINITE.includes(String(value)) ? `"${value}"` : spell(value);

function parse(text: string): unknown {
  const long = text.match(/(?<![\d.])-?\d{16,}(?![\d.e])/gi)?.find(losesDigits);
  if (long) throw badFile(`${quoted(long)} ${LOSES_DIGITS}`);
  try {
    // Python writes these bare.
    return JSON.parse(text.replace(/(?<!["\w-])(NaN|-?Infinity)\b/g, '"$1"'));
  } catch (error) {
    throw badFile(`It is not JSON: ${messageOf(error).replace(/\p{Cc}+/gu, ' ')}`);
  }
}

const isNumber = (item: unknown) => ['number', 'boolean'].includes(typeof item) || NOT_FINITE.includes(item as string);

function describe(item: unknown): string {
  if (Array.isArray(item)) return `an array of ${item.length}`;
  if (typeof item === 'string') return quoted(item);
  return item instanceof Object ? 'an object' : JSON.stringify(item);
}

function flatten(item: unknown, shape: Shape, path: number[], values: number[]): void {
  const length = shape[path.length];
  if (Array.isArray(item) && item.length === length) {
    item.forEach((inner, i) => flatten(inner, shape, [...path, i], values));
  } else if (length === undefined && isNumber(item)) {
    values.push(Number(item));
  } else {
    const place = path.length ? `Item ${path.map((i) => `[${i}]`).join('')}` : 'It';
    const wanted = length === undefined ? 'a number' : `an array of ${length}`;
    throw badFile(`${place} is ${describe(item)}, where ${wanted} belongs.`);
  }
}

function read(bytes: Uint8Array): StoredArray {
  const root = parse(new TextDecoder().decode(bytes));
  const shape: number[] = [];
  for (let item = root; Array.isArray(item) && shape.length < DEEPEST; item = item[0]) shape.push(item.length);
  const values: number[] = [];
  flatten(root, shape, [], values);
  return { dtype: 'float64', shape, data: Float64Array.from(values) };
}

/** Nested JSON arrays of numbers, read as float64. */
export const json: Format = {
  outline: (source) => ({ dtype: 'float64', shape: read(source.read(0, source.size)).shape }),
  read,

  write({ dtype, shape, data }) {
    if (partsOf(dtype) === 2) throw new OpyardError('DTYPE_MISMATCH', `A JSON array cannot hold ${dtype}. Use .npy.`);
    const values = decodeArray(data, dtype);
    let next = 0;
    const nest = (axis: number): string =>
      axis === shape.length
        ? jsonNumber(values[next++]!)
        : `[${Array.from({ length: shape[axis]! }, () => nest(axis + 1)).join(',')}]`;
    return new TextEncoder().encode(`${nest(0)}\n`);
  },
};
