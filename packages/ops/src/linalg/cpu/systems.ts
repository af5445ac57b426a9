import type { AnyFunction } from '@opyard/core';
import { LuDecomposition, type AbstractMatrix, type Matrix } from 'ml-matrix';
import { Det, Inverse, Solve } from '../functions.js';
import { SINGULAR } from '../elimination/methods.js';
import { Unsuitable, overBatch, type Matrices, type Result } from './batches.js';
import { identity, type ColumnMatrix } from './column-matrix.js';
import { complexDeterminant, determinant } from './determinants.js';
import { magnitude, scale } from './scaling.js';
import { isSingular } from './singularity.js';

/**
 * Scales `a` in place if its elimination could overflow or run on subnormals, and no entry loses a bit by it.
 * Returns the exponent that undoes it.
 */
function awayFromEnds({ cells }: ColumnMatrix): number {
  const greatest = magnitude(cells);
  const high = greatest > 2 ** 1000 && cells.every((value) => (value / 2 ** 24) * 2 ** 24 === value);
  const exponent = high ? 24 : greatest < 2 ** -900 ? -200 : 0;
  scale(cells, -exponent);
  return exponent;
}

function solve(a: ColumnMatrix, b: ColumnMatrix): Matrix {
  scale(b.cells, -awayFromEnds(a));
  const lu = new LuDecomposition(a);
  if (isSingular(a, lu)) throw new Unsuitable(SINGULAR.fault);
  // It reads any matrix, though its declaration asks for a Matrix.
  return lu.solve(b as AbstractMatrix as Matrix);
}

/** Solve, Inverse and Det of one matrix, which hold to the ends of float64's range. */
export const SYSTEMS = new Map<AnyFunction, (matrices: Matrices, config: object, complex: boolean) => Result[]>([
  [Solve, ([a, b]) => [solve(a, b)]],
  [Inverse, ([a]) => [solve(a, identity(a.rows))]],
  [
    Det,
    ([a], _, complex) => {
      const exponent = awayFromEnds(a) * a.rows;
      return [complex ? complexDeterminant(a, exponent / 2) : determinant(a, exponent)];
    },
  ],
]);

/** Their kernels. */
export const systemKernels = [...SYSTEMS].map(([fn, compute]) => overBatch(fn, compute as never));
