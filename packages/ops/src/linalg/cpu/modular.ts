// Elimination modulo a prime below 2^20. Residues are kept nearest to zero, so float64 holds 2^15 of their products exactly.
import { BufferArg, type KernelContext } from '@opyard/core';
import { MatMul } from '../../products/functions.js';
import type { ColumnMatrix } from './column-matrix.js';

/** What lets MatMul do most of the work on a large matrix. */
export type Products = Pick<KernelContext, 'calc' | 'empty'>;

/** The rows that are eliminated at once. */
const BAND = 16;

/** Much faster than `%`. */
const reduced = (value: number, prime: number) => value - Math.floor(value / prime + 0.5) * prime;

function power(base: number, exponent: number, prime: number): number {
  let result = 1;
  for (; exponent > 0; exponent >>= 1, base = reduced(base * base, prime))
    if (exponent & 1) result = reduced(result * base, prime);
  return result;
}

/** Writes the residues of finite values, each times the same power of two. */
function writeResidues(values: Float64Array, prime: number, target: Float64Array): void {
  const words = new Uint32Array(values.buffer, values.byteOffset, 2 * values.length);
  const powers = new Map<number, number>();
  for (let i = 0; i < values.length; i++) {
    const [low, high] = [words[2 * i]!, words[2 * i + 1]!];
    const exponent = (high >>> 20) & 0x7ff;
    const top = reduced((high & 0xfffff) + (exponent > 0 ? 2 ** 20 : 0), prime);
    if (!powers.has(exponent)) powers.set(exponent, power(2, Math.max(1, exponent), prime));
    target[i] = reduced((high >>> 31 ? -1 : 1) * reduced(top * 2 ** 32 + low, prime) * powers.get(exponent)!, prime);
  }
}

/** Makes the square of some rows on the diagonal an identity, swapping columns where it must. False if they are dependent. */
function clearBand(cells: Float64Array, size: number, start: number, stop: number, prime: number): boolean {
  const reduce = (row: number, from: number, factor: number) => {
    for (let at = row * size + from; at < (row + 1) * size; at++) cells[at] = reduced(factor * cells[at]!, prime);
  };
  for (let k = start; k < stop; k++) {
    const top = k * size;
    reduce(k, k, 1);
    let chosen = k;
    while (chosen < size && cells[top + chosen] === 0) chosen++;
    if (chosen === size) return false;
    for (let at = start * size; chosen > k && at < cells.length; at += size)
      [cells[at + k], cells[at + chosen]] = [cells[at + chosen]!, cells[at + k]!];
    reduce(k, k, power(cells[top + k]!, prime - 2, prime));
    for (let row = start; row < stop; row++) {
      const factor = row === k ? 0 : reduced(cells[row * size + k]!, prime);
      for (let j = k; factor !== 0 && j < size; j++) cells[row * size + j]! -= factor * cells[top + j]!;
    }
  }
  for (let row = start; row < stop; row++) reduce(row, stop, 1);
  return true;
}

/** Whether a prime divides the determinant of a finite matrix, once that is scaled to whole numbers. */
export function dividesDeterminant(prime: number, a: ColumnMatrix, products?: Products): boolean {
  const size = a.rows;
  using matrix = size > 4 * BAND ? products?.empty([size, size], 'float64') : undefined;
  const cells = matrix ? new BufferArg(matrix).array('cpu', 'float64') : new Float64Array(size * size);
  writeResidues(a.cells, prime, cells);
  if (!matrix) return !clearBand(cells, size, 0, size, prime);

  const { calc, empty } = products!;
  for (let start = 0, stop = BAND; stop < size; start = stop, stop += BAND) {
    if (!clearBand(cells, size, start, stop, prime)) return true;
    using multiples = empty([size - stop, BAND], 'float64');
    const negated = new BufferArg(multiples).array('cpu', 'float64');
    for (let i = stop, at = 0; i < size; i++)
      for (let j = start; j < stop; j++) negated[at++] = reduced(-cells[i * size + j]!, prime);
    using band = matrix.slice([start, stop], [stop, size]).copy();
    calc(MatMul, [multiples, band], [new BufferArg(matrix.slice([stop, size], [stop, size]), 'add')]);
  }
  return !clearBand(cells, size, BAND * Math.floor((size - 1) / BAND), size, prime);
}
