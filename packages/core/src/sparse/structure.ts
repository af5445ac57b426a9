// A sparse matrix's structure as one int32 array: indptr and indices as given, then the same for the other format,
// then where each entry of that other format is in the values. With both, every product gathers and none scatters.
import { OpyardError, describeValue, dtypeOfArray } from '@opyard/compiler';

/** Whole numbers, in an array or a typed array. */
export type IndexData = ArrayLike<number | bigint>;

/** The counts of a structure: its compressed lines (rows for CSR), the lines across them, and its entries. */
export interface Extent {
  readonly lines: number;
  readonly across: number;
  readonly nnz: number;
}

/** Where each part of a structure starts and ends. */
export function partsOfStructure({ lines, across, nnz }: Extent) {
  let end = 0;
  const next = (length: number) => [end, (end += length)] as const;
  return {
    indptr: next(lines + 1),
    indices: next(nnz),
    crossIndptr: next(across + 1),
    crossIndices: next(nnz),
    order: next(nnz),
    length: end,
  };
}

/** Returns an index array given by a user, or says what is wrong with it. */
export function checkIndexData(name: string, data: unknown): IndexData {
  if (Array.isArray(data) || dtypeOfArray(data)) return data as IndexData;
  throw new OpyardError('BAD_ARGUMENT', `'${name}' is an array of whole numbers, not ${describeValue(data)}.`);
}

function wholeAt(name: string, data: IndexData, i: number): number {
  const value = data[i];
  if (Number.isInteger(value) || typeof value === 'bigint') return Number(value);
  throw new OpyardError('BAD_ARGUMENT', `${name}[${i}] is ${describeValue(value)}, not a whole number.`);
}

/** Validates `indptr` and `indices`, and gives the structure with the most entries that a line has, each way. */
export function buildStructure(extent: Extent, givenIndptr: IndexData, givenIndices: IndexData) {
  const { lines, across, nnz } = extent;
  const parts = partsOfStructure(extent);
  const words = new Int32Array(parts.length);
  const part = (name: Exclude<keyof typeof parts, 'length'>) => words.subarray(...parts[name]);
  const [indptr, indices, crossIndptr] = [part('indptr'), part('indices'), part('crossIndptr')];
  const [crossIndices, order] = [part('crossIndices'), part('order')];
  const longest: [along: number, across: number] = [0, 0];

  for (let line = 0, previous = 0; line <= lines; line++) {
    const start = wholeAt('indptr', givenIndptr, line);
    if (start < previous || start > (line === 0 ? 0 : nnz) || (line === lines && start !== nnz)) {
      const rule = `it must rise from 0 to the number of indices, ${nnz}, and never fall`;
      throw new OpyardError('OUT_OF_RANGE', `indptr[${line}] is ${start}, but ${rule}.`);
    }
    longest[0] = Math.max(longest[0], start - previous);
    indptr[line] = previous = start;
  }
  for (let entry = 0; entry < nnz; entry++) {
    const index = wholeAt('indices', givenIndices, entry);
    if (index < 0 || index >= across) {
      throw new OpyardError('OUT_OF_RANGE', `indices[${entry}] is ${index}, outside an axis of length ${across}.`);
    }
    indices[entry] = index;
    crossIndptr[index]!++;
  }

  // A counting sort: each count becomes the end of its line, and falls to the start as the line fills from behind.
  for (let line = 0, end = 0; line <= across; line++) {
    longest[1] = Math.max(longest[1], crossIndptr[line]!);
    crossIndptr[line] = end += crossIndptr[line]!;
  }
  for (let line = lines - 1; line >= 0; line--) {
    for (let entry = indptr[line + 1]! - 1; entry >= indptr[line]!; entry--) {
      const place = --crossIndptr[indices[entry]!]!;
      crossIndices[place] = line;
      order[place] = entry;
    }
  }
  return { words, longest };
}
