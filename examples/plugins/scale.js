// One Function with a kernel at each level. A device's own kernel wins where it accepts, and the portable one does the rest.
import { defineFunction, definePlugin, kernel, z } from 'opyard';

export const Scale = defineFunction({
  name: 'Scale',
  doc: 'x times a factor.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: ['float16', 'float32', 'float64'],
  config: z.object({ factor: z.number() }),
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  examples: [{ inputs: [[[1, 2, 3]]], config: { factor: 1.5 }, outputs: [[[1.5, 3, 4.5]]] }],
});

const portable = kernel(Scale, 'any', {
  calc: (inputs, outputs, { config, calc }) =>
    calc('Map', inputs, outputs, { code: '(x) => x * factor', constants: config }),
});

const typedArrays = kernel(Scale, 'cpu', {
  name: 'typed-arrays',
  // A float16 array holds raw bits.
  accepts: ([x]) => x.dtype !== 'float16' || 'it needs float32 or float64',
  handles: { wholeOutput: true, overlap: 'elementwise' },
  calc(inputs, outputs, { config }) {
    const [x, y] = [inputs.at(0).array('cpu'), outputs.at(0).array('cpu')];
    for (let i = 0; i < x.length; i++) y[i] = x[i] * config.factor;
  },
});

const matrix = kernel(Scale, 'cpu', {
  name: 'matrix',
  accepts: ([x]) => (x.shape.length === 2 && x.dtype !== 'float16') || 'it needs a float32 or float64 matrix',
  calc(inputs, outputs, { config }) {
    outputs.at(0).matrix('cpu').setSubMatrix(inputs.at(0).matrix('cpu'), 0, 0).mul(config.factor);
  },
});

const wgsl = kernel(Scale, 'gpu', {
  name: 'wgsl',
  accepts: ([x]) => x.dtype === 'float32' || 'it needs float32',
  handles: { wholeOutput: true },
  calc(inputs, outputs, { config, dispatch }) {
    const n = inputs.at(0).size;
    dispatch({
      buffers: { x: inputs.at(0), y: outputs.at(0) },
      uniforms: { n: { u32: n }, factor: { f32: config.factor } },
      // Every adapter takes 65,535 workgroups; beyond that, each invocation does several elements.
      workgroups: [Math.min(65_535, Math.ceil(n / 64))],
      wgsl: `
        @compute @workgroup_size(64)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
          for (var i = id.x; i < uniforms.n; i += 64 * groups.x) {
            y[i] = x[i] * uniforms.factor;
          }
        }`,
    });
  },
});

export default definePlugin({ name: 'scale', functions: [Scale], kernels: [portable, typedArrays, matrix, wgsl] });
