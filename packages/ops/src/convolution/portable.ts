// Direct sums, for every dtype and geometry. A tap on the padding is left out: times zero, an infinity would give NaN.
import { kernel, type DType } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL } from '../function-group.js';
import { SUM, asGenerate } from '../network/lowering.js';
import { Generate, Reduce } from '../primitives/functions.js';
import { Conv, ConvGradFilter, ConvGradInput } from './declarations.js';
import { geometryOf } from './geometry.js';

/** A filter's gradient is summed in parts, until there are about this many sums to share among threads. */
const PARTIAL_SUMS = 2 ** 18;

/** Kernel source for where in the image tap (i, j) of the result (row, column) lies. */
const TAP = `const down = row * strideY + i * dilationY - padTop, across = column * strideX + j * dilationX - padLeft;
  const inside = (down >= 0) & (down < height) & (across >= 0) & (across < width);`;

/** Kernel source for the result at `[n, m, row, column]`, as `total`. Its constants are the geometry. */
export const directSum = (T: DType): string => `
    const first = floorDivide(m, groupFilters) * groupChannels;
    let total = ${T}(0);
    for (let c = 0; c < groupChannels; c++) {
      let sum = ${T}(0);
      for (let i = 0; i < filterHeight; i++) {
        for (let j = 0; j < filterWidth; j++) {
          ${TAP}
          const term = castLike(sum, x.at(n, first + c, down, across)) * w.at(m, c, i, j);
          sum += inside ? term : castLike(sum, 0);
        }
      }
      total += sum;
    }`;

const conv = asGenerate(Conv, (T, config, inputs) => ({
  constants: geometryOf(inputs.at(0).shape, inputs.at(1).shape, config),
  code: `(x, w, [n, m, row, column]) => {${directSum(T)}
    return total;
  }`,
}));

const convGradInput = asGenerate(ConvGradInput, (T, config, inputs) => ({
  constants: geometryOf(config.inputShape, inputs.at(1).shape, config),
  code: `(dy, w, [n, channel, y, x]) => {
    const group = floorDivide(channel, groupChannels);
    const c = channel - group * groupChannels;
    let total = ${T}(0);
    for (let i = 0; i < filterHeight; i++) {
      const top = y + padTop - i * dilationY;
      const row = floorDivide(top, strideY);
      if (row * strideY !== top || row < 0 || row >= outHeight) continue;
      for (let j = 0; j < filterWidth; j++) {
        const left = x + padLeft - j * dilationX;
        const column = floorDivide(left, strideX);
        if (column * strideX !== left || column < 0 || column >= outWidth) continue;
        let sum = ${T}(0);
        for (let m = group * groupFilters; m < (group + 1) * groupFilters; m++) {
          sum += castLike(sum, dy.at(n, m, row, column)) * w.at(m, c, i, j);
        }
        total += sum;
      }
    }
    return total;
  }`,
}));

const convGradFilter = kernel(ConvGradFilter, 'any', {
  handles: HANDLES_ALL,
  plan(inputs, outputs, { config }) {
    const { shape, dtype, size } = outputs.at(0);
    const geometry = geometryOf(inputs.at(1).shape, shape, config);
    const lines = geometry.batch * geometry.outHeight;
    const parts = Math.min(lines, Math.ceil(PARTIAL_SUMS / (size || 1)));
    const code = `(dy, x, [part, m, c, i, j]) => {
      const channel = floorDivide(m, groupFilters) * groupChannels + c;
      let total = ${workingDType(dtype)}(0);
      for (let line = part; line < lines; line += parts) {
        const n = floorDivide(line, outHeight);
        const row = line - n * outHeight;
        let sum = ${workingDType(dtype)}(0);
        for (let column = 0; column < outWidth; column++) {
          ${TAP}
          const term = castLike(sum, x.at(n, channel, down, across)) * dy.at(n, m, row, column);
          sum += inside ? term : castLike(sum, 0);
        }
        total += sum;
      }
      return total;
    }`;
    return {
      partials: { shape: [parts, ...shape], code, constants: { ...geometry, lines, parts } },
      total: { ...SUM, axis: 0, dtype },
    };
  },
  calc: (inputs, outputs, { plan, call, calc }) =>
    calc(Reduce, call(Generate, inputs.all, plan.partials), outputs, plan.total),
});

/** The portable kernels of Conv and its gradients. */
export const kernels = [conv, convGradInput, convGradFilter];
