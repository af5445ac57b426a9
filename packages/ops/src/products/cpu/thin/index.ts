// The kernels of MatMul and QuantizedMatMul for thin products.
import { kernel, sizeOf, type Kernel } from '@opyard/core';
import { MatMul, QuantizedMatMul } from '../../functions.js';
import { MAX_ROWS, NOT_THIN, thinFormOf, turned, isStored, type Stored } from '../../thin.js';
import { planAcross } from './across.js';
import { planAlong } from './along.js';
import { MAX_BLOCKS, planCodes } from './codes.js';
import { multiplyViews } from './product.js';
import { withGain } from './gain.js';
import { VECTOR } from './weights.js';

const floats = kernel(MatMul, 'cpu', {
  name: 'wasm-thin',
  priority: 1,
  handles: { strided: true, wholeOutput: true },
  accepts(inputs, config, { outputs }) {
    if (![...inputs, ...outputs].every(({ dtype }) => isStored(dtype))) return 'it is for floats of up to 32 bits';
    const form = thinFormOf(inputs, config);
    if (!form) return NOT_THIN;
    const isPlainVector =
      form.isAlong &&
      form.product.rows === 1 &&
      [...inputs, ...outputs].every(({ dtype, shape }) => dtype === 'float32' && shape.length <= 2);
    return !isPlainVector || 'one float32 vector needs no packing';
  },
  plan(inputs, _, { config, device }) {
    const form = thinFormOf(inputs.all, config)!;
    const product = { ...form.product, stored: inputs.at(form.side).dtype as Stored };
    const multiply = (form.isAlong ? planAlong : planAcross)(device, product);
    return { ...form, multiply: product.stored === 'float16' ? withGain(device, product, multiply) : multiply };
  },
  calc(inputs, outputs, context) {
    const { side, turnsX, multiply } = context.plan;
    const [x, w, y] = [inputs.at(1 - side).tensor, inputs.at(side).tensor, outputs.at(0).tensor];
    multiplyViews(multiply, turnsX ? turned(x) : x, [w], side === 0 && x.shape.length > 1 ? turned(y) : y, context);
  },
});

const codes = kernel(QuantizedMatMul, 'cpu', {
  name: 'wasm-thin',
  handles: { wholeOutput: true },
  accepts([x, , scales, zeros], { bits, block }) {
    if (!isStored(x.dtype) || ![scales, zeros ?? scales].every(({ dtype }) => ['float32', 'float16'].includes(dtype)))
      return 'it is for floats of up to 32 bits, with float32 or float16 scales';
    if (x.size === 0 || scales.size === 0) return 'there is nothing to multiply';
    const bytes = (block * bits) / 8;
    if (bytes < VECTOR || !Number.isInteger(Math.log2(bytes)) || scales.shape[1]! > MAX_BLOCKS)
      return `it needs at most ${MAX_BLOCKS} blocks in a row, of ${VECTOR} bytes or a greater power of two`;
    return sizeOf(x.shape.slice(0, -1)) <= MAX_ROWS || `it takes at most ${MAX_ROWS} rows`;
  },
  plan(inputs, _, { config, device }) {
    const [x, n] = [inputs.at(0), inputs.at(1).shape[0]!];
    const [k, tables] = [x.shape.at(-1)!, inputs.all.slice(2).map(({ dtype }) => dtype as Stored)];
    return planCodes(device, { ...config, rows: x.size / k, tables, n, k });
  },
  calc(inputs, outputs, context) {
    const [x, ...weights] = inputs.all.map(({ tensor }) => tensor);
    multiplyViews(context.plan, x!, weights, outputs.at(0).tensor, context);
  },
});

export default [floats, codes] satisfies Kernel[];
