// A Generate's lanes lie along a row, where pooling makes them gather and diverge. These are many times faster.
import { kernel, type AnyFunction, type Kernel } from '@opyard/core';
import { add, addressOf, gather, lane, op, prepare, splat } from '@opyard/cpu';
import { AveragePool, AveragePoolGrad, MaxPool, MaxPoolGrad } from '../functions.js';
import { suitsReduce } from '../pool-kernels.js';
import { imagesOf, planarWindows, poolAxes } from '../pool-axes.js';
import { launchOf, type Pooling } from './windows.js';

/** Sizes from here up could overflow the kernels' signed words. */
const HUGE = 2 ** 27;

const maxPool: Pooling<'x' | 'y'> = {
  arguments: { x: 'images', y: 'pooled' },
  emit(fn, { x, y }, window) {
    // pmax passes over a NaN, but the mask of a comparison is a NaN itself.
    const [best, nan] = [fn.let(splat(fn, -Infinity)), fn.let(splat(fn, 0))];
    window.eachPixel((pixel) => {
      const value = fn.let(x.load(pixel));
      fn.set(best, op('f32x4.pmax', best, value));
      fn.set(nan, op('v128.or', nan, op('f32x4.ne', value, value)));
    });
    y.store(window.result, fn.let(op('v128.or', best, nan)));
  },
};

const maxPoolGrad: Pooling<'dy' | 'x' | 'dx'> = {
  arguments: { dy: 'pooled', x: 'images', dx: 'images' },
  sums: 'dx',
  emit(fn, { dy, x, dx }, window) {
    const best = fn.let(splat(fn, -Infinity));
    const offsets = fn.let(op('i32x4.splat', window.corner));
    window.eachPixel((pixel) => {
      const value = fn.let(x.load(pixel));
      const wins = fn.let(op('v128.andnot', op('f32x4.eq', best, best), op('f32x4.le', value, best)));
      fn.set(best, op('v128.bitselect', value, best, wins));
      fn.set(offsets, op('v128.bitselect', op('i32x4.splat', add(pixel.offset, pixel.shift)), offsets, wins));
    });
    const cells = dx.starts.map((start, i) => fn.let(add(start, lane('i32x4.extract_lane', i, offsets))));
    const sums = fn.let(op('f32x4.add', gather(fn, 'float32', cells)[0]!, dy.load(window.result)));
    cells.forEach((cell, i) => fn.store('v128.store32_lane', cell, sums, 0, i));
  },
};

const averagePool: Pooling<'x' | 'y'> = {
  arguments: { x: 'images', y: 'pooled' },
  emit(fn, { x, y }, window) {
    const [total, sum] = [fn.let(splat(fn, 0)), fn.let(splat(fn, 0))];
    window.eachPixel(
      (pixel) => fn.set(sum, op('f32x4.add', sum, x.load(pixel))),
      () => {
        fn.set(total, op('f32x4.add', total, sum));
        fn.set(sum, splat(fn, 0));
      },
    );
    y.store(window.result, fn.let(op('f32x4.div', total, window.area)));
  },
};

const averagePoolGrad: Pooling<'dy' | 'dx'> = {
  arguments: { dy: 'pooled', dx: 'images' },
  sums: 'dx',
  emit(fn, { dy, dx }, window) {
    const share = fn.let(op('f32x4.div', dy.load(window.result), window.area));
    window.eachPixel((pixel) => dx.store(pixel, fn.let(op('f32x4.add', dx.load(pixel), share))));
  },
};

function poolKernel<Name extends string>(fn: AnyFunction, pooling: Pooling<Name>): Kernel {
  const gradient = pooling.sums !== undefined;
  return kernel(fn, 'cpu', {
    name: 'wasm',
    handles: { add: gradient, wholeOutput: true },
    accepts(inputs, config) {
      if (inputs.some(({ dtype }) => dtype !== 'float32')) return 'it needs float32';
      if (inputs[0]!.shape.length !== 4) return 'it needs planes';
      const at = planarWindows(inputs, config);
      if (Math.max(at.height * at.width, at.windowHeight, at.windowWidth) >= HUGE) return 'the planes are too large';
      return (
        gradient ||
        !suitsReduce(poolAxes(imagesOf(inputs, config), config as never)) ||
        'Reduce is faster for large windows'
      );
    },
    plan: (inputs, outputs, { config, device }) =>
      prepare(device, launchOf(pooling, planarWindows(inputs.all, config), outputs.at(0).mode)),
    calc(inputs, outputs, { plan }) {
      if (outputs.at(0).size > 0) plan(...[...inputs.all, outputs.at(0)].map(({ tensor }) => addressOf(tensor)));
    },
  });
}

/** The pools and their gradients, in float32. */
export const poolKernels = [
  poolKernel(MaxPool, maxPool),
  poolKernel(MaxPoolGrad, maxPoolGrad),
  poolKernel(AveragePool, averagePool),
  poolKernel(AveragePoolGrad, averagePoolGrad),
];
