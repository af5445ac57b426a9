// The models as plain loops in float64, with no part of opyard.
import { sizeOf } from '../harness/inputs.js';
import { CHANCE, tokensOf, weightsBy } from './sizes.js';

const weightsOf = (pool) =>
  weightsBy((shape, start, scale, mean) =>
    new Float32Array(sizeOf(shape)).map((_, i) => pool[(start + i) % pool.length] * scale + mean),
  );

const total = (values) => values.reduce((a, b) => a + b, 0);
const plus = (a, b) => a.map((value, i) => value + b[i]);
const row = (matrix, i, length) => matrix.subarray(i * length, (i + 1) * length);
const gelu = (x) => 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)));

function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

function softmax(scores) {
  const top = Math.max(...scores);
  const powers = scores.map((score) => Math.exp(score - top));
  const sum = total(powers);
  return powers.map((power) => power / sum);
}

/** GPT-2. Reads the tokens one at a time, and gives a function from a position to the logits after it. */
export function gpt(pool, sizes) {
  const { layers, width, heads, vocabulary, context } = sizes;
  const [weight, d] = [weightsOf(pool), width / heads];
  function norm() {
    const [gain, shift] = [weight([width], 0.05, 1), weight([width], 0.02)];
    return (x) => {
      const mean = total(x) / width;
      const spread = Math.sqrt(total(x.map((value) => (value - mean) ** 2)) / width + 1e-5);
      return x.map((value, i) => ((value - mean) / spread) * gain[i] + shift[i]);
    };
  }
  function dense(inputs, outputs) {
    const [w, b] = [weight([inputs, outputs], 0.02), weight([outputs], 0.02)];
    return (x) => {
      const y = Float64Array.from(b);
      for (let i = 0; i < inputs; i++) for (let j = 0, by = x[i]; j < outputs; j++) y[j] += by * w[i * outputs + j];
      return y;
    };
  }
  function block() {
    const [first, qkv, mix] = [norm(), dense(width, 3 * width), dense(width, width)];
    const [second, up, down, past] = [norm(), dense(width, 4 * width), dense(4 * width, width), []];
    return (x) => {
      past.push(qkv(first(x)));
      const y = new Float64Array(width);
      for (let h = 0; h < heads; h++) {
        const shares = softmax(past.map((each) => dot(row(past.at(-1), h, d), row(each, heads + h, d)) / Math.sqrt(d)));
        shares.forEach((share, j) => row(past[j], 2 * heads + h, d).forEach((v, c) => (y[h * d + c] += share * v)));
      }
      const mixed = plus(x, mix(y));
      return plus(mixed, down(up(second(mixed)).map(gelu)));
    };
  }
  const [words, places] = [weight([vocabulary, width], 0.02), weight([context, width], 0.02)];
  const [blocks, last] = [Array.from({ length: layers }, block), norm()];
  const states = Array.from(tokensOf(sizes), (token, i) =>
    last(blocks.reduce((x, each) => each(x), plus(Float64Array.from(row(words, token, width)), row(places, i, width)))),
  );
  return (position) => Array.from({ length: vocabulary }, (_, i) => dot(states[position], row(words, i, width)));
}

/** The token that the fixed chance picks among the likeliest. */
export function sampled(logits, likeliest) {
  const order = [...logits.keys()].sort((a, b) => logits[b] - logits[a]).slice(0, likeliest);
  const shares = softmax(order.map((token) => logits[token]));
  return order.find((_, i) => total(shares.slice(0, i + 1)) >= CHANCE);
}

/** Calls `visit` with the flat places of each result of a plane, and of the pixel that its tap (i, j) reads. */
function eachPixel(side, stride, i, j, visit) {
  const out = side / stride;
  for (let r = 0; r < out; r++) {
    for (let c = 0; c < out; c++) {
      const [y, x] = [r * stride + i, c * stride + j];
      if (y >= 0 && y < side && x >= 0 && x < side) visit(r * out + c, y * side + x);
    }
  }
}

/** For each tap of a square window, the pairs of places that it joins. */
function tapsOf(plane, window, stride) {
  return Array.from({ length: window ** 2 }, (_, tap) => {
    const [pairs, half] = [[], window >> 1];
    eachPixel(Math.sqrt(plane.length), stride, Math.floor(tap / window) - half, (tap % window) - half, (...pair) =>
      pairs.push(...pair),
    );
    return Int32Array.from(pairs);
  });
}

/** ResNet-18, on images as arrays of planes. Gives a function from an image's place in the batch to its logits. */
export function resnet(pool, { base, classes, side, batch }) {
  const weight = weightsOf(pool);
  const relu = (x) => x.map((plane) => plane.map((value) => Math.max(value, 0)));
  function unit(inputs, outputs, window, stride) {
    const w = weight([outputs, inputs, window, window], Math.sqrt(1 / (inputs * window ** 2)));
    const [mean, variance, gain, shift] = [0, 1, 1, 0].map((centre) => weight([outputs], 0.05, centre));
    return (x) => {
      const taps = tapsOf(x[0], window, stride);
      return Array.from({ length: outputs }, (_, m) => {
        const y = new Float64Array(x[0].length / stride ** 2);
        row(w, m, inputs * taps.length).forEach((by, at) => {
          const [plane, pairs] = [x[Math.floor(at / taps.length)], taps[at % taps.length]];
          for (let k = 0; k < pairs.length; k += 2) y[pairs[k]] += by * plane[pairs[k + 1]];
        });
        return y.map((value) => ((value - mean[m]) / Math.sqrt(variance[m] + 1e-5)) * gain[m] + shift[m]);
      });
    };
  }
  function maxPool(plane) {
    const y = new Float64Array(plane.length / 4).fill(-Infinity);
    for (const pairs of tapsOf(plane, 3, 2))
      for (let k = 0; k < pairs.length; k += 2) y[pairs[k]] = Math.max(y[pairs[k]], plane[pairs[k + 1]]);
    return y;
  }
  const stem = unit(3, base, 7, 2);
  const blocks = [1, 1, 2, 2, 4, 4, 8, 8].map((times, i, all) => {
    const [inputs, outputs] = [base * (all[i - 1] ?? 1), base * times];
    const [first, second] = [unit(inputs, outputs, 3, outputs / inputs), unit(outputs, outputs, 3, 1)];
    const skip = outputs > inputs ? unit(inputs, outputs, 1, 2) : (x) => x;
    return (x) => {
      const y = second(relu(first(x)));
      return relu(skip(x).map((plane, m) => plus(y[m], plane)));
    };
  });
  const [w, b, images] = [
    weight([classes, 8 * base], 0.02),
    weight([classes], 0.02),
    weight([batch, 3, side, side], 1),
  ];
  return (n) => {
    const image = [0, 1, 2].map((c) => Float64Array.from(row(images, 3 * n + c, side ** 2)));
    const features = blocks.reduce((x, each) => each(x), relu(stem(image)).map(maxPool));
    const means = features.map((plane) => total(plane) / plane.length);
    return Array.from(b, (bias, m) => bias + dot(means, row(w, m, means.length)));
  };
}
