// The two layers that opyard has no Function for. Once in the registry, they are found just as the built-ins are.
import { defineFunction, definePlugin, kernel } from 'opyard';

const rows = ({ tensor }) => tensor.reshape([tensor.shape[0], -1]);
const dense = ([x, w]) => [{ ...x, shape: [x.shape[0], w.shape[0]] }];

const functions = [
  { name: 'Dense', inputs: ['x', 'w'], outputs: ['y'], infer: dense, gradient: 'DenseGrad' },
  { name: 'DenseGrad', inputs: ['dy', 'x', 'w'], outputs: ['dx', 'dw'], infer: ([, x, w]) => [x, w] },
  { name: 'Bias', inputs: ['x', 'b'], outputs: ['y'], infer: ([x]) => [x], gradient: 'BiasGrad' },
  { name: 'BiasGrad', inputs: ['dy', 'b'], outputs: ['dx', 'db'], infer: ([dy, b]) => [dy, b] },
].map((declaration) => defineFunction(declaration));

const kernels = Object.entries({
  Dense: ([x, w], y, { calc }) => calc('MatMul', [rows(x), w], y, { transposeB: true }),
  DenseGrad([dy, x, w], [dx, dw], { calc }) {
    calc('MatMul', [dy, w], [rows(dx)]);
    calc('MatMul', [dy, rows(x)], [dw], { transposeA: true });
  },
  Bias: ([x, b], y, { calc }) => calc('Add', [x, b], y),
  BiasGrad([dy], [dx, db], { calc }) {
    calc('Copy', [dy], [dx]);
    calc('Sum', [dy], [db.tensor.reshape([-1])], { axis: [...dy.shape.keys()].filter((axis) => axis !== 1) });
  },
}).map(([name, calc]) => kernel(name, 'any', { handles: { wholeOutput: true }, calc }));

export default definePlugin({ name: 'layers', functions, kernels });
