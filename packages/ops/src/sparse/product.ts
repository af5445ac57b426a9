import { BufferArg, kernel, sizeOf } from '@opyard/core';
import type { BufferArgs, ConfigOutput, DType, KernelContext, SparseLines, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { Copy } from '../elementwise/functions.js';
import { HANDLES_ALL, needs } from '../function-group.js';
import { Generate, Tiles } from '../primitives/functions.js';
import { MatMul } from '../products/matmul.js';
import { BLOCK, FIND_LINE, packed } from './lines.js';

type Context = Pick<KernelContext<ConfigOutput<typeof MatMul.config>>, 'config' | 'call' | 'calc' | 'empty'>;

/** A sparse matrix times a dense one: row `i` of `y` is the sum of the rows of `dense` that line `i` picks and weighs. */
export interface RowProduct {
  readonly lines: SparseLines;
  readonly values: Tensor;
  readonly dense: Tensor;
  readonly y: BufferArg;
}

/** True if exactly one of two inputs is sparse, or else why that declines the call. */
export const oneIsSparse = ([a, b]: readonly BufferArg[]): true | string =>
  !a?.sparse !== !b?.sparse || 'it needs one sparse factor and one dense';

/** The lines of the sparse factor that each make one row of a {@link RowProduct}. */
export const linesOf = (a: BufferArg, b: BufferArg, { transposeA, transposeB }: Context['config']): SparseLines =>
  a.sparse ? a.sparse.lines(transposeA ? 1 : 0) : b.sparse!.lines(transposeB ? 0 : 1);

/**
 * Does any MatMul with one sparse factor as a {@link RowProduct} of contiguous tensors of the output's dtype.
 * Neighbouring elements then take the same entries, which is worth the copies that another layout needs.
 */
export function byRows(
  inputs: BufferArgs,
  outputs: BufferArgs,
  context: Context,
  multiply: (product: RowProduct) => void,
): void {
  const { transposeA, transposeB } = context.config;
  const [a, b, { tensor, dtype, mode }] = [inputs.at(0), inputs.at(1), outputs.at(0)];
  const [matrix, other, swapped] = a.sparse ? [a.sparse, b.tensor, transposeB] : [b.sparse!, a.tensor, transposeA];
  const [y, dense] = [leading(tensor, !a.sparse), leading(other, !a.sparse !== swapped)];
  const width = sizeOf(y.shape.slice(1));
  const asRows = (x: Tensor) => x.reshape([x.shape[0]!, width]);
  const sums = y.layout.contiguous ? y : context.empty(y.shape, dtype);
  multiply({
    lines: linesOf(a, b, context.config),
    values: packed(matrix.values, dtype, context),
    dense: asRows(packed(dense, dtype, context)),
    y: new BufferArg(asRows(sums), sums === y ? mode : 'assign'),
  });
  if (sums !== y) context.calc(Copy, [sums], [new BufferArg(y, mode)]);
}

/** A view whose first axis is the last, or else the one before it. */
function leading(x: Tensor, last: boolean): Tensor {
  const axis = Math.max(0, x.shape.length - (last ? 1 : 2));
  return axis === 0 ? x : x.transpose([axis, ...[...x.shape.keys()].toSpliced(axis, 1)]);
}

/** A GPU takes a loop over data for a short one. Lines that are longer than this on average tell it their `longest`. */
const SHORT_LINE = 32;

/** The elements of a tile. */
const STRIP = 32;

function sources(dtype: DType, ordered: boolean, capped: boolean) {
  const wide = workingDType(dtype);
  const inputs = `indptr, indices, values, dense${ordered ? ', order' : ''}`;
  const forEach = (from: string, to: string, most: string | number, body: string) =>
    capped
      ? `for (let k = 0, count = min(${to} - ${from}, ${most}); k < count; k++) { const p = ${from} + k; ${body} }`
      : `for (let p = ${from}; p < ${to}; p++) ${body}`;
  const term = `${wide}(values.at(${ordered ? 'order.at(p)' : 'p'})) * ${wide}(dense.at(indices.at(p), column))`;
  const addEntries = (from: string, to: string, most: string | number = BLOCK) =>
    forEach(from, to, most, `sum += ${term};`);
  const start = `
    const from = indptr.at(line);
    const to = indptr.at(line + 1);
    let sum = ${wide}(0);`;
  return {
    short: `(${inputs}, [line, column]) => { ${start} ${addEntries('from', 'to', 'longest')} return sum; }`,
    blocks: `(${inputs}, [block, column]) => {
      const entry = block * ${BLOCK};
      ${FIND_LINE}
      const to = indptr.at(line + 1) >= entry + ${BLOCK} ? entry + ${BLOCK} : entry;
      let sum = ${wide}(0);
      ${addEntries('entry', 'to')}
      return sum;
    }`,
    long: `(${inputs}, blocks, [line, column]) => {
      ${start}
      const first = floorDivide(from + ${BLOCK - 1}, ${BLOCK});
      const last = max(first, floorDivide(to, ${BLOCK}));
      ${addEntries('from', `min(to, first * ${BLOCK})`)}
      ${forEach('first', 'last', `floorDivide(longest, ${BLOCK})`, 'sum += blocks.at(p, column);')}
      ${addEntries(`last * ${BLOCK}`, 'to')}
      return sum;
    }`,
  };
}

/** A {@link RowProduct} on the primitives. Long lines take two calls: the first sums each block within one line. */
function multiplyPortably({ lines, values, dense, y }: RowProduct, { call, calc }: Context): void {
  const { shape, dtype } = y;
  const code = sources(dtype, lines.order !== undefined, values.size > SHORT_LINE * shape[0]!);
  const constants = { longest: lines.longest };
  const args = [lines.indptr, lines.indices, values, dense, ...(lines.order ? [lines.order] : [])];
  if (lines.longest <= 4 * BLOCK) return calc(Generate, args, [y], { shape, dtype, constants, code: code.short });
  const blocks = call(Generate, args, { shape: [Math.floor(values.size / BLOCK), shape[1]!], code: code.blocks });
  calc(Generate, [...args, ...blocks], [y], { shape, dtype, constants, code: code.long });
}

/** The portable kernel of MatMul with one sparse factor. */
export const sparseProduct = kernel(MatMul, 'any', {
  name: 'sparse',
  priority: -2,
  handles: { ...HANDLES_ALL, sparse: true },
  accepts: oneIsSparse,
  calc: (inputs, outputs, context) => byRows(inputs, outputs, context, (product) => multiplyPortably(product, context)),
});

/** A run sums a strip of one row of the result, so its elements share the loads of each entry. */
function multiplyInTiles({ lines, values, dense, y }: RowProduct, { calc }: Context): void {
  const { shape, dtype } = y;
  const wide = workingDType(dtype);
  const code = `(indptr, indices, values, dense${lines.order ? ', order' : ''}, [line, column]) => {
    const from = indptr.at(line), count = min(indptr.at(line + 1) - from, longest);
    let sum = zeros([B], '${wide}');
    for (let k = 0; k < count; k++) {
      const p = from + k;
      sum += ${wide}(values.at(${lines.order ? 'order.at(p)' : 'p'})) * dense.tile([indices.at(p), column], [B]);
    }
    return sum;
  }`;
  const args = [lines.indptr, lines.indices, values, dense, ...(lines.order ? [lines.order] : [])];
  const constants = { longest: lines.longest };
  calc(Tiles, args, [y], { shape, dtype, tile: [1, STRIP], constants, sizes: { B: STRIP }, code });
}

/** MatMul with one sparse factor, where no line is so long that its sum needs blocks. */
export const sparseProductInTiles = kernel(MatMul, 'any', {
  name: 'sparse-tiles',
  priority: -2,
  handles: { ...HANDLES_ALL, sparse: true },
  accepts(inputs, config, offer) {
    if (oneIsSparse(inputs) !== true) return oneIsSparse(inputs);
    const [a, b] = inputs;
    const { longest, indptr } = linesOf(a, b, config);
    if (sizeOf(offer.outputs[0]!.shape) < STRIP * (indptr.size - 1)) return `it needs ${STRIP} results for each line`;
    return longest <= 4 * BLOCK ? needs(Tiles, offer) : 'a line has too many entries';
  },
  calc: (inputs, outputs, context) => byRows(inputs, outputs, context, (product) => multiplyInTiles(product, context)),
});
