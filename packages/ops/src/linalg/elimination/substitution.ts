// Triangular systems. Halving them leaves nearly all the work to MatMul.
import { BufferArg, type Tensor } from '@opyard/core';
import { Tiles } from '../../primitives/functions.js';
import { MatMul } from '../../products/functions.js';
import { capacityFor, middleOf, part, sidesOf, type Work } from './work.js';

/** The entries of a matrix that are read. With `unit`, its diagonal counts as ones. */
export interface Triangle {
  readonly matrix: Tensor;
  readonly lower: boolean;
  readonly unit: boolean;
}

// One thread solves one column, so neighbours read the same entry of the triangle together.
const SUBSTITUTION = `(t, b, known, [z, top, column]) => {
  const n = t.shape[1];
  let x = zeros([N], t.dtype);
  for (let step = 0; step < n; step++) {
    const i = lower ? step : n - 1 - step, first = lower ? 0 : i + 1;
    let rest = b.at(z, i, column) - known.at(z, i, column);
    for (let j = 0; j < step; j++) rest -= t.at(z, i, first + j) * x.at(first + j);
    x.set(i, unit ? rest : rest / t.at(z, i, i));
  }
  return x.reshape([1, N, 1]);
}`;

/** Writes the `x` of t @ x = b - known, for a triangle of at most `capacity` rows. */
export function substitute(
  { calc }: Work,
  { matrix, lower, unit }: Triangle,
  [b, known, x]: readonly [Tensor, Tensor, Tensor],
  capacity: number,
): void {
  calc(Tiles, [matrix, b, known], [x], {
    code: SUBSTITUTION,
    shape: x.shape,
    tile: [1, capacity, 1],
    sizes: { N: capacity },
    constants: { lower, unit },
  });
}

/** The x of t @ x = b. */
export function solveTriangle(work: Work, triangle: Triangle, b: Tensor): Tensor {
  const { matrix, lower } = triangle;
  const [, size] = sidesOf(b);
  const block = work.blocks.triangle;
  const capacity = size <= 4 ? capacityFor(size) : block;
  const x = work.empty(b.shape, work.dtype);
  // MatMul can add to its output but not subtract, so the products with the rows that are solved gather here.
  using known = work.empty(b.shape, work.dtype);
  function solveRows(start: number, stop: number): void {
    if (stop - start <= block) {
      const rows = [start, stop] as const;
      const own = { ...triangle, matrix: part(matrix, rows, rows) };
      return substitute(work, own, [part(b, rows), part(known, rows), part(x, rows)], capacity);
    }
    const middle = start + middleOf(stop - start, block);
    const [top, bottom] = [[start, middle] as const, [middle, stop] as const];
    const [first, second] = lower ? [top, bottom] : [bottom, top];
    solveRows(...first);
    work.calc(MatMul, [part(matrix, second, first), part(x, first)], [new BufferArg(part(known, second), 'add')]);
    solveRows(...second);
  }
  if (x.size > 0) solveRows(0, size);
  return x;
}
