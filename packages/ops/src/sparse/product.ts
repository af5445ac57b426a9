import { kernel, type BufferArg, type DType, type SparseLines, type Tensor } from '@opyard/core';
import { FORWARDS } from '../family.js';
import { Generate } from '../primitives/index.js';
import { MatMul } from '../products/matmul.js';
import { BLOCK, FIND_LINE, accumulatorOf } from './lines.js';

/** A MatMul with one sparse factor: along `axis`, each output is one line's entries times the dense values that they pick. */
export interface SparseProduct {
  readonly lines: SparseLines;
  readonly values: Tensor;
  /** It has the output's shape, but for `axis`. */
  readonly dense: Tensor;
  readonly axis: number;
}

/** The last two axes swapped, for a matrix or a batch of them. */
function transposed(x: Tensor): Tensor {
  const axes = [...x.shape.keys()];
  return x.transpose([...axes.slice(0, -2), ...axes.slice(-2).reverse()]);
}

/** The arguments of a MatMul as a {@link SparseProduct}. */
export function asSparseProduct(
  a: BufferArg,
  b: BufferArg,
  { transposeA, transposeB }: { transposeA: boolean; transposeB: boolean },
): SparseProduct {
  const [matrix, other, swap] = a.sparse ? [a.sparse, b.tensor, transposeB] : [b.sparse!, a.tensor, transposeA];
  const byRow = a.sparse ? !transposeA : transposeB;
  return {
    lines: matrix.lines(byRow ? 0 : 1),
    values: matrix.values,
    dense: swap ? transposed(other) : other,
    axis: Math.max(0, other.shape.length - (a.sparse ? 2 : 1)),
  };
}

/** True if exactly one of two inputs is sparse, or else why that declines the call. */
export const oneIsSparse = ([a, b]: readonly BufferArg[]): true | string =>
  !a?.sparse !== !b?.sparse || 'it needs one sparse factor and one dense';

function sources({ lines, axis }: SparseProduct, dtype: DType) {
  const wide = accumulatorOf(dtype);
  const inputs = `indptr, indices, values, dense${lines.order ? ', order' : ''}`;
  const addEntries = (from: string, to: string) => `
    for (let p = ${from}; p < ${to}; p++) {
      sum += ${wide}(values.at(${lines.order ? 'order.at(p)' : 'p'})) * ${wide}(dense.at(index.with(${axis}, indices.at(p))));
    }`;
  const start = `
    const from = indptr.at(index[${axis}]);
    const to = indptr.at(index[${axis}] + 1);
    let sum = ${wide}(0);`;
  return {
    short: `(${inputs}, index) => { ${start} ${addEntries('from', 'to')} return sum; }`,
    blocks: `(${inputs}, index) => {
      const entry = index[${axis}] * ${BLOCK};
      ${FIND_LINE}
      const to = indptr.at(line + 1) >= entry + ${BLOCK} ? entry + ${BLOCK} : entry;
      let sum = ${wide}(0);
      ${addEntries('entry', 'to')}
      return sum;
    }`,
    long: `(${inputs}, blocks, index) => {
      ${start}
      const first = floorDivide(from + ${BLOCK - 1}, ${BLOCK});
      const last = max(first, floorDivide(to, ${BLOCK}));
      ${addEntries('from', `min(to, first * ${BLOCK})`)}
      for (let block = first; block < last; block++) sum += blocks.at(index.with(${axis}, block));
      ${addEntries(`last * ${BLOCK}`, 'to')}
      return sum;
    }`,
  };
}

/** Long lines take two passes: the first sums every block of entries that lies within one line. */
export const sparseProduct = kernel(MatMul, 'any', {
  name: 'sparse',
  priority: -2,
  handles: { ...FORWARDS, sparse: true },
  accepts: oneIsSparse,
  plan: (inputs, outputs, { config }) =>
    sources(asSparseProduct(inputs.at(0), inputs.at(1), config), outputs.at(0).dtype),
  calc(inputs, outputs, { config, plan, calc, call }) {
    const { lines, values, dense, axis } = asSparseProduct(inputs.at(0), inputs.at(1), config);
    const { shape, dtype } = outputs.at(0);
    const args = [lines.indptr, lines.indices, values, dense, ...(lines.order ? [lines.order] : [])];
    if (lines.longest <= 4 * BLOCK) return calc(Generate, args, outputs, { shape, dtype, code: plan.short });
    const blocks = call(Generate, args, {
      shape: shape.with(axis, Math.floor(values.size / BLOCK)),
      code: plan.blocks,
    });
    calc(Generate, [...args, ...blocks], outputs, { shape, dtype, code: plan.long });
  },
});
