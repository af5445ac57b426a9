import { OpyardError, isInteger, rangeOf, type DType, type Tensor } from '@opyard/core';
import { MatMul, Max, Min, Take } from '@opyard/ops';
import { unsupported } from '../errors.js';
import type { Call, Operators } from '../run/operator.js';
import { alongOnly, positions } from './axes.js';
import { convolved } from './convolution.js';

/** A scale or a zero point, made to broadcast to `x`. There is one in all, one for each slice of an axis, or one for each block. */
function spread(call: Call, x: Tensor, parameter: Tensor): Tensor {
  const block = call.int('block_size', 0);
  if (parameter.size === 1 && block === 0) return parameter.reshape([]);
  const axis = call.axis('axis', x.shape.length, 1);
  if (block === 0) return alongOnly(parameter, axis, x.shape);
  const blocks = call.map('(i) => truncDivide(i, block)', [positions(call, 0, [x.shape[axis]!])], { block });
  return call.one(Take, [parameter, blocks.reshape([blocks.size])], { axis });
}

function quantized(call: Call, x: Tensor, scale: Tensor | number, zero: Tensor | undefined, dtype: DType): Tensor {
  if (!isInteger(dtype)) throw new OpyardError('DTYPE_MISMATCH', `It gives integers, not ${dtype}.`);
  const [low, high] = rangeOf(dtype).map(Number) as [number, number];
  return call.map(
    '(x, scale, zero) => clip(float32(round(x / scale)) + float32(zero), low, high)',
    [x, scale, zero ?? 0],
    { low, high },
    dtype,
  );
}

/** An input less its zero point, in int32. A vector of those lies along `axis`. */
function centred(call: Call, input: number, zero: number, axis: number): Tensor {
  const x = call.tensor(input);
  return call.map(
    '(x, zero) => int32(x) - int32(zero)',
    [x, call.has(zero) ? lying(call.tensor(zero), axis, x) : 0],
    {},
    'int32',
  );
}

const lying = (parameter: Tensor, axis: number, { shape }: Tensor) =>
  parameter.shape.length > 1
    ? parameter
    : alongOnly(parameter, axis < 0 ? Math.max(0, axis + shape.length) : axis, shape);

/** Sums of products of codes, as codes of the output. */
function requantized(call: Call, sums: Tensor, first: Tensor, second: Tensor): Tensor {
  const code = '(sum, a, b, y) => float32(sum) * (float32(a) * float32(b) / float32(y))';
  const [scale, zero] = [call.tensor(6).reshape([]), call.tensor(7).reshape([])];
  return quantized(call, call.map(code, [sums, first, second, scale], {}, 'float32'), 1, zero, zero.dtype);
}

/** Linear quantisation to 8 and 16 bits. */
export const QUANTIZATION: Operators = {
  QuantizeLinear(call) {
    const [x, scale, zero] = [call.tensor(0), call.tensor(1), call.optional(2)];
    const precision = call.dtype('precision', isInteger(scale.dtype) ? 'float32' : scale.dtype);
    const dtype = call.dtype('output_dtype', zero?.dtype ?? 'uint8');
    return quantized(
      call,
      call.cast(x, precision),
      spread(call, x, call.cast(scale, precision)),
      zero && spread(call, x, zero),
      dtype,
    );
  },
  DequantizeLinear(call) {
    const [x, scale, zero] = [call.tensor(0), call.tensor(1), call.optional(2)];
    const code = '(x, scale, zero) => float32(int32(x) - int32(zero)) * scale';
    return call.map(
      code,
      [x, spread(call, x, scale), zero ? spread(call, x, zero) : 0],
      {},
      call.dtype('output_dtype', scale.dtype),
    );
  },
  DynamicQuantizeLinear(call) {
    const x = call.tensor(0);
    const [low, high] = [Min, Max].map((fn) => (x.size > 0 ? call.one(fn, [x]) : call.full([], 0, x.dtype))) as [
      Tensor,
      Tensor,
    ];
    const scale = call.map('(low, high) => low === 0 && high === 0 ? 1 : (max(high, 0) - min(low, 0)) / 255', [
      low,
      high,
    ]);
    const zero = call.map('(low, scale) => round(clip(-min(low, 0) / scale, 0, 255))', [low, scale], {}, 'uint8');
    return [quantized(call, x, scale, zero, 'uint8'), scale, zero];
  },
  MatMulInteger: (call) => call.one(MatMul, [centred(call, 0, 2, -2), centred(call, 1, 3, -1)]),
  ConvInteger: (call) => convolved(call, centred(call, 0, 2, 1), centred(call, 1, 3, 0)),
  QLinearMatMul(call) {
    // ONNX's text has such a result saturate, and its tests have it wrap, so neither can be called right.
    if (call.value(7).dtype === 'int8') throw unsupported('An int8 result');
    const sums = call.one(MatMul, [centred(call, 0, 2, -2), centred(call, 3, 5, -1)]);
    return requantized(call, sums, lying(call.tensor(1), -2, sums), lying(call.tensor(4), -1, sums));
  },
  QLinearConv(call) {
    const sums = convolved(call, centred(call, 0, 2, 1), centred(call, 3, 5, 0), call.optional(8));
    return requantized(call, sums, call.tensor(1).reshape([]), lying(call.tensor(4), 1, sums));
  },
};
