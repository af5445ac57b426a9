// Cholesky's factor, a band of rows at a time. One MatMul gives all that the rows above take from a band.
import { kindOf, type Tensor } from '@opyard/core';
import { Map, Tiles } from '../../primitives/functions.js';
import { MatMul } from '../../products/functions.js';
import { substitute } from './substitution.js';
import { capacityFor, part, sidesOf, transposed, type Work } from './work.js';

/** The rows of a band. */
const BAND = 64;

// One team factors a block of the diagonal. It gives the factor, and its conjugate to solve the rest of the band with.
const SQUARE = `(a, known, [z]) => {
  const i = arange(N).reshape([N, 1]), j = arange(N);
  let u = where(j >= i, a.tile([z, 0, 0], [N, N]) - known.tile([z, 0, 0], [N, N]), 0);
  let row = zeros([N], a.dtype);
  for (let k = 0; k < a.shape[1]; k++) {
    const root = sqrt(real(u.at(k, k)));
    row = build([N], (j) => j > k ? u.at(k, j) / root : j === k ? root : 0);
    u = where(i === k, row, u - conj(row).reshape([N, 1]) * row);
  }
  const factor = where(j >= i, u, 0).reshape([1, N, N]);
  return [factor, conj(factor)];
}`;

/** The upper triangular u of a = conj(u).T @ u, from the upper triangle. Where there is none, its diagonal shows it. */
export function upperFactor(work: Work, a: Tensor): Tensor {
  const { call, calc, empty, dtype } = work;
  const [count, size] = sidesOf(a);
  const block = Math.min(BAND, capacityFor(size));
  const tile = [1, block, block];
  const u = empty(a.shape, dtype);

  function takenFrom(start: number, stop: number): Tensor {
    if (start === 0) return empty([count, stop, size], dtype);
    const above = transposed(part(u, [0, start], [start, stop]));
    using conjugate = kindOf(dtype) === 'complex' ? call(Map, [above], { code: '(x) => conj(x)' })[0] : undefined;
    return call(MatMul, [conjugate ?? above, part(u, [0, start], [start])])[0];
  }

  for (let start = 0; start < size; start += block) {
    const stop = Math.min(size, start + block);
    const [band, height] = [[start, stop] as const, stop - start];
    using known = takenFrom(start, stop);
    using conjugate = empty([count, height, height], dtype);
    calc(Tiles, [part(a, band, band), part(known, [0], [0, height])], [part(u, band, band), conjugate], {
      code: SQUARE,
      shapes: [conjugate.shape, conjugate.shape],
      tiles: [tile, tile],
      sizes: { N: block },
    });
    if (stop === size) break;
    const triangle = { matrix: transposed(conjugate), lower: true, unit: false };
    substitute(work, triangle, [part(a, band, [stop]), part(known, [0], [height]), part(u, band, [stop])]);
  }
  return u;
}
