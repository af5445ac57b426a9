// What ONNX's node tests leave out. Expected values are ONNX Runtime's, or where `by` says so, those of ONNX's reference evaluator.
import test from 'ava';
import { float32, graph, int64, node, tensor } from '../../../scripts/onnx-writer.js';
import { DEVICES } from '../support/runtime.js';
import { runnerOf } from './running.js';

const upTo = (length) => Array.from({ length }, (_, i) => i);

/** A model of one node from `x` and some weights to `y`. A weight that is undefined is an input left out. */
function single(type, { opset = 18, dtype = 'float32', gives = dtype, weights = [], ...attributes } = {}) {
  const names = weights.map((weight, i) => (weight ? `w${i}` : '-'));
  return {
    opset,
    inputs: { x: dtype },
    outputs: { y: gives },
    weights: Object.fromEntries(names.flatMap((name, i) => (weights[i] ? [[name, weights[i]]] : []))),
    nodes: [node(type, ['x', ...names].join(' '), 'y', attributes)],
  };
}

const resized = (weights, mode, attributes) =>
  single('Resize', { weights, coordinate_transformation_mode: mode, ...attributes });
const byScale = (scale) => [undefined, float32([scale])];
const bySizes = (...sizes) => [undefined, undefined, int64(sizes)];
const half = (type, options) => single(type, { dtype: 'float16', ...options });
const halves = (shape, ...bits) => tensor(Uint16Array.from(bits), shape, 'float16');

const CASES = {
  'an Attention with a soft cap gives zeros for a query whose keys are all hidden': {
    parts: single('Attention', {
      opset: 23,
      softcap: 2.5,
      weights: [
        tensor(Float32Array.of(1, 1), [1, 1, 2, 1]),
        tensor(Float32Array.of(4, 8), [1, 1, 2, 1]),
        tensor(Float32Array.of(-Infinity, -Infinity, 0, 0), [2, 2]),
      ],
    }),
    x: [[[[1], [1]]]],
    y: [[[[0], [6]]]],
  },
  'a nearest Resize by 1.1 takes element 10 for 11': {
    parts: resized(byScale(1.1), 'asymmetric', { nearest_mode: 'floor' }),
    x: upTo(11),
    y: [0, ...upTo(11)],
  },
  'a nearest Resize by 1.2 sees the tie at 7.5': {
    parts: resized(byScale(1.2), 'asymmetric', { nearest_mode: 'round_prefer_ceil' }),
    x: upTo(10),
    y: [0, 1, 2, 3, 3, 4, 5, 6, 7, 8, 8, 9],
  },
  'a nearest Resize from 14 to 18 takes element 7 for 9': {
    parts: resized(bySizes(18), 'asymmetric', { nearest_mode: 'floor' }),
    x: upTo(14),
    y: [0, 0, 1, 2, 3, 3, 4, 5, 6, 7, 7, 8, 9, 10, 10, 11, 12, 13],
  },
  'a Resize by a scale aligns the corners before opset 19': {
    parts: resized([undefined, float32([1, 0.5])], 'align_corners', { mode: 'linear' }),
    x: [upTo(7)],
    y: [[0, 3, 6]],
  },
  'a Resize that keeps the aspect ratio aligns the corners': {
    parts: resized(bySizes(4, 4), 'align_corners', { opset: 19, keep_aspect_ratio_policy: 'not_larger' }),
    x: upTo(3).map((row) => upTo(5).map(() => row)),
    y: [0, 2].map((row) => upTo(4).map(() => row)),
  },
  'a crop of everything by a scale ends inside': {
    parts: resized([float32([0, 0, 1, 1]), float32([1, 0.7])], 'tf_crop_and_resize', { mode: 'linear' }),
    x: [upTo(10)],
    y: [[0, 1.5, 3, 4.5, 6, 7.5, 9]],
  },
  'a Range of int64 is exact past 2^53': {
    by: 'reference',
    parts: single('Range', { dtype: 'int64', weights: [int64(2n ** 60n + 8n), int64(3)] }),
    x: 2n ** 60n + 1n,
    y: [1n, 4n, 7n].map((each) => 2n ** 60n + each),
  },
  'a Clip of opset 10 has the greatest float32 for a limit left out': {
    parts: single('Clip', { opset: 10, min: 0.5 }),
    x: [-1, Infinity],
    y: [0.5, 3.4028234663852886e38],
  },
  'a Split with an empty list of lengths makes equal parts': {
    parts: { ...single('Split', { opset: 13, weights: [int64([])] }), nodes: [node('Split', 'x w0', 'first y')] },
    x: upTo(4),
    y: [2, 3],
  },
  "a pool with 'VALID' has no padding, whatever its pads": {
    parts: single('MaxPool', { kernel_shape: [2], auto_pad: 'VALID', pads: [1, 1] }),
    x: [[upTo(3)]],
    y: [[[1, 2]]],
  },
  "an empty 'auto_pad' is none": {
    parts: single('MaxPool', { kernel_shape: [2], auto_pad: '', pads: [1, 0] }),
    x: [[upTo(3)]],
    y: [[[0, 1, 2]]],
  },
  'a BatchNormalization takes a vector as one channel': {
    parts: single('BatchNormalization', { epsilon: { float: 1 }, weights: [[4], [1], [2], [3]].map(float32) }),
    x: [2, 3, 5],
    y: [1, 3, 7],
  },
  'a DynamicQuantizeLinear of nothing has the scale 1': {
    parts: { ...single('DynamicQuantizeLinear'), nodes: [node('DynamicQuantizeLinear', 'x', 'codes y zero')] },
    x: [],
    y: 1,
  },
  'a NonMaxSuppression with no least score keeps a box of -Infinity': {
    parts: {
      ...single('NonMaxSuppression', { gives: 'int64' }),
      weights: { boxes: tensor(Float32Array.of(0, 0, 1, 1, 2, 2, 3, 3), [1, 2, 4]), most: int64([9]) },
      nodes: [node('NonMaxSuppression', 'boxes x most', 'y')],
    },
    x: [[[-Infinity, 1]]],
    y: [1n, 0n].map((box) => [0n, 0n, box]),
  },
  'a GridSample at an infinite place gives the border': {
    by: 'reference',
    parts: single('GridSample', {
      opset: 20,
      padding_mode: 'border',
      weights: [tensor(Float32Array.of(Infinity, 0, -Infinity, 0), [1, 1, 2, 2])],
    }),
    x: [[[[3, 4, 5]]]],
    y: [[[[5, 3]]]],
  },
  'a Loop gives its counter as a vector to a body that declares one': {
    parts: {
      ...single('Loop', { dtype: 'int64' }),
      weights: { yes: tensor(Uint8Array.of(1), [1], 'bool') },
      nodes: [
        node('Loop', 'x yes', 'y', {
          body: {
            graph: graph({
              inputs: { i: 'int64[1]', on: 'bool[1]' },
              outputs: { more: 'bool[1]', row: 'int64[1]' },
              nodes: [node('Identity', 'on', 'more'), node('Neg', 'i', 'row')],
            }),
          },
        }),
      ],
    },
    x: 3n,
    y: [[0n], [-1n], [-2n]],
  },
  'a Mean of float16 does not overflow on the way': {
    parts: { ...half('Mean'), nodes: [node('Mean', 'x x', 'y')] },
    x: [60000],
    y: [60000],
  },
  'a ReduceLogSum of float16 does not overflow on the way': {
    parts: half('ReduceLogSum'),
    x: [60000, 60000],
    y: [11.6953125],
  },
  'an LRN of float16 does not overflow on the way': {
    parts: half('LRN', { size: 1 }),
    x: [[[[300]]]],
    y: [[[[53.34375]]]],
  },
  'a Gemm of float16 does not overflow before it is scaled': {
    parts: half('Gemm', { alpha: 0.125, weights: [halves([1, 1], 0x5c00)] }),
    x: [[300]],
    y: [[9600]],
  },
  'a mean loss of float16 does not overflow on the way': {
    parts: half('NegativeLogLikelihoodLoss', { weights: [int64([0, 0])] }),
    x: [[-60000], [-60000]],
    y: 60000,
  },
};

const REFUSED = {
  'a ScatterND does not broadcast its updates': {
    parts: single('ScatterND', { weights: [tensor(BigInt64Array.of(0n, 1n), [2, 1]), float32([5, 6])] }),
    x: [upTo(2), upTo(2)],
    message: /updates must be of \[2,2\]/,
  },
  'a ReverseSequence does not wrap a length of 2^32': {
    parts: single('ReverseSequence', { weights: [int64([2 ** 32])] }),
    x: [[1], [2]],
    message: /has the length/,
  },
};

for (const device of DEVICES) {
  for (const [title, { parts, x, y }] of Object.entries(CASES)) {
    test.serial(`${title} on ${device}`, async (t) => {
      const run = await runnerOf(t, parts, { device });
      t.deepEqual(await run({ x }), { y });
    });
  }
  for (const [title, { parts, x, message }] of Object.entries(REFUSED)) {
    test.serial(`${title} on ${device}`, async (t) => {
      const run = await runnerOf(t, parts, { device });
      await t.throwsAsync(run({ x }), { message });
    });
  }
}
