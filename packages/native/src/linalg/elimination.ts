// The Functions that rest on LU, and SolveTriangular.
import { sizeOf, type Kernel, type Shape, type Tensor } from '@opyard/core';
import { Det, Inverse, Lu, Solve, SolveTriangular } from '@opyard/ops';
import type { Library } from '../library/index.js';
import type { Matrix } from '../library/lapack.js';
import { turned } from '../products/multiply.js';
import type { Batch } from './batch.js';
import { Doubtful, LEAST_ENTRIES, batchedKernel, sidesOf } from './batched-kernel.js';
import { diagonalOf, setUnitDiagonal } from './entries.js';

/** A pivot above this part of the greatest entry is no rounding error. */
const SUSPECT = 2 ** -26;

/** The library multiplies by the reciprocals of pivots, so both must be far from overflow. */
const isModerate = (size: number) => size > 2 ** -400 && size < 2 ** 400;

/** Factors a copy of matrices that are plainly of full rank, and hands each to `use`. Returns the factors. */
function factorEach(
  { lapack }: Library,
  batch: Batch,
  matrices: Tensor,
  use: (index: number, lu: Matrix, swaps: Int32Array) => void,
) {
  const a = batch.read(matrices);
  const magnitudes = batch.magnitudes(a);
  if (!magnitudes.every(isModerate)) throw new Doubtful();
  batch.each((i) => {
    const lu = a.at(i);
    const swaps = lapack.lu(lu);
    if (!diagonalOf(lu).every((pivot) => Math.hypot(...pivot) > SUSPECT * magnitudes[i]!)) throw new Doubtful();
    use(i, lu, swaps);
  });
  return a;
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

/** For each member of a batch of the shape `own`, those of the whole batch that it is broadcast to. */
function sharersOf(own: Shape, whole: Shape): number[][] {
  const sharers = Array.from({ length: sizeOf(own) }, (): number[] => []);
  for (let member = 0, count = sizeOf(whole); member < count; member++) {
    let [index, rest, stride] = [0, member, 1];
    for (let axis = -1; axis >= -own.length; stride *= own.at(axis--)!) {
      index += (rest % own.at(axis)!) * stride;
      rest = Math.floor(rest / whole.at(axis)!);
    }
    sharers[index]!.push(member);
  }
  return sharers;
}

export const eliminationKernels = (library: Library): Kernel[] => [
  ...batchedKernel(library, Solve, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices, given]) {
      const [b, own] = [batch.read(given), batch.ownTo(matrices)];
      const sharers = sharersOf(own.shape, batch.shape);
      factorEach(library, own, matrices, (i, lu, swaps) => {
        for (const member of sharers[i]!) library.lapack.solve(lu, swaps, b.at(member));
      });
      return [b];
    },
  }),

  ...batchedKernel(library, Inverse, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices]) {
      const y = batch.zeros(...sidesOf(matrices));
      factorEach(library, batch, matrices, (i, lu, swaps) => {
        setUnitDiagonal(y.at(i));
        library.lapack.solve(lu, swaps, y.at(i));
      });
      return [y];
    },
  }),

  ...batchedKernel(library, Det, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices]) {
      const y = batch.zeros(1, 1);
      factorEach(library, batch, matrices, (i, lu, swaps) => y.at(i).cells.set(determinant(lu, swaps)));
      return [y];
    },
  }),

  ...batchedKernel(library, Lu, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices], { pIndices }) {
      const [rows] = sidesOf(matrices);
      const places = batch.zeros(rows, 1, 'float64');
      const a = factorEach(library, batch, matrices, (i, _, swaps) => places.at(i).cells.set(placesOf(swaps, rows)));
      const spread = { tensor: places.tensor.broadcastTo([...batch.shape, rows, rows]) };
      const p = pIndices ? places : batch.mapped(spread, '(place, i, j) => place === j ? 1 : 0');
      return [p, batch.mapped(a, '(x, i, j) => i > j ? x : i === j ? 1 : 0'), batch.upper(a)];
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
