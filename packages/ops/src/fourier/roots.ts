// Roots of unity. Each is within about an ulp, since its angle is reduced in whole numbers: no recurrence builds up error.
import { BoundedCache, type DType, type KernelContext, type Tensor } from '@opyard/core';

/** exp(-2πi k / n), as its real and imaginary part. It is exact on the axes. */
export function rootOf(k: number, n: number): [real: number, imaginary: number] {
  const quarters = Math.round((4 * (k % n)) / n);
  const angle = ((Math.PI / 2) * (4 * (k % n) - quarters * n)) / n;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const cosines = [cos, 0 - sin, -cos, sin];
  // The imaginary part is the real part of a quarter further on.
  return [cosines[quarters % 4]!, cosines[(quarters + 1) % 4]!];
}

/** The n roots of order n in two tables of about √n: root k is `coarse[k >> shift] * fine[k & mask]`. */
export interface SplitRoots {
  readonly shift: number;
  /** Interleaved, as complex data is. */
  readonly coarse: Float64Array;
  readonly fine: Float64Array;
}

/** Up to this many bits of `k`, a root comes from one table and is not a product. */
const FEWEST_FINE_BITS = 8;

const splits = new BoundedCache<number, SplitRoots>(32);

/** The roots of order `n`, from a cache. */
export function splitRoots(n: number): SplitRoots {
  return splits.get(n, () => {
    const shift = Math.max(FEWEST_FINE_BITS, Math.ceil(Math.log2(n) / 2));
    const table = (length: number, step: number) => {
      const parts = new Float64Array(2 * length);
      for (let k = 0; k < length; k++) parts.set(rootOf(k * step, n), 2 * k);
      return parts;
    };
    return { shift, coarse: table(Math.ceil(n / 2 ** shift), 2 ** shift), fine: table(Math.min(n, 2 ** shift), 1) };
  });
}

/** The part of a kernel's context that a transform needs, whatever its config. */
export type Calls = Pick<KernelContext, 'call' | 'calc' | 'tensor'>;

/** Which roots a table holds. */
export interface RootSequence {
  readonly n: number;
  readonly count: number;
  /** Kernel code that gives the power of entry `i`, below `n`. */
  readonly exponent: string;
  readonly dtype: DType;
  /** Conjugates them. */
  readonly inverse: boolean;
}

/** A table of roots of order `n`, made on the device. */
export function rootTable({ call, tensor }: Calls, { n, count, exponent, dtype, inverse }: RootSequence): Tensor {
  const { shift, coarse, fine } = splitRoots(n);
  const code = `(coarse, fine, [i]) => {
    const k = ${exponent};
    const root = coarse.at(k >> shift) * fine.at(k & ((1 << shift) - 1));
    return inverse ? conj(root) : root;
  }`;
  const tables = [tensor(coarse, { dtype }), tensor(fine, { dtype })];
  return call('Generate', tables, { shape: [count], code, constants: { n, shift, inverse } })[0];
}
