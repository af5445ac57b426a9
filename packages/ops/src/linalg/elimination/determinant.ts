// The product of the pivots. Exponents are summed apart, since a running product may overflow although the whole does not.
import { kindOf, type DType, type Tensor } from '@opyard/core';
import { Generate } from '../../primitives/functions.js';
import { bitsOf } from './float-bits.js';
import type { Factors } from './lu.js';
import { sizeIn, type Work } from './work.js';

/** Kernel code for numbers as `{ m, e }`, which stands for m * 2^e: `split` makes one, and `joined` gives its value. */
export function productsIn(dtype: DType): string {
  const { integer, fraction, bias } = bitsOf(dtype);
  return `const power = (e) => fromBits(${integer}(e + ${bias}) << ${fraction});
  const scaled = (x, e) => ${kindOf(dtype) === 'complex' ? 'complex(real(x) * power(e), imag(x) * power(e))' : 'x * power(e)'};
  const split = (x) => {
    const e = clip(int32(toBits(size(x)) >> ${fraction}) - ${bias}, ${1 - bias}, ${bias - 1});
    return { m: scaled(x, -e), e };
  };
  const times = (a, b) => {
    const { m, e } = split(a.m * b.m);
    return { m, e: a.e + b.e + e };
  };
  const joined = ({ m, e }) => {
    const whole = clip(e, ${2 - 2 * bias}, ${2 * bias - 2}), half = whole >> 1;
    return m === 0 ? 0 : scaled(scaled(m, half), whole - half);
  };`;
}

// The sign of a permutation is that of the number of pairs which it reverses.
const SIGNED_PIVOTS = `(lu, order, [z, k]) => {
  let isOdd = false;
  for (let i = 0; i < order.shape[1]; i++) isOdd = isOdd !== (i < k && order.at(z, i) > order.at(z, k));
  return isOdd ? -lu.at(z, k, k) : lu.at(z, k, k);
}`;

/** The determinants of square matrices that are not empty, from their factors. */
export function determinantOf({ call, dtype }: Work, { lu, order }: Factors): Tensor {
  const code = `(pivots, [z]) => {
    ${sizeIn(dtype)} ${productsIn(dtype)}
    let product = { m: ${dtype}(1), e: int32(0) };
    for (let k = 0; k < pivots.shape[1]; k++) product = times(product, split(pivots.at(z, k)));
    return joined(product);
  }`;
  const pivots = call(Generate, [lu, order], { shape: order.shape, code: SIGNED_PIVOTS });
  return call(Generate, pivots, { shape: order.shape.slice(0, 1), code })[0]!;
}
