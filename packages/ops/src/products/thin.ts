// A few rows times one large matrix, as in a model that generates text. Each device has a kernel that reads the matrix once.
import { isHalf, sizeOf, type BufferArg, type ConfigOutput, type Tensor } from '@opyard/core';
import type { MatMul } from './matmul.js';

/** The dtypes of weights, scales and zeros that a thin product reads as they are. */
export type Stored = 'float32' | 'float16' | 'bfloat16';

/** Whether a dtype is one of those. */
export const isStored = (dtype: string): dtype is Stored => dtype === 'float32' || isHalf(dtype);

/** With more rows, the general product is the faster. */
export const MAX_ROWS = 8;
/** The other kernels are better at short lines, and at sharing out a few long ones. */
const LEAST = { n: 64, k: 32 };

/** Why a kernel declines a call that has no {@link thinFormOf}. */
export const NOT_THIN = `it needs at most ${MAX_ROWS} rows or columns, times one large matrix with dense lines`;

/**
 * Which input is the weights (`side`) and how they lie, if the call is a thin product. They are dense either along the
 * sums or across them, and have `stride` the other way.
 */
export function thinFormOf(
  inputs: readonly BufferArg[],
  { transposeA, transposeB }: ConfigOutput<typeof MatMul.config>,
) {
  const sides = inputs.map(({ shape, strides, size }, i) => {
    const depthIsLast = shape.length === 1 || (i === 0 ? !transposeA : transposeB);
    const [inner, outer] = depthIsLast ? [-1, -2] : [-2, -1];
    const k = shape.at(inner)!;
    return { depthIsLast, k, lines: size / k, along: strides.at(inner)!, across: strides.at(outer)! };
  });
  const side = sides[0]!.lines <= MAX_ROWS ? 1 : 0;
  const [x, { k, lines: n, along, across }, w] = [sides[1 - side]!, sides[side]!, inputs[side]!];
  const fits =
    x.lines >= 1 && x.lines <= MAX_ROWS && n >= LEAST.n && k >= LEAST.k && sizeOf(w.shape.slice(0, -2)) === 1;
  if (!fits || (along !== 1 && across !== 1)) return undefined;
  const product = { rows: x.lines, n, k, stride: along === 1 ? across : along };
  return { side, product, isAlong: along === 1, turnsX: !x.depthIsLast };
}

/** The transpose of each matrix. */
export const turned = (x: Tensor): Tensor => x.transpose([...x.shape.slice(2).keys(), -1, -2]);
