// Each thread computes a short run of results along the axis, so it loads each pixel of their windows only once.
// Threads side by side take neighbouring columns, and a workgroup's overlapping windows meet in the cache.
import { BoundedCache, sizeOf } from '@opyard/core';
import type { Border } from '@opyard/ops/images/image';
import { portablePass } from '@opyard/ops/images/passes';
import { inStages, separableKernels } from '@opyard/ops/images/separable';
import { times } from '../../wgsl/text.js';
import { perThread, spread } from './threads.js';

/** A shader is unrolled for its radius, with the weights as uniforms. This bounds how many there are. */
const MAX_RADIUS = 48;
/** Along the last axis a thread's run is its own stretch of memory, and a long one scatters a warp's accesses. */
const RUN = { along: 4, across: 8 };

/** A run that passes the axis's end loads more than a length outside it, hence the clamp. */
const PIXEL: Readonly<Record<Border, string>> = {
  nearest: 'source[line + u32(clamp(i, 0, last)) * uniforms.inner]',
  reflect: 'source[line + u32(clamp(min(max(i, -1 - i), 2 * last + 1 - i), 0, last)) * uniforms.inner]',
  constant: 'select(0.0, source[line + u32(clamp(i, 0, last)) * uniforms.inner], u32(i) <= u32(last))',
};

function shaderOf(radius: number, run: number, border: Border): string {
  const taps = 2 * radius + 1;
  const use = (load: number) => (result: number) => {
    const tap = load - result;
    if (tap < 0 || tap >= taps) return '';
    return `${tap === 0 ? `var sum${result} =` : `sum${result} +=`} uniforms.weight${tap} * value${load};`;
  };
  return /* wgsl */ `
fn pixel(line: u32, i: i32) -> f32 {
  let last = i32(uniforms.length) - 1;
  return ${PIXEL[border]};
}
${perThread(`
  let rest = thread / uniforms.inner;
  let first = (rest % uniforms.runs) * ${run};
  let line = (rest / uniforms.runs) * uniforms.length * uniforms.inner + thread % uniforms.inner;
  ${times(taps + run - 1, (load) => `let value${load} = pixel(line, i32(first) + ${load - radius});\n${times(run, use(load))}`)}
  ${times(run, (i) => `if (first + ${i} < uniforms.length) { results[line + (first + ${i}) * uniforms.inner] = sum${i}; }`)}`)}`;
}

const shaders = new BoundedCache<string, string>(64);

/** The kernels of the separable filters that average. */
export const passKernels = separableKernels('gpu', {
  name: 'wgsl-passes',
  accepts(passes, dtype) {
    if (dtype !== 'float32' || passes.some(({ combine }) => combine !== 'sum')) return 'it needs a float32 average';
    return passes.every(({ radius }) => radius <= MAX_RADIUS) || `it needs a radius of at most ${MAX_RADIUS}`;
  },
  run(passes, from, to, context) {
    const { dispatch, empty, gpu } = context;
    inStages(passes.length, { from, to, empty }, (stage, source, results) => {
      const pass = passes[stage]!;
      // The primitives can span several bindings.
      if (pass.combine !== 'sum' || 4 * to.size > gpu.limits.maxStorageBufferBindingSize) {
        return portablePass(pass, source, results, context);
      }
      const { axis, radius, border } = pass;
      const [length, inner] = [to.shape[axis]!, sizeOf(to.shape.slice(axis + 1))];
      const run = inner === 1 ? RUN.along : RUN.across;
      const runs = Math.ceil(length / run);
      const { workgroups, uniforms } = spread((to.size / length) * runs, { length, inner, runs });
      const weights = Object.fromEntries(pass.weights.map((f32, tap) => [`weight${tap}`, { f32 }]));
      dispatch({
        wgsl: shaders.get(`${radius} ${run} ${border}`, () => shaderOf(radius, run, border)),
        buffers: { source, results },
        readOnly: ['source'],
        uniforms: { ...uniforms, ...weights },
        workgroups,
      });
    });
  },
});
