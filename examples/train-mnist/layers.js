// The two layers that opyard has no Function for. Once in the registry, they are found just as the built-ins are.
import { defineFunction, definePlugin, kernel } from 'opyard';

const functions = [];
const kernels = [];

function define(declaration, calc) {
  functions.push(defineFunction({ outputs: ['y'], ...declaration }));
  kernels.push(kernel(declaration.name, 'any', { handles: { wholeOutput: true }, calc }));
}

const rows = ({ tensor }) => tensor.reshape([tensor.shape[0], -1]);

define(
  {
    name: 'Dense',
    inputs: ['x', 'w'],
    gradient: 'DenseGrad',
    infer: ([x, w]) => [{ ...x, shape: [x.shape[0], w.shape[0]] }],
  },
  ([x, w], y, { calc }) => calc('MatMul', [rows(x), w], y, { transposeB: true }),
);
define(
  { name: 'DenseGrad', inputs: ['dy', 'x', 'w'], outputs: ['dx', 'dw'], infer: ([, x, w]) => [x, w] },
  ([dy, x, w], [dx, dw], { calc }) => {
    calc('MatMul', [dy, w], [rows(dx)]);
    calc('MatMul', [dy, rows(x)], [dw], { transposeA: true });
  },
);
define({ name: 'Bias', inputs: ['x', 'b'], gradient: 'BiasGrad', infer: ([x]) => [x] }, (xb, y, { calc }) =>
  calc('Add', xb, y),
);
define(
  { name: 'BiasGrad', inputs: ['dy', 'b'], outputs: ['dx', 'db'], infer: (specs) => specs },
  ([dy], [dx, db], { calc }) => {
    calc('Copy', [dy], [dx]);
    calc('Sum', [dy], [db.tensor.reshape([-1])], { axis: [0, 2, 3].slice(0, dy.shape.length - 1) });
  },
);

export default definePlugin({ name: 'layers', functions, kernels });
