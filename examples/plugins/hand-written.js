// A Function with a kernel by hand for each device, on the tools that the built-in kernels use.
import { defineFunction, definePlugin, kernel, z } from 'opyard';
import { add, addressOf, atLeast, floatOf, load, min, mul, op, prepare, splat, sub } from 'opyard/cpu';
import { BYTE_WORK, fitsBindings, perThread, threadLaunch } from 'opyard/gpu';

export const Polynomial = defineFunction({
  name: 'Polynomial',
  doc: 'A polynomial of x. The coefficient of the highest power comes first.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: ['float32', 'float64'],
  config: z.object({ coefficients: z.array(z.number().min(-1e30).max(1e30)).min(1).max(16) }),
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  examples: [{ inputs: [[1, 2, 3]], config: { coefficients: [2, 0, 1] }, outputs: [[3, 9, 19]] }],
});

const portable = kernel(Polynomial, 'any', {
  calc(inputs, outputs, { config: { coefficients }, calc }) {
    const constants = Object.fromEntries(coefficients.map((c, i) => [`c${i}`, c]));
    const horner = Object.keys(constants).reduce((sum, c) => `(${sum}) * x + ${c}`);
    calc('Map', inputs, outputs, { code: `(x) => ${horner}`, constants, dtype: outputs.at(0).dtype });
  },
});

/** The bytes that one task takes. */
const BLOCK = 2 ** 14;

// Declared once, so that it is compiled once for each variant. The length is a word, and compiles nothing.
function emit(fn, { dtype, coefficients }) {
  const { bytes, vector, splat: loadOne, store: storeOne } = floatOf(dtype);
  const constants = coefficients.map((c) => splat(fn, c, bytes));
  const horner = (x) => constants.reduce((sum, c) => op(`${vector}.add`, op(`${vector}.mul`, sum, x), c));
  fn.for(fn.from, fn.to, 1, (task) => {
    const at = fn.let(mul(task, BLOCK));
    const end = fn.let(add(at, min(sub(fn.word('bytes'), at), BLOCK)));
    fn.while(atLeast(sub(end, at), 16), () => {
      fn.store('v128.store', add(fn.word('y'), at), horner(fn.let(load('v128.load', add(fn.word('x'), at)))));
      fn.increment(at, 16);
    });
    fn.for(at, end, bytes, (rest) => {
      fn.store(storeOne, add(fn.word('y'), rest), horner(fn.let(load(loadOne, add(fn.word('x'), rest)))), 0, 0);
    });
  });
}

const wasm = kernel(Polynomial, 'cpu', {
  name: 'wasm',
  handles: { wholeOutput: true, overlap: 'elementwise' },
  plan(inputs, _, { config: { coefficients }, device }) {
    const { dtype, size } = inputs.at(0);
    const bytes = size * floatOf(dtype).bytes;
    return prepare(device, {
      emit,
      variant: { dtype, coefficients },
      addresses: ['x', 'y'],
      words: { bytes },
      tasks: Math.ceil(bytes / BLOCK),
      work: size * coefficients.length,
    });
  },
  calc: (inputs, outputs, { plan }) => plan(addressOf(inputs.at(0).tensor), addressOf(outputs.at(0).tensor)),
});

const wgsl = kernel(Polynomial, 'gpu', {
  name: 'wgsl',
  handles: { wholeOutput: true },
  accepts([x], _, { gpu }) {
    if (x.dtype !== 'float32' || x.size === 0) return 'it needs some float32 elements';
    return fitsBindings(gpu, 4 * x.size);
  },
  plan(inputs, _, { config: { coefficients } }) {
    const { workgroups, uniforms } = threadLaunch(inputs.at(0).size, 8 * BYTE_WORK + 2 * coefficients.length, {});
    const horner = coefficients.map((_, i) => `uniforms.c${i}`).reduce((sum, c) => `(${sum}) * x[thread] + ${c}`);
    const values = Object.fromEntries(coefficients.map((f32, i) => [`c${i}`, { f32 }]));
    return {
      wgsl: perThread(`y[thread] = ${horner};`),
      workgroups,
      uniforms: Object.freeze({ ...uniforms, ...values }),
    };
  },
  calc: (inputs, outputs, { plan, dispatch }) => dispatch({ ...plan, buffers: { x: inputs.at(0), y: outputs.at(0) } }),
});

export default definePlugin({ name: 'hand-written', functions: [Polynomial], kernels: [portable, wasm, wgsl] });
