import { OpyardError, defineFunction, formatSpec, kernel, resultType, sameShape } from '@opyard/core';
import type { BufferArgs, ConfigOutput, DType, KernelContext, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, needs } from '../function-group.js';
import { Generate, Reduce, Tiles } from '../primitives/functions.js';
import { MatMul } from '../products/matmul.js';
import { BLOCK, FIND_LINE, packed } from './lines.js';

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

type Context = Pick<KernelContext<ConfigOutput<typeof MatMul.config>>, 'config' | 'call' | 'calc'>;

/** A SampledMatMul as dot products: an entry's is that of its line's row of `own` with its index's row of `across`. */
export interface RowDots {
  readonly indptr: Tensor;
  readonly indices: Tensor;
  readonly own: Tensor;
  readonly across: Tensor;
}

/** The arguments of a SampledMatMul as {@link RowDots} of contiguous tensors of `dtype`. */
export function asRowDots(inputs: BufferArgs, dtype: DType, context: Context): RowDots {
  const [a, b, { indptr, indices, format }] = [inputs.at(0).tensor, inputs.at(1).tensor, inputs.at(2).sparse!];
  const rows = packed(context.config.transposeA ? a.T : a, dtype, context);
  const columns = packed(context.config.transposeB ? b : b.T, dtype, context);
  return format === 'csr'
    ? { indptr, indices, own: rows, across: columns }
    : { indptr, indices, own: columns, across: rows };
}

/** {@link RowDots} on the primitives. */
function dotPortably({ indptr, indices, own, across }: RowDots, outputs: BufferArgs, { call, calc }: Context): void {
  const { dtype } = own;
  const wide = workingDType(dtype);
  const blocks = Math.ceil(own.shape[1]! / BLOCK);
  const code = `(indptr, indices, own, across, index) => {
    const entry = index[0];
    ${FIND_LINE}
    const other = indices.at(entry);
    const from = ${blocks > 1 ? `index[1] * ${BLOCK}` : 0};
    let sum = ${wide}(0);
    for (let k = from; k < min(from + ${BLOCK}, own.shape[1]); k++) {
      sum += ${wide}(own.at(line, k)) * ${wide}(across.at(other, k));
    }
    return sum;
  }`;
  const args = [indptr, indices, own, across];
  if (blocks <= 1) return calc(Generate, args, outputs, { shape: [indices.size], dtype, code });
  const sums = call(Generate, args, { shape: [indices.size, blocks], code });
  calc(Reduce, sums, outputs, { axis: 1, code: '(a, b) => a + b', commutative: true, dtype });
}

/** The portable kernel of SampledMatMul. */
export const sampledMatMul = kernel(SampledMatMul, 'any', {
  handles: { ...HANDLES_ALL, sparse: true },
  calc: (inputs, outputs, context) => dotPortably(asRowDots(inputs, outputs.at(0).dtype, context), outputs, context),
});

/** Longer sums are spread over several runs. */
const DEEPEST = 2 ** 16;

const LINES = `(indptr, [entry]) => { ${FIND_LINE} return line; }`;

/** SampledMatMul with a run for each entry, whose two rows are tiles. */
export const sampledMatMulInTiles = kernel(SampledMatMul, 'any', {
  name: 'tiles',
  handles: { ...HANDLES_ALL, sparse: true },
  accepts([a], { transposeA }, offer) {
    const depth = a.shape[transposeA ? 0 : 1]!;
    return depth >= 16 && depth <= DEEPEST ? needs(Tiles, offer) : `it sums 16 to ${DEEPEST} terms`;
  },
  calc(inputs, outputs, context) {
    const { shape, dtype } = outputs.at(0);
    const { indptr, indices, own, across } = asRowDots(inputs, dtype, context);
    const [lines] = context.call(Generate, [indptr], { shape, code: LINES });
    const code = `(lines, indices, own, across, [entry]) =>
      (${workingDType(dtype)}(own.tile([lines.at(entry), 0], [K])) * across.tile([indices.at(entry), 0], [K])).sum()`;
    const sizes = { K: 2 ** Math.ceil(Math.log2(own.shape[1]!)) };
    context.calc(Tiles, [lines, indices, own, across], outputs, { shape, dtype, tile: [1], sizes, code });
  },
});
