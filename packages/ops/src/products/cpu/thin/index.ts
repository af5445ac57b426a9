// The kernels of MatMul and QuantizedMatMul for thin products.
import { kernel, sizeOf, type BufferArg, type ConfigOutput, type Kernel, type Tensor } from '@opyard/core';
import { MatMul, QuantizedMatMul } from '../../functions.js';
import { planAcross } from './across.js';
import { planAlong } from './along.js';
import { MAX_BLOCKS, planCodes } from './codes.js';
import { isStored, multiplyViews } from './product.js';
import { withGain } from './gain.js';
import { VECTOR, type Stored } from './weights.js';

/** With more rows, packing the weights for the general kernel pays. */
const MAX_ROWS = 8;
/** The other kernels are better at short lines, and at sharing out a few long ones. */
const LEAST = { n: 64, k: 32 };

/** Which input is the weights and how they lie, if the call is a thin product. */
function formOf(inputs: readonly BufferArg[], { transposeA, transposeB }: ConfigOutput<typeof MatMul.config>) {
  const sides = inputs.map(({ shape, strides, size }, i) => {
    const depthIsLast = shape.length === 1 || (i === 0 ? !transposeA : transposeB);
    const [inner, outer] = depthIsLast ? [-1, -2] : [-2, -1];
    const k = shape.at(inner)!;
    return { depthIsLast, k, lines: size / k, along: strides.at(inner)!, across: strides.at(outer)! };
  });
  const side = sides[0]!.lines <= MAX_ROWS ? 1 : 0;
  const [x, { k, lines: n, along, across }, w] = [sides[1 - side]!, sides[side]!, inputs[side]!];
  const fits =
    x.lines >= 1 && x.lines <= MAX_ROWS && n >= LEAST.n && k >= LEAST.k && sizeOf(w.shape.slice(0, -2)) === 1;
  if (!fits || (along !== 1 && across !== 1)) return undefined;
  const product = { stored: w.dtype as Stored, rows: x.lines, n, k, stride: along === 1 ? across : along };
  return { side, product, isAlong: along === 1, turnsX: !x.depthIsLast };
}

const turned = (x: Tensor) => x.transpose([...x.shape.slice(2).keys(), -1, -2]);

const floats = kernel(MatMul, 'cpu', {
  name: 'wasm-thin',
  priority: 1,
  handles: { strided: true, wholeOutput: true },
  accepts(inputs, config, { outputs }) {
    if (![...inputs, ...outputs].every(({ dtype }) => isStored(dtype))) return 'it is for floats of up to 32 bits';
    const form = formOf(inputs, config);
    if (!form) return `it needs at most ${MAX_ROWS} rows or columns, times one large matrix with dense lines`;
    const isPlainVector =
      form.isAlong &&
      form.product.rows === 1 &&
      [...inputs, ...outputs].every(({ dtype, shape }) => dtype === 'float32' && shape.length <= 2);
    return !isPlainVector || 'one float32 vector needs no packing';
  },
  plan(inputs, _, { config, device }) {
    const form = formOf(inputs.all, config)!;
    const multiply = (form.isAlong ? planAlong : planAcross)(device, form.product);
    return {
      ...form,
      multiply: form.product.stored === 'float16' ? withGain(device, form.product, multiply) : multiply,
    };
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
