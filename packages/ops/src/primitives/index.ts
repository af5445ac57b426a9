import { Accumulate, Generate, Map, Reduce, Scan, Tiles, Vectorize, kernel, shapeOf } from '@opyard/core';
import { cpuPrimitives } from '@opyard/cpu';
import { gpuPrimitives } from '@opyard/gpu';
import type { FamilyParts } from '../define-family.js';
import { HANDLES_ALL } from '../function-group.js';

const flattenedScan = kernel(Scan, 'any', {
  name: 'flatten',
  priority: 1,
  handles: HANDLES_ALL,
  accepts: (_, { axis }) => axis === undefined || 'it is for scans with no axis',
  calc(inputs, outputs, { config, calc, call }) {
    const shape = shapeOf(inputs.all);
    const flat = inputs.all.map((input) => {
      if (input.isScalar && shape.length > 0) return input;
      const spread = input.tensor.broadcastTo(shape);
      return (shape.length === 1 || spread.layout.contiguous ? spread : call('Copy', [spread])[0]).reshape([-1]);
    });
    calc(Scan, flat, outputs, { ...config, axis: 0 });
  },
});

/** The primitives, which each device compiles for itself. */
export default {
  portable: [{ functions: { Map, Generate, Reduce, Scan, Vectorize, Tiles, Accumulate }, kernels: [flattenedScan] }],
  tuned: [cpuPrimitives, gpuPrimitives],
} satisfies FamilyParts;
