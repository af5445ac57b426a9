import { kernel, type Kernel, type Tensor } from '@opyard/core';
import { Histogram, binsOf, edgesOf, extremesOf } from './histogram.js';
import type { DeviceContext } from './image.js';
import { OtsuThreshold, otsu } from './otsu.js';

/** Adds to zeroed int64 `counts` how often each of its positions occurs in `indices`, which may hold others too. */
export type Counter<Type> = (indices: Tensor, counts: Tensor, context: DeviceContext<Type>) => void;

/** The kernels of Histogram and OtsuThreshold, for a device that can count. */
export function countingKernels<Type extends string>(type: Type, name: string, count: Counter<Type>): Kernel[] {
  return [
    kernel(Histogram, type, {
      name,
      calc(inputs, outputs, context) {
        const { config, call } = context;
        const x = inputs.at(0).tensor;
        if (x.size === 0) return;
        const edges = edgesOf(x.dtype, config.bins, config.range ?? extremesOf(x, call), call);
        count(binsOf(x, edges, call), outputs.at(0).tensor, context);
      },
    }),
    kernel(OtsuThreshold, type, {
      name,
      handles: { wholeOutput: true },
      calc: (inputs, outputs, context) =>
        otsu(inputs.at(0).tensor, outputs.at(0).tensor, context, (indices, bins) => {
          const counts = context.empty([bins], 'int64');
          count(indices, counts, context);
          return counts;
        }),
    }),
  ];
}
