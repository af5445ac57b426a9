// The two layers that opyard has no Function for. Once in the registry, they are found just as the built-ins are.
import { defineFunction, definePlugin, kernel } from 'opyard';

const rows = ({ tensor }) => tensor.reshape([tensor.shape[0], -1]);
const dense = ([x, w]) => [{ ...x, shape: [x.shape[0], w.shape[0]] }];

const functions = [
  { name: 'Dense', inputs: ['x', 'w'], infer: dense },
  { name: 'Bias', inputs: ['x', 'b'], infer: ([x]) => [x] },
].map((declaration) => defineFunction({ ...declaration, outputs: ['y'], gradient: 'auto' }));

const kernels = Object.entries({
  Dense: ([x, w], y, { calc }) => calc('MatMul', [rows(x), w], y, { transposeB: true }),
  Bias: ([x, b], y, { calc }) => calc('Add', [x, b], y),
}).map(([name, calc]) => kernel(name, 'any', { handles: { wholeOutput: true }, calc }));

export default definePlugin({ name: 'layers', functions, kernels });
