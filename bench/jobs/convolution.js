import { lazily } from '../harness/check.js';
import { input, sizeOf } from '../harness/inputs.js';

/** The jobs of Conv and its two gradients, for square images that keep their size. */
export function convolutions({ batch, channels, side, taps, groups = 1 }) {
  const [pad, group] = [(taps - 1) / 2, channels / groups];
  const inputShape = [batch, channels, side, side];
  const filterShape = [channels, group, taps, taps];
  const config = { paddings: [pad, pad], groups };
  const inside = (position) => position >= 0 && position < side;
  const pixel = (images, n, c, y, x) =>
    inside(y) && inside(x) ? images[((n * channels + c) * side + y) * side + x] : 0;
  const tap = (w, m, c, i, j) => w[((m * group + c) * taps + i) * taps + j];
  const firstOfGroup = (channel) => channel - (channel % group);

  /** An array of `shape` whose elements are sums of `term(index, i, j, k)` over three ranges. */
  function sums(shape, [is, js, ks], term) {
    return lazily(sizeOf(shape), (flat) => {
      const index = shape.map((length, axis) => Math.floor(flat / sizeOf(shape.slice(axis + 1))) % length);
      let total = 0;
      for (let i = 0; i < is; i++)
        for (let j = 0; j < js; j++) for (let k = 0; k < ks; k++) total += term(index, i, j, k);
      return total;
    });
  }

  const flops = 2 * sizeOf(inputShape) * group * taps ** 2;
  const settings = `padding=${pad}, groups=${groups}`;
  return {
    forward: {
      inputs: [input(inputShape), input(filterShape)],
      flops,
      tolerance: 1e-3,
      expected: (images, w) =>
        sums(
          inputShape,
          [group, taps, taps],
          ([n, m, y, x], c, i, j) =>
            tap(w, m, c, i, j) * pixel(images, n, firstOfGroup(m) + c, y + i - pad, x + j - pad),
        ),
      opyard: (rt, images, w) => rt.call('Conv', [images, w], config),
      // It gets its own fast layout, channels last, outside the timing.
      tfjs: {
        before: (tf, images, w) => [
          tf.transpose(images, [0, 2, 3, 1]),
          tf.transpose(w, groups > 1 ? [2, 3, 0, 1] : [2, 3, 1, 0]),
        ],
        run: (tf, images, w) => (groups > 1 ? tf.depthwiseConv2d : tf.conv2d)(images, w, 1, 'same'),
        after: (tf, y) => tf.transpose(y, [0, 3, 1, 2]),
      },
      onnx: { op: 'Conv', attributes: { pads: [pad, pad, pad, pad], kernel_shape: [taps, taps], group: groups } },
      torch: `torch.conv2d(a, b, ${settings})`,
    },
    gradInput: {
      flops,
      inputs: [input(inputShape), input(filterShape)],
      tolerance: 1e-3,
      expected: (dy, w) =>
        sums(inputShape, [group, taps, taps], ([n, c, y, x], k, i, j) => {
          const m = firstOfGroup(c) + k;
          return tap(w, m, c % group, i, j) * pixel(dy, n, m, y - i + pad, x - j + pad);
        }),
      opyard: (rt, dy, w) => rt.call('ConvGradInput', [dy, w], { ...config, inputShape }),
      torch: `torch.nn.grad.conv2d_input(a.shape, b, a, ${settings})`,
    },
    gradFilter: {
      flops,
      inputs: [input(inputShape), input(inputShape)],
      tolerance: 2e-2,
      expected: (dy, images) =>
        sums(
          filterShape,
          [batch, side, side],
          ([m, c, i, j], n, y, x) =>
            pixel(dy, n, m, y, x) * pixel(images, n, firstOfGroup(m) + c, y + i - pad, x + j - pad),
        ),
      opyard: (rt, dy, images) => rt.call('ConvGradFilter', [dy, images], { ...config, filterShape }),
      torch: `torch.nn.grad.conv2d_weight(b, [${filterShape.join(', ')}], a, ${settings})`,
    },
  };
}
