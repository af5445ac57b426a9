// A stencil for any rank: the code takes the index whole, and loops over its axes.
import { defineFunction, definePlugin, kernel, z } from 'opyard';

export const Diffuse = defineFunction({
  name: 'Diffuse',
  doc: 'One explicit step of the heat equation on a grid of any rank. No heat crosses the border.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: ['float32', 'float64'],
  config: z.object({ rate: z.number().default(0.1) }),
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  examples: [{ inputs: [[0, 10, 0, 0]], outputs: [[1, 8, 1, 0]] }],
});

const code = `(x, index) => {
  const here = x.at(index);
  let flow = 0;
  for (let axis = 0; axis < x.rank; axis++) {
    flow += x.atClamped(index.with(axis, index[axis] - 1)) + x.atClamped(index.with(axis, index[axis] + 1)) - 2 * here;
  }
  return here + rate * flow;
}`;

const diffuse = kernel(Diffuse, 'any', {
  calc: (inputs, outputs, { config, calc }) =>
    calc('Generate', inputs, outputs, { shape: inputs.at(0).shape, code, constants: config }),
});

export default definePlugin({ name: 'stencil', functions: [Diffuse], kernels: [diffuse] });
