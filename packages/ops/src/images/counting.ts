import {
  kernel,
  type AnyFunction,
  type DType,
  type Kernel,
  type KernelContext,
  type Offer,
  type Tensor,
} from '@opyard/core';
import { Cast } from '../elementwise/functions.js';
import { needs } from '../function-group.js';
import { Accumulate } from '../primitives/functions.js';
import { Histogram, binsOf, edgesOf, extremesOf, onTensors, tally } from './histogram.js';
import { OtsuThreshold, otsu } from './otsu.js';

/** How a device counts. */
export interface Counter {
  readonly name: string;
  readonly accepts: (dtype: DType, offer: Offer) => true | string;
  /** Fills int64 `counts` with how many of some contiguous values, at least one, lie between each two `edges`. */
  readonly count: (x: Tensor, edges: Tensor, counts: Tensor, context: KernelContext<object, unknown>) => void;
}

/** The kernels of Histogram and OtsuThreshold, for a way to count. */
export function countingKernels(type: string, { name, accepts, count }: Counter): Kernel[] {
  return [
    kernel(Histogram, type, {
      name,
      accepts: ([x], _, offer) => accepts(x.dtype, offer),
      calc(inputs, outputs, context) {
        const [{ config }, call] = [context, onTensors(context.call)];
        const x = inputs.at(0).tensor;
        if (x.size === 0) return;
        const edges = edgesOf(x.dtype, config.bins, config.range ?? extremesOf(x, call), call);
        count(x, edges, outputs.at(0).tensor, context);
      },
    }),
    kernel(OtsuThreshold, type, {
      name,
      handles: { wholeOutput: true },
      accepts: ([x], _, offer) => accepts(x.dtype, offer),
      calc(inputs, outputs, context) {
        const x = inputs.at(0).tensor;
        const [fn, args, config] = otsu(x, onTensors(context.call), (edges) => {
          const counts = context.empty([edges.size - 1], 'int64');
          count(x, edges, counts, context);
          return counts;
        });
        context.calc(fn as AnyFunction, args, [outputs.at(0).tensor.reshape([])], config);
      },
    }),
  ];
}

/** The portable kernels of Histogram and OtsuThreshold. */
export const portableCounting = countingKernels('any', {
  name: 'tiles',
  accepts: (_, offer) => needs(Accumulate, offer),
  count: (x, edges, counts, { call, calc }) =>
    calc(Cast, [tally([binsOf(x, edges, call)], counts.size, '(bin) => bin', onTensors(call))], [counts], {
      dtype: 'int64',
    }),
});
