import test from 'ava';
import { rt } from '../support/runtime.js';

const of =
  (dtype) =>
  (...shape) => ({ shape, dtype });
const [spec, bytes, ints] = ['float32', 'uint8', 'int32'].map(of);

const REFUSED = [
  ['LayerNorm', [spec(2, 3), spec(2)], {}, 'SHAPE_MISMATCH', /'weight' must have shape \[3\]/],
  ['BatchNorm', [spec(3), spec(3), spec(3)], {}, 'SHAPE_MISMATCH', /batch, channels/],
  ['GroupNorm', [spec(1, 4, 2)], { groups: 3 }, 'SHAPE_MISMATCH', /3 groups/],
  ['Rope', [spec(2, 5), spec(2), spec(2)], {}, 'SHAPE_MISMATCH', /even/],
  ['Rope', [spec(2, 4), spec(4), spec(2)], {}, 'SHAPE_MISMATCH', /\[2, ?2\]/],
  ['TakeAlongAxis', [spec(2, 3), ints(2)], {}, 'SHAPE_MISMATCH', /as many axes/],
  ['Einsum', [spec(2)], { equation: 'i-i' }, 'BAD_CONFIG', /must be like/],
  ['Einsum', [spec(2)], { equation: 'i,i' }, 'BAD_CONFIG', /has 2 inputs/],
  ['Einsum', [spec(2)], { equation: 'i->ii' }, 'BAD_CONFIG', /twice/],
  ['Einsum', [spec(2)], { equation: 'i->j' }, 'BAD_CONFIG', /in no input/],
  ['Einsum', [spec(2, 3)], { equation: '...i->i' }, 'BAD_CONFIG', /in its output too/],
  ['Einsum', [spec(1, 3)], { equation: 'ii' }, 'SHAPE_MISMATCH', /length 1/],
  ['Einsum', [spec(2), spec(3)], { equation: 'i,i' }, 'SHAPE_MISMATCH', /length 2/],
  ['Resize', [spec(0)], { shape: [2] }, 'SHAPE_MISMATCH', /cannot grow/],
  ['Resize', [spec(2)], { shape: [2, 2] }, 'SHAPE_MISMATCH', /2 axes/],
  ['Conv', [spec(1, 1, 5), spec(1, 1, 2)], { strides: [2, 2] }, 'BAD_CONFIG', /\[width\]/],
  ['Conv', [spec(1, 1, 5), spec(2, 1, 2), spec(1)], {}, 'SHAPE_MISMATCH', /'bias'/],
  ['ConvTranspose', [spec(1, 1, 5), spec(1, 1, 2)], { outputPaddings: [1] }, 'BAD_CONFIG', /less than its stride/],
  ['ConvTranspose', [spec(1, 1, 1), spec(1, 1, 2)], { paddings: [1] }, 'SHAPE_MISMATCH', /Nothing is left/],
  ['NonMaxSuppression', [spec(3, 5), spec(3)], { threshold: 0.5 }, 'SHAPE_MISMATCH', /\[n, 4\]/],
  ['Quantize', [spec(2, 40)], {}, 'SHAPE_MISMATCH', /blocks of 32/],
  ['Quantize', [spec(2, 6)], { block: 3 }, 'BAD_CONFIG', /whole bytes/],
  ['Dequantize', [bytes(2, 32), spec(2, 1)], {}, 'SHAPE_MISMATCH', /'scales' must have shape \[2,2\]/],
  ['QuantizedMatMul', [spec(16), bytes(2, 16), spec(2, 1)], {}, 'SHAPE_MISMATCH', /rows of 32/],
  ['DistanceTransform', [bytes(2, 2)], { sampling: [1] }, 'BAD_CONFIG', /each axis/],
  ['Pad', [spec(0)], { pads: [[1, 0]], mode: 'wrap' }, 'SHAPE_MISMATCH', /empty/],
  ['MatMul', [spec(2), spec(2)], { dtype: 'int32' }, 'DTYPE_MISMATCH', /cannot hold/],
];

test('a call that does not fit is refused, with the reason', (t) => {
  for (const [name, inputs, config, code, message] of REFUSED)
    t.throws(() => rt.infer(name, inputs, config), { code, message }, name);
});
