// Weights as codes of 4 or 8 bits, with a scale for each block of a row: the form of ONNX Runtime's MatMulNBits.
import { OpyardError, defineFunction, formatSpec, kernel, kindOf, z } from '@opyard/core';
import type { ConfigOutput, TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { FLOATS, expectShape, twoAxes } from '../network/arguments.js';
import { Vectorize } from '../primitives/functions.js';

/** The config of the Functions on quantized weights. */
export const quantized = z.object({
  bits: z.literal([4, 8]).default(4).describe('The bits of a code. The first of a byte is in its low bits.'),
  block: z.int().positive().default(32).describe('How many neighbours in a row have one scale.'),
});

export type Quantized = ConfigOutput<typeof quantized>;

function blocksIn(k: number, { bits, block }: Quantized): number {
  if ((block * bits) % 8 !== 0)
    throw new OpyardError('BAD_CONFIG', `A block of ${block} codes of ${bits} bits is not whole bytes.`);
  if (k % block !== 0)
    throw new OpyardError('SHAPE_MISMATCH', `Rows of ${k} weights do not divide into blocks of ${block}.`);
  return k / block;
}

/** The shape of the weights that some codes stand for. Refuses scales and zeros that do not fit them. */
export function weightsShape(codes: TensorSpec, scales: TensorSpec, zeros: TensorSpec | undefined, config: Quantized) {
  if (codes.dtype !== 'uint8')
    throw new OpyardError('DTYPE_MISMATCH', `'codes' must be uint8, but is ${formatSpec(codes)}.`);
  const [n, bytes] = twoAxes('codes', codes);
  const k = (bytes * 8) / config.bits;
  for (const [name, each] of Object.entries({ scales, zeros })) {
    if (!each) continue;
    if (kindOf(each.dtype) !== 'float')
      throw new OpyardError('DTYPE_MISMATCH', `'${name}' must hold floats, but is ${formatSpec(each)}.`);
    expectShape(name, each, [n, blocksIn(k, config)]);
  }
  return [n, k] as const;
}

/** Kernel source for the codes in a tile of unsigned integers whose last axis has length 1. Each holds `P` of them. */
export const unpacked = (tile: string, bits: number): string =>
  `((uint32(${tile}) >> (${bits} * arange(P))) & ${2 ** bits - 1})`;

/** Two blocks of two weights: -2, 14, 3.5 and 0. */
export const EXAMPLE = {
  codes: { data: [[0xf7, 0x8f]], dtype: 'uint8' },
  scales: [[2, 0.5]],
  config: { block: 2 },
} as const;

/** From floats to codes and scales. */
export const Quantize = defineFunction({
  name: 'Quantize',
  doc: "Rounds w [n, k] to codes around the zero 2^(bits-1). A block's scale is its greatest magnitude over 2^(bits-1) - 1.",
  shadowable: true,
  inputs: ['w'],
  outputs: ['codes', 'scales'],
  dtypes: FLOATS,
  config: quantized,
  infer([w], config) {
    const [n, k] = twoAxes('w', w);
    const scales = { shape: [n, blocksIn(k, config)], dtype: w.dtype };
    return [{ shape: [n, (k * config.bits) / 8], dtype: 'uint8' }, scales];
  },
  examples: [{ inputs: [[[-2.5, 14, 3.5, 0.1]]], config: EXAMPLE.config, outputs: [EXAMPLE.codes, EXAMPLE.scales] }],
});

/** From codes and scales to floats. */
export const Dequantize = defineFunction({
  name: 'Dequantize',
  doc: 'The weights (code - zero) * scale, in the dtype of scales. scales and zeros are [n, k / block]; a missing zero is 2^(bits-1).',
  shadowable: true,
  inputs: ['codes', 'scales', 'zeros?'],
  outputs: ['w'],
  dtypes: ['uint8'],
  config: quantized,
  infer: ([codes, scales, zeros], config) => [
    { shape: weightsShape(codes, scales, zeros, config), dtype: scales.dtype },
  ],
  examples: [{ inputs: [EXAMPLE.codes, EXAMPLE.scales], config: EXAMPLE.config, outputs: [[[-2, 14, 3.5, 0]]] }],
});

/** A block's bytes, and the codes in each. */
const sizesOf = ({ bits, block }: Quantized) => ({ W: (block * bits) / 8, P: 8 / bits });

const quantize = kernel(Quantize, 'any', {
  handles: { wholeOutput: true },
  calc(inputs, outputs, { config, calc }) {
    const [w, codes, scales] = [inputs.at(0).tensor, outputs.at(0).tensor, outputs.at(1)];
    const [sizes, T, most] = [sizesOf(config), workingDType(w.dtype), 2 ** (config.bits - 1) - 1];
    // The codes are found with the scale as it is stored.
    const code = `(w) => {
      const scale = ${w.dtype}(${T}(abs(w).max()) / ${most});
      const codes = int32(clip(round(${T}(w) / (scale === 0 ? 1 : scale)), -${most}, ${most})) + ${most + 1};
      return [uint8((codes << (${config.bits} * arange(P))).sum({ axis: 1, dtype: 'int32' })), scale];
    }`;
    const blocks = [...scales.shape, sizes.W];
    calc(Vectorize, [w.reshape([...blocks, sizes.P])], [codes.reshape(blocks), scales], {
      signature: '(W,P)->(W),()',
      sizes,
      code,
    });
  },
});

const dequantize = kernel(Dequantize, 'any', {
  handles: { wholeOutput: true },
  calc(inputs, outputs, { config, calc }) {
    const [codes, scales, w] = [inputs.at(0).tensor, inputs.at(1), outputs.at(0).tensor];
    const [sizes, zeros] = [sizesOf(config), inputs.has(2) ? inputs.at(2) : 2 ** (config.bits - 1)];
    const code = `(bytes, scale, zero) => (${workingDType(w.dtype)}(${unpacked('bytes', config.bits)}) - zero) * scale`;
    const [blocks, signature] = [[...scales.shape, sizes.W], '(W,1),(),()->(W,P)'];
    calc(Vectorize, [codes.reshape([...blocks, 1]), scales, zeros], [w.reshape([...blocks, sizes.P])], {
      signature,
      sizes,
      code,
      dtype: w.dtype,
    });
  },
});

export const quantization = {
  functions: { Quantize, Dequantize },
  kernels: [quantize, dequantize],
} satisfies FunctionGroup;
