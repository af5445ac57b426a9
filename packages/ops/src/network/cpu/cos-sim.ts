import { isHalf, kernel } from '@opyard/core';
import { arrayOf } from '../../cpu-tensors.js';
import { Copy } from '../../elementwise/functions.js';
import { Reduce } from '../../primitives/functions.js';
import { COSINE, CosSim, products } from '../cos-sim.js';

/** With both sums of squares in this range, their product is a normal float32, and what underflowed is negligible. */
const SAFE = 'min(xx, yy) > 1e-18 && max(xx, yy) < 1e18';

/** CosSim in one read, without scaling the rows. If any row needed that, the portable kernel does the call again. */
export const cosSimKernel = kernel(CosSim, 'cpu', {
  name: 'one-pass',
  handles: { wholeOutput: true, strided: true },
  accepts: (inputs) => inputs.every(({ dtype }) => !isHalf(dtype)) || 'it needs float32 or float64',
  plan(_, outputs, { config }) {
    const { dtype } = outputs.at(0);
    const load = `(x, y) => ({ xy: ${dtype}(x) * y, xx: square(${dtype}(x)), yy: square(${dtype}(y)) })`;
    return { ...products(config.scale, `${SAFE} ? ${COSINE} : NaN`), load, dtype };
  },
  calc(inputs, outputs, { plan, config, call, calc }) {
    const [cosines] = call(Reduce, inputs, plan);
    const safe = !arrayOf<Float64Array>(cosines!).includes(NaN);
    calc(Copy, safe ? [cosines!] : call(CosSim, inputs, config, { kernel: 'portable' }), outputs);
  },
});
