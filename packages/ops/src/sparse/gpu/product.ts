// A sparse matrix times a vector. With several columns, the portable kernel's threads load neighbours as it is.
import { kernel, sizeOf, type SparseLines } from '@opyard/core';
import { BYTE_WORK } from '@opyard/gpu';
import { MatMul } from '../../products/functions.js';
import { byRows, oneIsSparse } from '../product.js';
import { MAX_TERMS, bindable, givesFloat32, inTeams, teamFor, writeWithin } from './teams.js';

const shareOf = (place: string) => /* wgsl */ `
    let end = min(u32(indptr[uniforms.indptrAt + task + 1]), uniforms.entries);
    for (var p = u32(indptr[uniforms.indptrAt + task]) + member; p < end; p += uniforms.team) {
      sum += values[uniforms.valuesAt + ${place}] * dense[uniforms.denseAt + u32(indices[uniforms.indicesAt + p])];
    }`;

const teamOf = ({ indices, longest }: SparseLines, results: number) =>
  teamFor(Math.max(indices.size / results, (4 * longest) / MAX_TERMS));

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
    if (givesFloat32(inputs) !== true) return givesFloat32(inputs);
    const matrix = a.sparse ?? b.sparse!;
    const [lines, results] = [matrix.lines((a.sparse ? !transposeA : transposeB) ? 0 : 1), sizeOf(outputs[0]!.shape)];
    if (lines.longest > teamOf(lines, results) * MAX_TERMS) return 'a line has too many entries';
    return bindable(gpu, [lines.indptr, lines.order ?? lines.indices, matrix.values, dense], results);
  },
  calc(args, outputs, context) {
    byRows(args, outputs, context, ({ lines, values, dense, y: { tensor } }) => {
      const { indptr, indices, order } = lines;
      const inputs = { indptr, indices, values, dense, ...(order && { order }) };
      const team = teamOf(lines, tensor.size);
      const share = shareOf(order ? 'u32(order[uniforms.orderAt + p])' : 'p');
      // A term's load from the dense factor takes a whole sector of memory.
      const work = BYTE_WORK * (48 * values.size + 12 * tensor.size);
      writeWithin(tensor, context, (y) =>
        context.dispatch(inTeams({ share, team, work, inputs, y, words: { entries: values.size } })),
      );
    });
  },
});
