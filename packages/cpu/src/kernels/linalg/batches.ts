import { BufferArg, OpyardError, broadcastShapes, kernel, sizeOf } from '@opyard/core';
import type { AnyFunction, ConfigOutput, Kernel } from '@opyard/core';
import { Cast } from '@opyard/ops';
import { Matrix } from 'ml-matrix';

/** Why a matrix has no result. It completes the sentence "The matrix ...". */
export class Unsuitable extends Error {}

/**
 * A kernel that computes, in float64, one matrix or list for each output from each matrix of a batch.
 * A vector input counts as a column. Nothing is written until the whole batch has succeeded.
 */
export function overBatch<Fn extends AnyFunction>(
  fn: Fn,
  compute: (matrices: [Matrix, Matrix], config: ConfigOutput<Fn['config']>) => (Matrix | number[])[],
): Kernel {
  return kernel(fn as AnyFunction, 'cpu', {
    name: 'ml-matrix',
    priority: -1,
    handles: { wholeOutput: true },
    calc(inputs, outputs, { config, call }) {
      if (outputs.all.every(({ size }) => size === 0)) return;
      const batch = broadcastShapes(...inputs.all.map(({ shape }) => shape.slice(0, -2)));
      const count = sizeOf(batch);
      const sources = inputs.all.map(({ tensor }) => {
        const [rows = 1, columns = 1] = tensor.shape.slice(-2);
        const spread = (tensor.shape.length === 1 ? tensor.reshape([rows, 1]) : tensor).broadcastTo([
          ...batch,
          rows,
          columns,
        ]);
        const values = new BufferArg(call(Cast, [spread], { dtype: 'float64' })[0]).array('cpu') as Float64Array;
        return (index: number) =>
          Matrix.from1DArray(rows, columns, values.subarray(index * rows * columns, (index + 1) * rows * columns));
      });

      const results = outputs.all.map(({ size }) => new Float64Array(size));
      for (let index = 0; index < count; index++) {
        try {
          compute(sources.map((source) => source(index)) as [Matrix, Matrix], config as never).forEach((result, i) => {
            const values = Array.isArray(result) ? result : result.to1DArray();
            results[i]!.set(values, index * values.length);
          });
        } catch (error) {
          if (!(error instanceof Unsuitable)) throw error;
          throw new OpyardError(
            'BAD_ARGUMENT',
            `${batch.length ? `Matrix ${index} of the batch` : 'The matrix'} ${error.message}.`,
          );
        }
      }
      results.forEach((values, i) => (outputs.at(i).array('cpu') as Float64Array).set(values));
    },
  });
}
