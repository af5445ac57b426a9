// A sparse matrix times a vector. With several columns, the portable kernel's threads load neighbours as it is.
import { kernel } from '@opyard/core';
import { BYTE_WORK } from '@opyard/gpu';
import { MatMul } from '../../products/functions.js';
import { byRows, multiplyPortably, oneIsSparse } from '../product.js';
import { MAX_TERMS, bindable, givesFloat32, inTeams, teamFor } from './teams.js';

const shareOf = (place: string) => /* wgsl */ `
    let end = min(u32(indptr[uniforms.indptrAt + task + 1]), uniforms.entries);
    for (var p = u32(indptr[uniforms.indptrAt + task]) + member; p < end; p += uniforms.team) {
      sum += values[uniforms.valuesAt + ${place}] * dense[uniforms.denseAt + u32(indices[uniforms.indicesAt + p])];
    }`;

/** MatMul of a sparse matrix and a vector, in float32. */
export const sparseProduct = kernel(MatMul, 'gpu', {
  name: 'wgsl-sparse',
  priority: -1,
  handles: { sparse: true, strided: true, wholeOutput: true },
  accepts(inputs, { transposeA, transposeB }) {
    if (oneIsSparse(inputs) !== true) return oneIsSparse(inputs);
    const [a, b] = inputs;
    const [dense, length] = a.sparse ? [b, a.shape[transposeA ? 0 : 1]] : [a, b.shape[transposeB ? 1 : 0]];
    return dense.size === length ? givesFloat32(inputs) : 'it needs a dense factor of one row or column';
  },
  calc(args, outputs, context) {
    byRows(args, outputs, context, (product) => {
      const { lines, values, dense, y } = product;
      const { indptr, indices, order, longest } = lines;
      const inputs = { indptr, indices, values, dense, ...(order && { order }) };
      const team = teamFor(Math.max(values.size / y.size, (4 * longest) / MAX_TERMS));
      if (longest > team * MAX_TERMS || !bindable([...Object.values(inputs), y.tensor], context.gpu)) {
        return multiplyPortably(product, context);
      }
      const share = shareOf(order ? 'u32(order[uniforms.orderAt + p])' : 'p');
      // A term's load from the dense factor takes a whole sector of memory.
      const work = BYTE_WORK * (48 * values.size + 12 * y.size);
      context.dispatch(inTeams({ share, team, work, inputs, y: y.tensor, words: { entries: values.size } }));
    });
  },
});
