import { sizeOf, type Tensor } from '@opyard/core';
import { Add, Conv, ConvTranspose } from '@opyard/ops';
import type { Call, Operators } from '../run/operator.js';
import { alongOnly } from './axes.js';
import { padded } from './movement.js';
import { inFloat32 } from './precision.js';
import { perAxis, placing, shareOf, statedAxes, windowAxes } from './windows.js';

/** The convolution that a node's attributes describe. */
export function convolved(call: Call, x: Tensor, w: Tensor, bias?: Tensor): Tensor {
  const axes = windowAxes(call, x.shape.slice(2), w.shape.slice(2));
  const config = { ...placing(axes), dilations: axes.map(({ dilation }) => dilation), groups: call.int('group', 1) };
  return biased(call, call.one(Conv, [x, w], config), bias);
}

/** A call of its own, which fuses with the activation that mostly follows. */
const biased = (call: Call, y: Tensor, bias?: Tensor) =>
  bias ? call.one(Add, [y, alongOnly(bias.reshape([y.shape[1]!]), 1, y.shape)]) : y;

const conv = (call: Call) => convolved(call, call.tensor(0), call.tensor(1), call.optional(2));

function transposed(call: Call): Tensor {
  const [x, w] = [call.tensor(0), call.tensor(1)];
  const axes = statedAxes(call, x.shape.slice(2), w.shape.slice(2));
  const [extras, share] = [perAxis(call, 'output_padding', axes.length, 0), shareOf(call)];
  const wanted = call.ints('output_shape')?.slice(-axes.length);
  const pads = axes.map(({ length, stride, reach, before, after }, i) => {
    const whole = (length - 1) * stride + reach;
    if (!share && !wanted?.length) return [-before, extras[i]! - after] as const;
    const result = wanted?.[i] ?? length * stride;
    const cut = (share ?? Math.ceil)(Math.max(0, whole + extras[i]! - result) / 2);
    return [-cut, result + cut - whole] as const;
  });
  const config = {
    ...placing(axes.map(({ stride }) => ({ stride, before: 0, after: 0 }))),
    dilations: axes.map(({ dilation }) => dilation),
    groups: call.int('group', 1),
  };
  return biased(
    call,
    padded(call, call.one(ConvTranspose, [x, w], config), [[0, 0], [0, 0], ...pads]),
    call.optional(2),
  );
}

const ADDED_BACK = `(blocks, [i, tap, j, at, k]) => {
  let sum = castLike(blocks.at(0, 0, 0, 0, 0), 0);
  for (let t = 0; t < blocks.shape[1]; t++) {
    const start = at + before - t * dilation;
    if (start >= 0 && start % stride === 0) sum += blocks.at(i, t, j, truncDivide(start, stride), k);
  }
  return sum;
}`;

/** Adds blocks back into images, one axis at a time: each turns its taps and its windows into its pixels. */
function col2im(call: Call): Tensor {
  const [lengths, kernel, x] = [call.shape(1), call.shape(2), call.tensor(0)];
  const axes = windowAxes(call, lengths, kernel);
  const [batch, channels] = [x.shape[0]!, x.shape[1]! / sizeOf(kernel)];
  const images = axes.reduce((blocks, { taps, count, length, stride, dilation, before }, i) => {
    const between = sizeOf(kernel.slice(i + 1)) * sizeOf(lengths.slice(0, i));
    const shape = [batch * channels, taps, between, count, sizeOf(axes.slice(i + 1).map((axis) => axis.count))];
    return call.generate(ADDED_BACK, [blocks.reshape(shape)], shape.with(1, 1).with(3, length), {
      stride,
      dilation,
      before,
    });
  }, x);
  return images.reshape([batch, channels, ...lengths]);
}

/** Convolutions along one to three axes. */
export const CONVOLUTION: Operators = {
  Conv: conv,
  ConvTranspose: transposed,
  Col2Im: inFloat32(col2im),
};
