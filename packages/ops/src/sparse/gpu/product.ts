// A sparse matrix times a vector. A team of neighbouring threads shares one line, so that their loads are neighbours too.
import { kernel, resultType, sizeOf, type SparseLines, type Tensor } from '@opyard/core';
import { BYTE_WORK, fitsBindings, wordUniforms, type DispatchOptions } from '@opyard/gpu';
import { Copy } from '../../elementwise/functions.js';
import { MatMul } from '../../products/functions.js';
import { byRows, linesOf, oneIsSparse, type RowProduct } from '../product.js';

const GROUP = 128;
/** The most terms that one thread adds in a row. A longer sum is left to the portable kernel, which adds in blocks. */
const MAX_TERMS = 512;

const shaderOf = (place: string) => /* wgsl */ `
var<workgroup> shares: array<f32, ${GROUP}>;

@compute @workgroup_size(${GROUP})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let member = thread & (uniforms.team - 1);
  let task = group_number(id) * (${GROUP} / uniforms.team) + thread / uniforms.team;
  var sum = 0.0;
  if (task < uniforms.tasks) {
    let end = min(u32(indptr[uniforms.indptrAt + task + 1]), uniforms.entries);
    for (var p = u32(indptr[uniforms.indptrAt + task]) + member; p < end; p += uniforms.team) {
      sum += values[uniforms.valuesAt + ${place}] * dense[uniforms.denseAt + u32(indices[uniforms.indicesAt + p])];
    }
  }
  shares[thread] = sum;
  workgroupBarrier();
  if (member > 0 || task >= uniforms.tasks) { return; }
  for (var other = 1u; other < uniforms.team; other++) { sum += shares[thread + other]; }
  y[uniforms.yAt + task] = sum;
}`;

const SHADERS = { direct: shaderOf('p'), ordered: shaderOf('u32(order[uniforms.orderAt + p])') };

/** The size of a team: a power of two that gives each member two terms or more. */
function teamOf({ indices, longest }: SparseLines, results: number): number {
  const terms = Math.max(indices.size / results, (4 * longest) / MAX_TERMS);
  return Math.min(32, 2 ** Math.floor(Math.log2(Math.max(1, terms / 2))));
}

function dispatchOf({ lines, values, dense }: RowProduct, y: Tensor): DispatchOptions {
  const { indptr, indices, order } = lines;
  const inputs = { indptr, indices, values, dense, ...(order && { order }) };
  const buffers = { ...inputs, y };
  const offsets = Object.entries(buffers).map(([name, { offset }]) => [`${name}At`, offset] as const);
  const team = teamOf(lines, y.size);
  return {
    wgsl: order ? SHADERS.ordered : SHADERS.direct,
    buffers,
    strided: true,
    readOnly: Object.keys(inputs),
    uniforms: wordUniforms({ ...Object.fromEntries(offsets), entries: values.size, team, tasks: y.size }),
    // A term's load from the dense factor takes a whole sector of memory.
    workgroups: { count: Math.ceil((y.size * team) / GROUP), work: BYTE_WORK * (48 * values.size + 12 * y.size) },
  };
}

/** MatMul of a sparse matrix and a vector, in float32. */
export const sparseProduct = kernel(MatMul, 'gpu', {
  name: 'wgsl-sparse',
  priority: -1,
  handles: { sparse: true, strided: true, wholeOutput: true },
  accepts(inputs, { transposeA, transposeB }, { outputs, gpu }) {
    if (oneIsSparse(inputs) !== true) return oneIsSparse(inputs);
    const [a, b] = inputs;
    const [dense, length] = a.sparse ? [b, a.shape[transposeA ? 0 : 1]] : [a, b.shape[transposeB ? 1 : 0]];
    if (dense.size !== length) return 'it needs a dense factor of one row or column';
    if (resultType(a, b) !== 'float32') return 'it needs a float32 result';
    const matrix = a.sparse ?? b.sparse!;
    const [lines, results] = [linesOf(a, b, { transposeA, transposeB }), sizeOf(outputs[0]!.shape)];
    if (lines.longest > teamOf(lines, results) * MAX_TERMS) return 'a line has too many entries';
    const layouts = [lines.indptr, lines.order ?? lines.indices, matrix.values, dense].map(({ layout }) => layout);
    if (results === 0 || layouts.some(({ size }) => size === 0)) return 'there is nothing to multiply';
    return fitsBindings(gpu, 4 * results, ...layouts.map(({ offset, size }) => 4 * (offset + size)));
  },
  calc(args, outputs, context) {
    byRows(args, outputs, context, (product) => {
      const y = product.y.tensor;
      // A view may end past the first binding of its buffer.
      const target = fitsBindings(context.gpu, 4 * (y.offset + y.size)) === true ? y : context.empty(y.shape, y.dtype);
      context.dispatch(dispatchOf(product, target));
      if (target !== y) context.calc(Copy, [target], [y]);
    });
  },
});
