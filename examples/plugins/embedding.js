// An embedding: a gather that checks its indices, and a gradient that scatters.
import { OpyardError, defineFunction, definePlugin, isInteger, kernel, sameShape, z } from 'opyard';

const dtypes = ['float16', 'float32', 'float64'];

function shapeOfRows(tableShape, ids) {
  if (tableShape.length !== 2) throw new OpyardError('SHAPE_MISMATCH', 'The table must be a matrix.');
  if (!isInteger(ids.dtype)) throw new OpyardError('DTYPE_MISMATCH', `ids must be integers, not ${ids.dtype}.`);
  return [...ids.shape, tableShape[1]];
}

export const Embedding = defineFunction({
  name: 'Embedding',
  doc: 'The row of the table for each id.',
  inputs: ['table', 'ids'],
  outputs: ['y'],
  dtypes,
  infer: ([table, ids]) => [{ shape: shapeOfRows(table.shape, ids), dtype: table.dtype }],
  examples: [{ inputs: [[[1], [2], [3]], { data: [2, 0, 2, 1], dtype: 'int32' }], outputs: [[[3], [1], [3], [2]]] }],
  gradient: 'EmbeddingGrad',
});

export const EmbeddingGrad = defineFunction({
  name: 'EmbeddingGrad',
  inputs: ['dy', 'ids'],
  outputs: ['dtable'],
  dtypes,
  config: z.object({ tableShape: z.shape() }),
  infer([dy, ids], { tableShape }) {
    const shape = shapeOfRows(tableShape, ids);
    if (!sameShape(dy.shape, shape))
      throw new OpyardError('SHAPE_MISMATCH', `dy must have the shape [${shape.join()}].`);
    return [{ shape: tableShape, dtype: dy.dtype }];
  },
});

const gather = kernel(Embedding, 'any', {
  calc: (inputs, outputs, { calc }) =>
    calc('Generate', inputs, outputs, {
      shape: outputs.at(0).shape,
      code: `(table, ids, index) => {
        const id = ids.at(index.slice(0, -1));
        check(id >= 0 && id < table.shape[0], 'An id is outside the table.');
        return table.at(id, index[index.length - 1]);
      }`,
    }),
});

const scatter = kernel(EmbeddingGrad, 'any', {
  calc(inputs, outputs, { config, calc, empty }) {
    const [dy, ids] = inputs;
    calc('Scatter', [empty(config.tableShape, dy.dtype), ids, dy], outputs, { combine: 'add' });
  },
});

export default definePlugin({ name: 'embedding', functions: [Embedding, EmbeddingGrad], kernels: [gather, scatter] });
