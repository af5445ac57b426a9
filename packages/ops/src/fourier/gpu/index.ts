import { kernel, type Kernel } from '@opyard/core';
import { BYTE_WORK, fitsBindings } from '@opyard/gpu';
import { pingPong } from '../../ping-pong.js';
import { extentOfFft, isOneSmoothAxis } from '../fft.js';
import { Fft } from '../functions.js';
import { planTiles } from './plan.js';
import { shaderOf } from './shader.js';

// complex128 is left to the portable kernel: in integer arithmetic, an unrolled butterfly takes seconds to compile.
const fft = kernel(Fft, 'gpu', {
  name: 'wgsl',
  handles: { wholeOutput: true },
  accepts([x], config, { gpu }) {
    if (x.isScalar || (x.dtype !== 'complex64' && x.dtype !== 'float32')) return 'it needs complex64 or float32';
    const fits = fitsBindings(gpu, 8 * x.size);
    return fits === true ? isOneSmoothAxis(x, config) : fits;
  },
  plan(inputs, _, { config, gpu }) {
    const x = inputs.at(0);
    const extent = extentOfFft(x, config);
    const tiles = planTiles(extent, gpu);
    return tiles.map((tile, i) => {
      const { lines, columns, done, inner, length } = tile.step;
      const pointWork = 16 * BYTE_WORK + tile.radices.reduce((sum, radix) => sum + 32 + 2 * radix, 0);
      const workgroups = { count: Math.ceil(lines / tile.lines), work: lines * length * pointWork };
      const real = i === 0 && x.dtype === 'float32';
      // An inverse transform is the forward one between two conjugations.
      const last = i === tiles.length - 1;
      const scale = config.inverse && last ? 1 / extent[1] : 1;
      const uniforms = Object.freeze({
        lines: { u32: lines },
        columns: { u32: columns },
        done: { u32: done },
        inner: { u32: inner },
        quarter: { f32: Math.PI / 2 / (done * length) },
        sign: { f32: config.inverse && i === 0 ? -1 : 1 },
        real: { f32: scale },
        imaginary: { f32: config.inverse && last ? -scale : scale },
      });
      return { wgsl: shaderOf(tile, real), types: { x: real ? 'f32' : 'vec2f', y: 'vec2f' }, uniforms, workgroups };
    });
  },
  calc(inputs, outputs, { plan, dispatch, empty }) {
    const [from, to] = [inputs.at(0).tensor, outputs.at(0).tensor];
    pingPong(plan.length, { from, to, empty }, (i, x, y) =>
      dispatch({ ...plan[i]!, buffers: { x, y }, readOnly: ['x'], overwrites: ['y'] }),
    );
  },
});

export default [fft] satisfies Kernel[];
