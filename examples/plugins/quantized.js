// A matrix of 4-bit weights times a vector, in Vectorize. The unpacked weights feed only a sum, so they are never stored.
import { OpyardError, defineFunction, definePlugin, formatSpec, kernel } from 'opyard';

const BLOCK = 32;

export const QuantizedMatVec = defineFunction({
  name: 'QuantizedMatVec',
  doc: 'A word holds eight weights, lowest bits first. Each is its four bits less 8, times the scale of its block of 32.',
  inputs: ['words', 'scales', 'x'],
  outputs: ['y'],
  dtypes: ['uint32'],
  infer([words, scales, x]) {
    const [rows, blocks] = scales.shape;
    const given = [words, scales, x].map(formatSpec).join(', ');
    const needed = [
      { dtype: 'uint32', shape: [rows, (blocks * BLOCK) / 8] },
      { dtype: 'float16', shape: [rows, blocks] },
      { dtype: 'float32', shape: [blocks * BLOCK] },
    ];
    if (given !== needed.map(formatSpec).join(', '))
      throw new OpyardError('BAD_ARGUMENT', `It takes uint32[m,4b], float16[m,b] and float32[32b], not ${given}.`);
    return [{ shape: [rows], dtype: 'float32' }];
  },
  examples: [
    {
      inputs: [
        { data: [[0x8888_88a9, 0x8888_8888, 0x8888_8888, 0x0888_8888]], dtype: 'uint32' },
        { data: [[0.5]], dtype: 'float16' },
        Array.from({ length: BLOCK }, (_, i) => i + 1),
      ],
      outputs: [{ data: [0.5 * (1 * 1 + 2 * 2 - 8 * 32)], dtype: 'float32' }],
    },
  ],
});

const unpacking = kernel(QuantizedMatVec, 'any', {
  calc(inputs, outputs, { calc }) {
    const [words, scales, x] = Array.from(inputs, ({ tensor }) => tensor);
    const [rows, blocks] = scales.shape;
    calc('Vectorize', [words.reshape([rows, blocks, 4, 1]), scales, x.reshape([blocks, 4, 8])], outputs, {
      signature: '(b,4,1),(b),(b,4,8)->()',
      math: 'fast',
      code: `(words, scales, x) => {
        const weights = float32((words >> (4 * arange(8))) & 15) - 8;
        return dot((weights * x).sum({ axis: [1, 2] }), scales);
      }`,
    });
  },
});

export default definePlugin({ name: 'quantized', functions: [QuantizedMatVec], kernels: [unpacking] });
