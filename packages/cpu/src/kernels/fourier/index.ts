import { bytesOf, kernel, type Kernel, type Tensor } from '@opyard/core';
import { Fft } from '@opyard/ops';
import type { Step } from '@opyard/ops/fourier/factors';
import { extentOfFft, isOneSmoothAxis } from '@opyard/ops/fourier/fft';
import type { CpuDevice } from '../../device.js';
import type { CpuMemory } from '../../memory/heap.js';
import { planTiles, type Tile } from './plan.js';
import { WORDS, emitStep } from './step.js';
import { tablesFor } from './tables.js';

const DTYPES = ['complex64', 'complex128', 'float32', 'float64'];

const addressOf = (tensor: Tensor) => (tensor.memory as CpuMemory).address + tensor.offset * bytesOf(tensor.dtype);

/** A step as a function of the addresses that it reads and writes. */
function compileStep(device: CpuDevice, tile: Tile, step: Step): (source: number, target: number) => void {
  const code = device.kernel(`fft ${JSON.stringify(tile)}`, WORDS, (fn) => emitStep(fn, tile));
  const tables = tablesFor(device, tile, step);
  const { length, lines, columns, done, inner } = step;
  const tasks = Math.ceil(lines / ((tile.groups * 16) / tile.bytes));
  const work = lines * length * tile.bytes * (1 + Math.log2(length) / 2);
  return (source, target) => {
    const { twiddles, order, coarse, fine, shift } = tables();
    const words = { source, target, lines, columns, done, inner, twiddles, order, coarse, fine, shift };
    WORDS.forEach((name, i) => (device.words[i] = words[name]));
    device.run(code, tasks, work);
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
    return tiles.map(({ tile, step }) => compileStep(device as CpuDevice, tile, step));
  },
  calc(inputs, outputs, { plan, device }) {
    const { tensor, size, dtype } = outputs.at(0);
    // The last step works in place. Those before it go back and forth, so that they end in the result.
    const spare = plan.length > 2 ? (device as CpuDevice).allocate(size * bytesOf(dtype)) : undefined;
    try {
      plan.reduce(
        (source, run, i) => {
          const left = plan.length - 1 - i;
          const target = spare && left > 0 && left % 2 === 0 ? spare.address : addressOf(tensor);
          run(source, target);
          return target;
        },
        addressOf(inputs.at(0).tensor),
      );
    } finally {
      if (spare) device.free(spare);
    }
  },
});

export default [fft] satisfies Kernel[];
