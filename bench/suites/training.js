// One step of examples/train-mnist: forward, backward and the update of every weight, on a batch that is on the device.
import { build } from '../../examples/train-mnist/framework.js';
import layers from '../../examples/train-mnist/layers.js';
import description from '../../examples/train-mnist/network.json' with { type: 'json' };
import { dataOf, input, sizeOf } from '../harness/inputs.js';

/** Low, so that the one batch is not learnt by heart during the timing, which would leave gradients of zero. */
const RATE = 1e-5;
/** The weights of the first layer whose gradient is checked. */
const CHECKED = [1, 133, 265, 397];
const SHAPES = description.layers.flatMap(({ weights = {} }) => Object.values(weights));

/** The mean loss, by plain loops in float64. */
function lossOf(images, labels, [w1, b1, w2, b2, w3, b3, w4, b4]) {
  function block(x, side, w, b) {
    const [channels, half] = [x.length / side ** 2, (side - 4) / 2];
    function convolved(m, row, column) {
      let sum = 0;
      for (let c = 0, tap = m * channels * 25; c < channels; c++) {
        for (let i = 0; i < 5; i++)
          for (let j = 0; j < 5; j++) sum += w[tap++] * x[(c * side + row + i) * side + column + j];
      }
      return sum;
    }
    return new Float64Array(b.length * half ** 2).map((_, k) => {
      const [m, row, column] = [Math.floor(k / half ** 2), 2 * (Math.floor(k / half) % half), 2 * (k % half)];
      return Math.max(
        0,
        b[m] + Math.max(...[0, 1, 2, 3].map((at) => convolved(m, row + (at >> 1), column + (at & 1)))),
      );
    });
  }
  const dense = (x, w, b) =>
    Float64Array.from(b, (bias, m) => x.reduce((sum, value, k) => sum + value * w[m * x.length + k], bias));
  return labels.reduce((mean, label, n) => {
    const features = block(block(Float64Array.from(images.subarray(784 * n, 784 * (n + 1))), 28, w1, b1), 12, w2, b2);
    const logits = dense(
      dense(features, w3, b3).map((value) => Math.max(value, 0)),
      w4,
      b4,
    );
    return mean + (Math.log(logits.reduce((sum, value) => sum + Math.exp(value), 0)) - logits[label]) / labels.length;
  }, 0);
}

/** The gradient of some weights of the first layer, which every part of the step leads to, by finite differences. */
function expected(images, labels, first, ...others) {
  const moved = (k, by) => lossOf(images, labels, [Float64Array.from(first).with(k, first[k] + by), ...others]);
  const loss = moved(0, 0);
  return CHECKED.map((k) => (moved(k, 1e-7) - loss) / 1e-7);
}
const checked = (gradient) => CHECKED.map((k) => gradient[k]);

function opyardStep(recorded) {
  return {
    before(rt, images, labels, ...weights) {
      const { device } = images;
      if (!rt.functions().includes('Dense')) rt.use(layers);
      const network = build(rt, description, device);
      const rate = rt.tensor(RATE, { device });
      const train = (s) => void network.train(s, images, labels, rate);
      const recording = recorded && rt.record(() => train(rt));
      // Recording takes a step, so the starting point is set after it.
      network.layers
        .flatMap((layer) => Object.values(layer.weights))
        .forEach((w, i) => rt.calc('Copy', [weights[i]], [w]));
      network.layers[0].velocities.w.write(new Float32Array(weights[0].size));
      return [recorded ? () => recording.replay() : () => rt.scope(train), network, recording];
    },
    run: (_, step) => step(),
    // After one step from rest, a velocity is the gradient.
    after: async (_, __, ___, network) => checked(await network.layers[0].velocities.w.read()),
  };
}

/** The kernels that TensorFlow.js's autodiff would call, without the cost of its tape, in its own channels-last layout. */
const tfjsStep = {
  before(tf, images, labels, w1, b1, w2, b2, w3, b3, w4, b4) {
    const filters = (w) => tf.transpose(w, [2, 3, 1, 0]);
    const afterPlanes = tf.reshape(tf.transpose(tf.reshape(w3, [128, 32, 4, 4]), [2, 3, 1, 0]), [512, 128]);
    const weights = [filters(w1), b1, filters(w2), b2, afterPlanes, b3, tf.transpose(w4), b4];
    const variables = weights.map((w, i) => tf.variable(i % 2 ? tf.sum(tf.reshape(w, [-1, 1]), 1) : w));
    const targets = tf.cast(tf.oneHot(tf.cast(labels, 'int32'), 10), 'float32');
    return [tf.transpose(images, [0, 2, 3, 1]), targets, variables, tf.train.momentum(RATE, description.momentum)];
  },
  run: (tf, x, targets, variables, optimizer) =>
    tf.tidy(() => {
      const [w1, b1, w2, b2, w3, b3, w4, b4] = variables;
      const [batch] = x.shape;
      const kernel = (name, inputs, attributes) => tf.engine().runKernel(name, inputs, { pad: 'valid', ...attributes });
      const throughRelu = (dy, y) => tf.mul(dy, tf.step(y));

      function block(images, w, b) {
        // With the bias fused in here, Relu cuts off each all-negative window, where the wasm MaxPoolGrad is wrong.
        const convolved = tf.fused.conv2d({ x: images, filter: w, bias: b, strides: 1, pad: 'valid' });
        const pooled = tf.maxPool(convolved, 2, 2, 'valid');
        const y = tf.relu(pooled);
        function backward(upstream) {
          const dPooled = throughRelu(upstream, y);
          const dy = kernel(
            'MaxPoolGrad',
            { dy: dPooled, input: convolved, output: pooled },
            { filterSize: 2, strides: 2 },
          );
          // The wasm backend has no kernel for a filter's gradient, so there it is a convolution of the images by dy.
          const dw = tf.getKernel('Conv2DBackpropFilter', tf.getBackend())
            ? kernel(
                'Conv2DBackpropFilter',
                { x: images, dy },
                { strides: 1, dataFormat: 'NHWC', filterShape: w.shape },
              )
            : tf.transpose(
                tf.conv2d(tf.transpose(images, [3, 1, 2, 0]), tf.transpose(dy, [1, 2, 0, 3]), 1, 'valid'),
                [1, 2, 0, 3],
              );
          return { dy, gradients: [dw, tf.sum(dPooled, [0, 1, 2])] };
        }
        return { y, backward };
      }

      const first = block(x, w1, b1);
      const second = block(first.y, w2, b2);
      const features = tf.reshape(second.y, [batch, -1]);
      const hidden = tf.fused.matMul({ a: features, b: w3, bias: b3, activation: 'relu' });
      const shares = tf.softmax(tf.fused.matMul({ a: hidden, b: w4, bias: b4 }));
      tf.div(tf.sum(tf.mul(targets, tf.log(shares))), -batch);

      const dLogits = tf.div(tf.sub(shares, targets), batch);
      const dHidden = throughRelu(tf.matMul(dLogits, w4, false, true), hidden);
      const late = second.backward(tf.reshape(tf.matMul(dHidden, w3, false, true), second.y.shape));
      const early = first.backward(tf.conv2dTranspose(late.dy, w2, first.y.shape, 1, 'valid'));
      const dense = (inputs, dy) => [tf.matMul(inputs, dy, true), tf.sum(dy, 0)];
      const gradients = [...early.gradients, ...late.gradients, ...dense(features, dHidden), ...dense(hidden, dLogits)];
      optimizer.applyGradients(gradients.map((tensor, i) => ({ name: variables[i].name, tensor })));
      return gradients[0];
    }),
  after: (tf, dw) => tf.gather(tf.reshape(tf.transpose(dw, [3, 2, 0, 1]), [-1]), CHECKED),
};

export default {
  title: 'A training step of the MNIST example',
  jobs({ scale }) {
    const batch = scale === 'smoke' ? 2 : description.batch;
    const scaled = (shape, i) => () =>
      dataOf(input(shape), i).map((value) => value * (i % 2 ? 0.1 : Math.sqrt((3 * shape[0]) / sizeOf(shape))));
    // Both jobs have the same data, and the plain loops take seconds.
    let gradient;
    const job = {
      inputs: [
        input([batch, 1, 28, 28]),
        input([batch], { dtype: 'int32', data: () => Int32Array.from({ length: batch }, (_, n) => n % 10) }),
        ...SHAPES.map((shape, i) => input(shape, { data: scaled(shape, i) })),
      ],
      expected: (...data) => (gradient ??= expected(...data)),
      tolerance: 1e-4,
      tfjs: tfjsStep,
      target: { speedup: 2 },
    };
    return [
      { name: 'step-replayed', ...job, opyard: opyardStep(true) },
      { name: 'step-called', ...job, opyard: opyardStep(false) },
    ];
  },
};
