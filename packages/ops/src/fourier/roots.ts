// Roots of unity. Each is within about an ulp, since its angle is reduced in whole numbers: no recurrence builds up error.
import type { DType, KernelContext, Tensor } from '@opyard/core';

/** exp(-2πi k / n), as its real and imaginary part. It is exact on the axes. */
export function rootOf(k: number, n: number): [real: number, imaginary: number] {
  const quarters = Math.round((4 * (k % n)) / n);
  const angle = ((Math.PI / 2) * (4 * (k % n) - quarters * n)) / n;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return quarters % 2 === 0
    ? quarters === 2
      ? [-cos, sin]
      : [cos, 0 - sin]
    : quarters === 1
      ? [0 - sin, -cos]
      : [sin, cos];
}

/** The n roots of order n in two tables of about √n: root k is `coarse[k >> shift] * fine[k & mask]`. */
export interface SplitRoots {
  readonly shift: number;
  /** Interleaved, as complex data is. */
  readonly coarse: readonly number[];
  readonly fine: readonly number[];
}

/** Up to this many bits of `k`, a root comes from one table and is not a product. */
const FEWEST_FINE_BITS = 8;

export function splitRoots(n: number): SplitRoots {
  const shift = Math.max(FEWEST_FINE_BITS, Math.ceil(Math.log2(n) / 2));
  const table = (length: number, step: number) => Array.from({ length }, (_, k) => rootOf(k * step, n)).flat();
  return { shift, coarse: table(Math.ceil(n / 2 ** shift), 2 ** shift), fine: table(Math.min(n, 2 ** shift), 1) };
}

/** The part of a kernel's context that a transform needs, whatever its config. */
export type Calls = Pick<KernelContext, 'call' | 'calc' | 'tensor'>;

/**
 * A table of `count` roots of order `n`, conjugated for an inverse transform. `exponent` is kernel code that gives
 * entry i's power, below `n`.
 */
export function rootTable(
  { call, tensor }: Calls,
  {
    n,
    count,
    exponent,
    dtype,
    inverse,
  }: { n: number; count: number; exponent: string; dtype: DType; inverse: boolean },
): Tensor {
  const { shift, coarse, fine } = splitRoots(n);
  const tables = [coarse, fine].map((parts) =>
    tensor(
      Float64Array.from(parts, (part, i) => (inverse && i % 2 ? -part : part)),
      { dtype },
    ),
  );
  const code = `(coarse, fine, [i]) => {
    const k = ${exponent};
    return coarse.at(k >> shift) * fine.at(k & ((1 << shift) - 1));
  }`;
  return call('Generate', tables, { shape: [count], code, constants: { n, shift } })[0];
}
