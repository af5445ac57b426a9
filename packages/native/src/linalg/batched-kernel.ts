import { sizeOf, type AnyFunction, type BufferArg, type ConfigOutput, type Kernel, type Tensor } from '@opyard/core';
import { Copy } from '@opyard/ops';
import type { Library } from '../library/index.js';
import { nativeKernel } from '../native-kernel.js';
import { Batch, matricesOf, type Result } from './batch.js';

/**
 * Hands the whole call to the built-in kernel. That tells a singular matrix from one that is nearly so, which LAPACK
 * cannot, and it stays right at the ends of float64's range.
 */
export class Doubtful extends Error {}

/** Each matrix costs some microseconds in calls. The built-in elimination is WebAssembly, and the rest JavaScript. */
export const LEAST_ENTRIES = { eliminated: 24 ** 2, iterated: 14 ** 2 };

/** One Function of linear algebra. */
interface Method<Fn extends AnyFunction> {
  /** With fewer entries in a matrix, the built-in kernels are faster. */
  readonly leastEntries: number;
  /** Whether `compute` copes with matrices that have no entries. */
  readonly takesEmpty?: boolean;
  /** From the inputs as matrices, gives the results, each of its output's size. */
  readonly compute: (batch: Batch, inputs: [Tensor, Tensor], config: ConfigOutput<Fn['config']>) => Result[];
}

/** The kernels of a Function that takes a batch of matrices. */
export function batchedKernel<Fn extends AnyFunction>(library: Library, fn: Fn, method: Method<Fn>): Kernel[] {
  const { leastEntries, takesEmpty, compute } = method;
  return nativeKernel(library, fn as AnyFunction, {
    handles: { strided: true, wholeOutput: true },
    accepts: (inputs: readonly BufferArg[]) =>
      takesEmpty === true || inputs.every(({ size }) => size > 0) || 'it needs matrices that are not empty',
    isFaster: ([a]: readonly BufferArg[]) => sizeOf(a!.shape.slice(-2)) >= leastEntries,
    calc(inputs, outputs, context) {
      const { config, call, calc } = context;
      if (outputs.all.every(({ size }) => size === 0)) return;
      const batch = Batch.of(inputs, context);
      try {
        batch.write(outputs, ...compute(batch, inputs.all.map(matricesOf) as [Tensor, Tensor], config as never));
      } catch (error) {
        if (!(error instanceof Doubtful)) throw error;
        const results = call(fn as AnyFunction, inputs, config, { kernel: 'blocked' });
        outputs.all.forEach((output, i) => calc(Copy, [results[i]!], [output]));
      }
    },
  });
}

/** The rows and the columns of each matrix. */
export const sidesOf = ({ shape }: Tensor) => shape.slice(-2) as [rows: number, columns: number];
