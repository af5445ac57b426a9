// The triangular solver of BLAS, by its C interface, which takes rows as they lie in a tensor.
import type { LibraryHandle } from 'koffi';
import { ROW_MAJOR, TRANSPOSITIONS, expectSafe, isCount } from './blas.js';

const [UPPER, LOWER, OWN_DIAGONAL, UNIT_DIAGONAL, FROM_THE_LEFT] = [121, 122, 131, 132, 141];

/** A system of `size` equations with so many right-hand `sides`, and how its matrix is read. */
export interface Triangle {
  readonly size: number;
  readonly sides: number;
  readonly parts: 1 | 2;
  readonly lower: boolean;
  readonly trans: keyof typeof TRANSPOSITIONS;
  readonly unitDiagonal: boolean;
}

/** Overwrites `b` with the solutions. Both matrices are dense and row-major, in double precision. */
export type SolveTriangle = (triangle: Triangle, a: Float64Array, b: Float64Array) => void;

export function bindTriangular(handle: LibraryHandle): SolveTriangle {
  const bind = (name: string, scale: string) =>
    handle.func(`void ${name}(int, int, int, int, int, int, int, ${scale}, void *, int, void *, int)`);
  const [real, complex] = [bind('cblas_dtrsm', 'double'), bind('cblas_ztrsm', 'void *')];
  return ({ size, sides, parts, lower, trans, unitDiagonal }, a, b) => {
    const fits = a.length === size * size * parts && b.length === size * sides * parts;
    expectSafe(fits && isCount(size) && isCount(sides), 'trsm');
    const form = [lower ? LOWER : UPPER, TRANSPOSITIONS[trans], unitDiagonal ? UNIT_DIAGONAL : OWN_DIAGONAL];
    const [routine, one] = parts === 2 ? [complex, Float64Array.of(1, 0)] : [real, 1];
    routine(ROW_MAJOR, FROM_THE_LEFT, ...form, size, sides, one, a, size, b, sides);
  };
}
