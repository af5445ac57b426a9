import { kernel, type Kernel, type Tensor } from '@opyard/core';
import { Cast } from '../elementwise/functions.js';
import { needs } from '../function-group.js';
import { Accumulate } from '../primitives/functions.js';
import { Histogram, binsOf, edgesOf, extremesOf } from './histogram.js';
import type { DeviceContext } from './image.js';
import { OtsuThreshold, otsu } from './otsu.js';

/** How a device counts. It is given non-empty contiguous values, and zeroed int64 `counts` to fill. */
export interface Counter<Type> {
  readonly name: string;
  readonly accepts?: Kernel['accepts'] & {};
  /** How often each position of `counts` occurs in flat int32 `indices`, which may hold others too. */
  readonly count: (indices: Tensor, counts: Tensor, context: DeviceContext<Type>) => void;
  /** How many values lie between each two `edges`, if it has a quicker way than to count their bins. */
  readonly countBetween?: (x: Tensor, edges: Tensor, counts: Tensor, context: DeviceContext<Type>) => void;
}

/** The kernels of Histogram and OtsuThreshold, for a device that can count. */
export function countingKernels<Type extends string>(type: Type, counter: Counter<Type>): Kernel[] {
  const { name, count, accepts = () => true } = counter;
  const { countBetween = (x, edges, counts, context) => count(binsOf(x, edges, context.call), counts, context) } =
    counter;
  return [
    kernel(Histogram, type, {
      name,
      accepts,
      calc(inputs, outputs, context) {
        const { config, call } = context;
        const x = inputs.at(0).tensor;
        if (x.size === 0) return;
        const edges = edgesOf(x.dtype, config.bins, config.range ?? extremesOf(x, call), call);
        countBetween(x, edges, outputs.at(0).tensor, context);
      },
    }),
    kernel(OtsuThreshold, type, {
      name,
      accepts,
      handles: { wholeOutput: true },
      calc: (inputs, outputs, context) =>
        otsu(inputs.at(0).tensor, outputs.at(0).tensor, context, (values, bins, edges) => {
          const counts = context.empty([bins], 'int64');
          if (edges) countBetween(values, edges, counts, context);
          else count(values, counts, context);
          return counts;
        }),
    }),
  ];
}

/** The portable kernels of Histogram and OtsuThreshold. */
export const portableCounting = countingKernels('any', {
  name: 'tiles',
  accepts: (_, __, offer) => needs(Accumulate, offer),
  count(indices, counts, { call, calc }) {
    // A tensor has fewer than 2^32 elements, and 32-bit counts need no carry.
    const config = { shape: counts.shape, dtype: 'uint32', code: '(bin) => ({ at: bin, value: 1 })' } as const;
    calc(Cast, call(Accumulate, [indices], config), [counts], { dtype: 'int64' });
  },
});
