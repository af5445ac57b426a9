import { bytesOf, kernel, type Kernel } from '@opyard/core';
import { addressOf, prepare, type CpuDevice } from '@opyard/cpu';
import type { Step } from '../factors.js';
import { extentOfFft, isOneSmoothAxis } from '../fft.js';
import { Fft } from '../functions.js';
import { planTiles, type Tile } from './plan.js';
import { emitStep } from './step.js';
import { tablesFor } from './tables.js';

const DTYPES = ['complex64', 'complex128', 'float32', 'float64'];

/** A step as a function of the addresses that it reads and writes. */
function prepareStep(device: CpuDevice, tile: Tile, step: Step): (source: number, target: number) => void {
  const { length, lines } = step;
  const tables = tablesFor(device, tile, step);
  const run = prepare(device, {
    addresses: ['source', 'target', 'twiddles', 'order', 'coarse', 'fine', 'shift'],
    words: { ...step },
    tasks: Math.ceil(lines / ((tile.groups * 16) / tile.bytes)),
    work: lines * length * tile.bytes * (1 + Math.log2(length) / 2),
    emit: emitStep,
    variant: tile,
  });
  return (source, target) => {
    const { twiddles, order, coarse, fine, shift } = tables();
    run(source, target, twiddles, order, coarse, fine, shift);
  };
}

const fft = kernel(Fft, 'cpu', {
  name: 'wasm',
  handles: { wholeOutput: true },
  accepts: ([x], config) => (DTYPES.includes(x.dtype) ? isOneSmoothAxis(x, config) : `it needs ${DTYPES.join(', ')}`),
  plan(inputs, outputs, { config, device }) {
    const x = inputs.at(0);
    const extent = extentOfFft(x, config);
    const real = x.dtype !== outputs.at(0).dtype;
    const tiles = planTiles(extent, { bytes: bytesOf(outputs.at(0).dtype) / 2, real, inverse: config.inverse });
    return tiles.map(({ tile, step }) => prepareStep(device as CpuDevice, tile, step));
  },
  calc(inputs, outputs, { plan, device }) {
    const { tensor, size, dtype } = outputs.at(0);
    // The last step works in place. Those before it go back and forth, so that they end in the result.
    const spare = plan.length > 2 ? (device as CpuDevice).allocate(size * bytesOf(dtype)) : undefined;
    try {
      let source = addressOf(inputs.at(0).tensor);
      plan.forEach((run, i) => {
        const left = plan.length - 1 - i;
        const target = spare && left > 0 && left % 2 === 0 ? spare.address : addressOf(tensor);
        run(source, target);
        source = target;
      });
    } finally {
      if (spare) device.free(spare);
    }
  },
});

export default [fft] satisfies Kernel[];
