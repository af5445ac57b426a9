// The Functions that rest on LU, and SolveTriangular.
import type { Kernel } from '@opyard/core';
import { Det, Inverse, Lu, Solve, SolveTriangular } from '@opyard/ops';
import type { Library } from '../library/index.js';
import type { Matrix } from '../library/lapack.js';
import { turned } from '../products/multiply.js';
import { Doubtful, LEAST_ENTRIES, batchedKernel, sidesOf } from './batched-kernel.js';
import { copyRows, copyUpper, diagonalOf, magnitude, setUnitDiagonal } from './entries.js';

/** A pivot above this part of the greatest entry is no rounding error. */
const SUSPECT = 2 ** -26;

/** The library multiplies by the reciprocals of pivots, so both must be far from overflow. */
const isModerate = (size: number) => size > 2 ** -400 && size < 2 ** 400;

/** Factors a matrix that is plainly of full rank. */
function factor({ lapack }: Library, a: Matrix): Int32Array {
  const greatest = magnitude(a.cells);
  if (!isModerate(greatest)) throw new Doubtful();
  const swaps = lapack.lu(a);
  if (!diagonalOf(a).every((pivot) => Math.hypot(...pivot) > SUSPECT * greatest)) throw new Doubtful();
  return swaps;
}

/** The product of the pivots. Its exponent is kept apart, since a running product may overflow where the whole does not. */
function determinant(lu: Matrix, swaps: Int32Array): number[] {
  let [real, imaginary, exponent] = [1, 0, 0];
  diagonalOf(lu).forEach(([x, y], k) => {
    [real, imaginary] = [real * x - imaginary * y, real * y + imaginary * x];
    const own = Math.round(Math.log2(Math.hypot(real, imaginary)));
    const by = (swaps[k] === k + 1 ? 1 : -1) * 2 ** -own;
    [real, imaginary, exponent] = [real * by, imaginary * by, exponent + own];
  });
  // Past these, every result is zero or infinite, and the thirds stay finite.
  const whole = Math.max(-3000, Math.min(exponent, 3000));
  const third = Math.trunc(whole / 3);
  return [real, imaginary].slice(0, lu.parts).map((part) => part * 2 ** third * 2 ** third * 2 ** (whole - 2 * third));
}

/** For each row of a matrix, the row of l that stands for it. */
function placesOf(swaps: Int32Array, rows: number): number[] {
  const order = Array.from({ length: rows }, (_, row) => row);
  swaps.forEach((other, k) => ([order[k], order[other - 1]] = [order[other - 1]!, order[k]!]));
  const places = order.slice();
  order.forEach((row, place) => (places[row] = place));
  return places;
}

export const eliminationKernels = (library: Library): Kernel[] => [
  ...batchedKernel(library, Solve, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, inputs) {
      const [a, b] = [batch.read(inputs[0]), batch.read(inputs[1])];
      batch.each((i) => library.lapack.solve(a.at(i), factor(library, a.at(i)), b.at(i)));
      return [b];
    },
  }),

  ...batchedKernel(library, Inverse, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices]) {
      const [a, y] = [batch.read(matrices), batch.zeros(...sidesOf(matrices))];
      batch.each((i) => {
        setUnitDiagonal(y.at(i));
        library.lapack.solve(a.at(i), factor(library, a.at(i)), y.at(i));
      });
      return [y];
    },
  }),

  ...batchedKernel(library, Det, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices]) {
      const [a, y] = [batch.read(matrices), batch.zeros(1, 1)];
      batch.each((i) => y.at(i).cells.set(determinant(a.at(i), factor(library, a.at(i)))));
      return [y];
    },
  }),

  ...batchedKernel(library, Lu, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices], { pIndices }) {
      const [[rows, columns], a] = [sidesOf(matrices), batch.read(matrices)];
      const inner = Math.min(rows, columns);
      const p = batch.zeros(rows, pIndices ? 1 : rows, 'float64');
      const [l, u] = [batch.zeros(rows, inner), batch.zeros(inner, columns)];
      batch.each((i) => {
        const { cells } = p.at(i);
        const places = placesOf(factor(library, a.at(i)), rows);
        if (pIndices) cells.set(places);
        else places.forEach((place, row) => (cells[place * rows + row] = 1));
        copyRows(a.at(i), l.at(i), (column) => [column + 1, rows]);
        setUnitDiagonal(l.at(i));
        copyUpper(a.at(i), u.at(i));
      });
      return [p, l, u];
    },
  }),

  ...batchedKernel(library, SolveTriangular, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices, given], config) {
      // The columns of a transpose are the rows that this routine takes.
      const [a, b, [size, sides]] = [batch.borrowTransposes(matrices), batch.read(turned(given)), sidesOf(given)];
      batch.each((i) => {
        const triangle = a.at(i);
        if (!config.unitDiagonal && !diagonalOf(triangle).every((pivot) => isModerate(Math.hypot(...pivot))))
          throw new Doubtful();
        library.solveTriangle({ ...config, size, sides, parts: triangle.parts }, triangle.cells, b.at(i).cells);
      });
      return [b.tensor];
    },
  }),
];
