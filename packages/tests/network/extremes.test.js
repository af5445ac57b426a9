// Layers on values at the ends of their dtype's range.
import test from 'ava';
import { sizeOf } from 'opyard';
import { agree } from '../support/agree.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

/** Calls `term` with the flat positions in x, w and y of each product of a convolution that is not on the padding. */
function eachTerm({ batch, channels, filters, side, groups, stride }, term) {
  const [group, out] = [channels / groups, Math.ceil(side / stride)];
  for (let y = 0; y < batch * filters * out * out; y++) {
    const [n, m] = [Math.floor(y / out / out / filters), Math.floor(y / out / out) % filters];
    for (let tap = 0; tap < group * 9; tap++) {
      const channel = Math.floor(m / (filters / groups)) * group + Math.floor(tap / 9);
      const row = (Math.floor(y / out) % out) * stride + (Math.floor(tap / 3) % 3) - 1;
      const column = (y % out) * stride + (tap % 3) - 1;
      if (Math.min(row, column) < 0 || Math.max(row, column) >= side) continue;
      term(((n * channels + channel) * side + row) * side + column, m * group * 9 + tap, y);
    }
  }
}

const CONVOLUTIONS = {
  depthwise: { batch: 2, channels: 3, filters: 3, side: 7, groups: 3, stride: 2 },
  dense: { batch: 2, channels: 6, filters: 7, side: 6, groups: 1, stride: 1 },
  // Enough positions for the GPU to rearrange the weights first, and to cut the filters' gradient into parts.
  large: { batch: 2, channels: 16, filters: 8, side: 64, groups: 1, stride: 1 },
};

for (const device of DEVICES) {
  const tensor = (data, shape, dtype = 'float32') => rt.tensor(data, { shape, dtype, device });

  for (const [kind, sizes] of Object.entries(CONVOLUTIONS)) {
    test(`an infinity meets no padding in a ${kind} convolution or its gradients on ${device}`, async (t) => {
      const { batch, channels, filters, side, groups, stride } = sizes;
      const out = Math.ceil(side / stride);
      const shapes = [
        [batch, channels, side, side],
        [filters, channels / groups, 3, 3],
        [batch, filters, out, out],
      ];
      const [x, w, dy] = shapes.map((shape) =>
        Float32Array.from({ length: sizeOf(shape) }, (_, i) => 1 + ((i * i) % 5)),
      );
      [w[0], w[w.length - 1], dy[0], dy[dy.length - 1]] = [Infinity, -Infinity, Infinity, -Infinity];
      const [dx, dw, y] = shapes.map((shape) => new Float32Array(sizeOf(shape)));
      eachTerm(sizes, (i, j, k) => {
        y[k] += x[i] * w[j];
        dx[i] += dy[k] * w[j];
        dw[j] += dy[k] * x[i];
      });
      const [X, W, DY] = [x, w, dy].map((data, i) => tensor(data, shapes[i]));
      const config = { paddings: [1, 1], strides: [stride, stride], groups };
      for (const [name, args, more, expected] of [
        ['Conv', [X, W], {}, y],
        ['ConvGradInput', [DY, W], { inputShape: shapes[0] }, dx],
        ['ConvGradFilter', [DY, X], { filterShape: shapes[1] }, dw],
      ]) {
        for (const options of kind === 'dense' ? [{}, { kernel: 'portable' }] : [{}]) {
          agree(t, await rt.call(name, args, { ...config, ...more }, options)[0].read(), expected, name);
        }
      }
    });
  }

  test(`CosSim and its gradient hold at any magnitude on ${device}`, async (t) => {
    for (const [dtype, a, b] of [
      ['float32', 1e20, 1e20],
      ['float32', 1e-30, 1e-25],
      ['float32', 8e37, 1e-30],
      ['float64', 1e300, 1e-300],
    ]) {
      const [x, y] = [tensor([3 * a, 4 * a], [1, 2], dtype), tensor([4 * b, 3 * b], [1, 2], dtype)];
      agree(t, await rt.call('CosSim', [x, y])[0].read(), [0.96], `${a}, ${b}`, 1e-6);
      if (a === 8e37) continue;
      const [dx, dy] = rt.call('CosSimGrad', [tensor([1], [1, 1], dtype), x, y]);
      agree(
        t,
        (await dx.read()).map((slope) => slope * a),
        [0.0448, -0.0336],
        'dx',
        1e-6,
      );
      agree(
        t,
        (await dy.read()).map((slope) => slope * b),
        [-0.0336, 0.0448],
        'dy',
        1e-6,
      );
    }
  });

  test(`the cosine of parallel rows is never past 1 on ${device}`, async (t) => {
    const random = seeded(2);
    const x = tensor(
      Array.from({ length: 1400 }, () => random.int(1, 999) / 7),
      [200, 7],
    );
    for (const factor of [3, -0.7]) {
      const cosines = await rt.call('CosSim', [x, x.multiply(factor)])[0].read();
      t.true(cosines.every((cosine) => Math.abs(cosine) <= 1 && cosine * Math.sign(factor) > 1 - 1e-6));
    }
  });

  test(`long rows may be masked, or hold a NaN, in each kernel of Softmax and the loss on ${device}`, async (t) => {
    const n = 3000;
    const open = Array.from({ length: n }, (_, k) => (k % 3 ? -Infinity : 500 + (k % 7)));
    const total = open.reduce((sum, logit) => sum + Math.exp(logit - 500), 0);
    const shares = open.map((logit) => Math.exp(logit - 500) / total);
    const spoilt = Array(n).fill(NaN);
    const [x, labels] = [tensor([...open, ...open.with(n - 1, NaN)], [2, n]), tensor([6, 0], [2], 'int32')];
    for (const kernel of [undefined, 'tiles', 'portable']) {
      const values = (name, ...args) => rt.call(name, args, {}, { kernel })[0].read();
      agree(t, await values('Softmax', x), [...shares, ...spoilt], `Softmax ${kernel}`, 1e-8);
      agree(t, await values('SoftmaxCrossEntropy', x, labels), [-Math.log(shares[6]), NaN], `loss ${kernel}`, 1e-5);
      const slopes = shares.map((share, k) => 2 * (share - Number(k === 6)));
      const found = await values('SoftmaxCrossEntropyGrad', tensor([2, 1], [2]), x, labels);
      agree(t, found, [...slopes, ...spoilt], `gradient ${kernel}`, 1e-6);
    }
  });

  test(`a label outside the classes is named on ${device}`, async (t) => {
    const args = [rt.zeros([2, 10], { device }), tensor([3, -2], [2], 'int32')];
    await t.throwsAsync(async () => rt.call('SoftmaxCrossEntropy', args)[0].read(), {
      code: 'OUT_OF_RANGE',
      message: /The label -2 is outside the 10 classes/,
    });
  });
}
