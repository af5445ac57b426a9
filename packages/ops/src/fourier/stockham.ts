import type { Tensor } from '@opyard/core';
import { factorsOf, stepsOf, type Extent } from './factors.js';
import { rootTable, type Calls } from './roots.js';

/** Each element sums a whole butterfly, so a larger radix saves stages but costs more arithmetic. */
const RADIX = 4;

// The radix is a constant of the call, so that one compiled kernel serves every length.
const STAGE = `(x, roots, [o, group, q, k, i]) => {
  const n = roots.shape[0], turn = (k + q * x.shape[3]) * x.shape[2];
  let sum = x.at(o, 0, group, k, i), angle = 0;
  for (let m = 1; m < x.shape[1]; m++) {
    angle = angle < n - turn ? angle + turn : angle - (n - turn);
    sum += x.at(o, m, group, k, i) * roots.at(angle);
  }
  return sum;
}`;

/** Transforms a smooth length in one Generate for each radix. The result is not yet scaled. */
export function stockham(calls: Calls, x: Tensor, extent: Extent, inverse: boolean): Tensor {
  const [outer, n, inner] = extent;
  if (n === 1) return x;
  const roots = rootTable(calls, { n, count: n, exponent: 'i', dtype: x.dtype, inverse });
  return stepsOf(extent, factorsOf(n, RADIX)).reduce((source, { length, done }) => {
    const groups = n / length / done;
    const [next] = calls.call('Generate', [source.reshape([outer, length, groups, done, inner]), roots], {
      shape: [outer, groups, length, done, inner],
      code: STAGE,
    });
    if (source !== x) source.dispose();
    return next;
  }, x);
}
