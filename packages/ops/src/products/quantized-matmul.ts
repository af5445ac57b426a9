import { BufferArg, OpyardError, defineFunction, formatSpec, kernel, resultType, sizeOf } from '@opyard/core';
import type { BufferArgs, KernelContext, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { FLOATS } from '../network/arguments.js';
import { Tiles, Vectorize } from '../primitives/functions.js';
import { blockFor } from './mixed.js';
import { Dequantize, EXAMPLE, quantized, unpacked, weightsShape, type Quantized } from './quantization.js';
import { linesOf, multiplyInSlabs, prefersSlabs } from './slabs.js';

/** A product with quantized weights. */
export const QuantizedMatMul = defineFunction({
  name: 'QuantizedMatMul',
  doc: 'x [..., k] times the transpose of the weights [n, k] that Dequantize would give, which are never stored whole.',
  shadowable: true,
  inputs: ['x', 'codes', 'scales', 'zeros?'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: quantized,
  infer([x, codes, scales, zeros], config) {
    const [n, k] = weightsShape(codes, scales, zeros, config);
    if (x.shape.at(-1) !== k)
      throw new OpyardError('SHAPE_MISMATCH', `'x' is ${formatSpec(x)}, but the codes are for rows of ${k}.`);
    return [{ shape: x.shape.with(-1, n), dtype: resultType(x, scales) }];
  },
  examples: [{ inputs: [[1, 2, 4, 8], EXAMPLE.codes, EXAMPLE.scales], config: EXAMPLE.config, outputs: [[40]] }],
});

/** Up to this many rows, each result is a sum of its own. More share the unpacked weights in blocks; in slabs, two do. */
const FEW_ROWS = 24;

type Context = KernelContext<Quantized>;

/** The codes in the widest integers that no block ends within, and how many each of those holds. */
function wordsOf(inputs: BufferArgs, { bits, block }: Quantized): [Tensor, number] {
  const codes = inputs.at(1).tensor;
  const [n, bytes] = codes.shape;
  const inWords = (block * bits) % 32 === 0 && codes.offset % 4 === 0;
  return inWords ? [codes.view({ dtype: 'uint32', shape: [n!, bytes! / 4] }), 32 / bits] : [codes, 8 / bits];
}

function byRows(x: Tensor, inputs: BufferArgs, y: Tensor, { config, calc }: Context): void {
  const [[words, P], [, , scales, zeros]] = [wordsOf(inputs, config), inputs.all];
  const [[n, blocks], W, T] = [scales!.shape as [number, number], config.block / P, workingDType(y.dtype)];
  const args = [
    x.reshape([-1, 1, blocks, W, P]),
    words.reshape([n, blocks, W, 1]),
    scales,
    zeros?.tensor.reshape([n, blocks, 1, 1]) ?? 2 ** (config.bits - 1),
  ];
  calc(Vectorize, args, [y], {
    signature: `(b,W,P),(b,W,1),(b),(${zeros ? 'b,1,1' : ''})->()`,
    sizes: { W, P },
    math: 'fast',
    dtype: y.dtype,
    code: `(x, words, scales, zero) => dot(((${T}(${unpacked('words', config.bits)}) - zero) * x).sum({ axis: [1, 2] }), scales)`,
  });
}

function inBlocks(x: Tensor, inputs: BufferArgs, y: Tensor, { config, calc }: Context): void {
  const [[words, P], parameters, T] = [wordsOf(inputs, config), inputs.all.slice(2), workingDType(y.dtype)];
  const [[M, N], K, hasZeros] = [blockFor(y.shape), 32, parameters.length > 1];
  calc(Tiles, [x, words, ...parameters], [y], {
    shape: y.shape,
    tile: [M, N],
    sizes: { M, N, K, P, W: K / P, B: config.block },
    dtype: y.dtype,
    code: `(x, words, scales, ${hasZeros ? 'offsets, ' : ''}[i, j]) => {
      let y = zeros([M, N], '${T}');
      for (let k = 0; k < x.shape[1]; k += K) {
        const ofBlock = (values) => build([N, W, 1], (row, word) => values.at(j + row, truncDivide(k + word * P, B)));
        const codes = ${T}(${unpacked('words.tile([j, truncDivide(k, P)], [N, W]).reshape([N, W, 1])', config.bits)});
        const w = (codes - ${hasZeros ? 'ofBlock(offsets)' : 2 ** (config.bits - 1)}) * ofBlock(scales);
        y += dot(${T}(x.tile([i, k], [M, K])), ${T}(w).reshape([N, K]).T);
      }
      return y;
    }`,
  });
}

function inSlabs(x: Tensor, inputs: BufferArgs, y: Tensor, context: Context): void {
  const [{ config, call }, T] = [context, workingDType(y.dtype)];
  function lend(range: readonly [number, number], use: (slab: Tensor) => void): void {
    const [codes, given, zeros] = inputs.all.slice(1).map(({ tensor }) => tensor.slice(range));
    using scales = given!.cast(T);
    using w = call(Dequantize, [codes!, scales, zeros], config)[0];
    use(w.T);
  }
  multiplyInSlabs(linesOf(x, -2, T, call), { converted: x.shape[1]!, lend }, new BufferArg(y), context);
}

const unpacking = kernel(QuantizedMatMul, 'any', {
  calc(inputs, outputs, context) {
    const [x, y] = [inputs.at(0).tensor, outputs.at(0).tensor];
    if (x.size === 0 || y.size === 0) return;
    const rows = sizeOf(x.shape.slice(0, -1));
    const multiply = rows > 1 && prefersSlabs(context.device) ? inSlabs : rows > FEW_ROWS ? inBlocks : byRows;
    multiply(x.reshape([rows, -1]), inputs, y.reshape([rows, -1]), context);
  },
});

export const quantizedProduct = { functions: { QuantizedMatMul }, kernels: [unpacking] } satisfies FunctionGroup;
