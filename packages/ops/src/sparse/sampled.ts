import { OpyardError, defineFunction, formatSpec, kernel, resultType, sameShape } from '@opyard/core';
import { FORWARDS } from '../family.js';
import { Generate, Reduce } from '../primitives/index.js';
import { MatMul } from '../products/matmul.js';
import { BLOCK, FIND_LINE, accumulatorOf } from './lines.js';

/** The entries of a matrix product at a sparse pattern. */
export const SampledMatMul = defineFunction({
  name: 'SampledMatMul',
  doc: "The entries of a @ b where the sparse pattern has one, in its order. The pattern's values play no part; pattern.withValues(y) is the result as a sparse matrix.",
  inputs: ['a', 'b', 'pattern'],
  outputs: ['y'],
  config: MatMul.config,
  infer([a, b, pattern], config) {
    if (!pattern.sparse || a.sparse || b.sparse) {
      throw new OpyardError('BAD_ARGUMENT', "'a' and 'b' must be tensors, and 'pattern' what rt.sparse() gives.");
    }
    if (a.shape.length !== 2 || b.shape.length !== 2) {
      throw new OpyardError('SHAPE_MISMATCH', "'a' and 'b' must have 2 axes.");
    }
    const product = MatMul.infer([a, b], config)[0]!;
    if (!sameShape(product.shape, pattern.shape)) {
      throw new OpyardError('SHAPE_MISMATCH', `The product is ${formatSpec(product)}, which the pattern does not fit.`);
    }
    return [{ shape: [pattern.sparse.nnz], dtype: resultType(a, b) }];
  },
  examples: [
    {
      inputs: [[[1], [2]], [[3, 4]], { format: 'csr', shape: [2, 2], indptr: [0, 1, 3], indices: [1, 0, 1] }],
      outputs: [[4, 6, 8]],
    },
  ],
});

export const sampledMatMul = kernel(SampledMatMul, 'any', {
  handles: { ...FORWARDS, sparse: true },
  calc(inputs, outputs, { config, calc, call }) {
    const a = config.transposeA ? inputs.at(0).tensor.T : inputs.at(0).tensor;
    const b = config.transposeB ? inputs.at(1).tensor.T : inputs.at(1).tensor;
    const { indptr, indices, format, nnz } = inputs.at(2).sparse!;
    const { dtype } = outputs.at(0);
    const wide = accumulatorOf(dtype);
    const blocks = Math.ceil(a.shape[1]! / BLOCK);
    const [row, column] = format === 'csr' ? ['line', 'across'] : ['across', 'line'];
    const code = `(a, b, indptr, indices, index) => {
      const entry = index[0];
      ${FIND_LINE}
      const across = indices.at(entry);
      const from = ${blocks > 1 ? `index[1] * ${BLOCK}` : 0};
      let sum = ${wide}(0);
      for (let k = from; k < min(from + ${BLOCK}, a.shape[1]); k++) {
        sum += ${wide}(a.at(${row}, k)) * ${wide}(b.at(k, ${column}));
      }
      return sum;
    }`;
    const args = [a, b, indptr, indices];
    if (blocks <= 1) return calc(Generate, args, outputs, { shape: [nnz], dtype, code });
    const sums = call(Generate, args, { shape: [nnz, blocks], code });
    calc(Reduce, sums, outputs, { axis: 1, code: '(a, b) => a + b', commutative: true, dtype });
  },
});
