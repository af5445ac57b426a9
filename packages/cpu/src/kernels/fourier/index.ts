import { bytesOf, kernel, type Kernel, type Tensor } from '@opyard/core';
import { Fft } from '@opyard/ops';
import { extentOfFft, isOneSmoothAxis } from '@opyard/ops/fourier/fft';
import type { CpuDevice } from '../../device.js';
import type { CpuMemory } from '../../memory/heap.js';
import { planTiles } from './plan.js';
import { WORDS, emitStep } from './step.js';
import { lineTables, rootTables } from './tables.js';

const DTYPES = ['complex64', 'complex128', 'float32', 'float64'];

const addressOf = (tensor: Tensor) => (tensor.memory as CpuMemory).address + tensor.offset * bytesOf(tensor.dtype);

const fft = kernel(Fft, 'cpu', {
  name: 'wasm',
  handles: { wholeOutput: true },
  accepts: ([x], config) => (DTYPES.includes(x.dtype) ? isOneSmoothAxis(x, config) : `it needs ${DTYPES.join(', ')}`),
  plan(inputs, outputs, { config, device }) {
    const x = inputs.at(0);
    const extent = extentOfFft(x, config);
    const real = x.dtype !== outputs.at(0).dtype;
    return planTiles(extent, { bytes: bytesOf(outputs.at(0).dtype) / 2, real, inverse: config.inverse }).map(
      ({ tile, step }) => {
        const code = (device as CpuDevice).kernel(`fft ${JSON.stringify(tile)}`, WORDS, (fn) => emitStep(fn, tile));
        const tasks = Math.ceil(step.lines / ((tile.groups * 16) / tile.bytes));
        return { tile, step, code, tasks, work: x.size * tile.bytes * (1 + Math.log2(step.length) / 2) };
      },
    );
  },
  calc(inputs, outputs, { plan, device }) {
    const cpu = device as CpuDevice;
    const { tensor, size, dtype } = outputs.at(0);
    // The last step works in place. Those before it go back and forth, so that they end in the result.
    const spare = plan.length > 2 ? cpu.allocate(size * bytesOf(dtype)) : undefined;
    try {
      let source = addressOf(inputs.at(0).tensor);
      plan.forEach(({ tile, step, code, tasks, work }, i) => {
        const left = plan.length - 1 - i;
        const target = spare && left > 0 && left % 2 === 0 ? spare.address : addressOf(tensor);
        const { lines, columns, done, inner, length } = step;
        const roots = done > 1 ? rootTables(cpu, done * length, tile.bytes) : { coarse: 0, fine: 0, shift: 0 };
        const words = { source, target, lines, columns, done, inner, ...roots, ...lineTables(cpu, tile) };
        WORDS.forEach((name, word) => (cpu.words[word] = words[name]));
        cpu.run(code, tasks, work);
        source = target;
      });
    } finally {
      if (spare) cpu.free(spare);
    }
  },
});

export default [fft] satisfies Kernel[];
