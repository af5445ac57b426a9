// The portable LU, with a hand-written panel for large float32 matrices.
import { broadcastShapes, kernel, sizeOf, type BufferArg, type Kernel, type KernelContext } from '@opyard/core';
import { fitsBindings } from '@opyard/gpu';
import { HANDLES_ALL } from '../../function-group.js';
import { reachOf } from '../../products/gpu/product.js';
import { runMethod, workIn } from '../elimination/kernels.js';
import { LU_METHODS } from '../elimination/methods.js';
import { PANEL, factorPanel } from './panel.js';

/** The rows for which the panel is faster than one in tiles, and short enough for one workgroup. */
const ROWS = { least: 65, most: 2 ** 15 };

export default LU_METHODS.map((method): Kernel =>
  kernel(method.fn, 'gpu', {
    name: 'wgsl-panels',
    handles: HANDLES_ALL,
    lastResort: true,
    accepts(inputs, _, { outputs, gpu }) {
      const given = inputs as readonly BufferArg[];
      const { dtype, shape, size } = given[0]!;
      if (dtype !== 'float32' || outputs.at(-1)!.dtype !== dtype) return 'it is for float32';
      if (size === 0 || shape.at(-2)! < ROWS.least || shape.at(-2)! > ROWS.most)
        return `it is for ${ROWS.least} to ${ROWS.most} rows`;
      const count = sizeOf(broadcastShapes(...given.map((each) => each.shape.slice(0, -2))));
      return fitsBindings(gpu, reachOf(given[0]!), 4 * count * (shape.at(-2)! + 3) * shape.at(-1)!);
    },
    calc(inputs, outputs, context) {
      const work = workIn(context as KernelContext<object>, 'float32');
      const tuning = { panel: PANEL, factorPanel: factorPanel.bind(null, context) };
      runMethod(method, inputs, outputs, { ...work, ...tuning }, context.config as object);
    },
  }),
);
