// Each thread computes a short run of results along the axis, so it loads each pixel of their windows only once.
// Threads side by side take neighbouring columns, and a workgroup's overlapping windows meet in the cache.
import { sizeOf, type Shape } from '@opyard/core';
import { fitsBindings, listed, perThread, threadLaunch, times } from '@opyard/gpu';
import { pingPong } from '../../ping-pong.js';
import type { Border } from '../image.js';
import { runPortably, type AxisFilter, type Weighing } from '../axis-filters.js';
import { separableKernels } from '../separable.js';

/** A shader is unrolled for its radius, with the weights as uniforms. This bounds how many there are. */
const MAX_RADIUS = 48;
/** How many places along the axis a thread computes. Along the last axis, a long run would scatter a warp's accesses. */
const RUN = { along: 4, across: 8 };

/** All that a shader depends on. Where rows are multiples of four long, its elements are vectors. */
interface Variant {
  readonly radius: number;
  readonly border: Border;
  readonly run: number;
  readonly divides: boolean;
  readonly averages: boolean;
  /** Whether the lanes of a vector lie along the filtered axis, lie across it, or an element is one pixel. */
  readonly lanes: 'along' | 'across' | 'none';
}

/** The body of a function that gives element `i` of a line. A run past the end may ask for more than one mirror image. */
function elementOf({ border, lanes }: Variant): string {
  const place = border === 'reflect' ? 'min(max(i, -1 - i), 2 * last + 1 - i)' : 'i';
  const turned = { nearest: 'select(value.wwww, value.xxxx, i < 0)', reflect: 'value.wzyx' };
  const outside = border === 'constant' ? 'Element()' : lanes === 'along' ? turned[border] : 'value';
  return /* wgsl */ `
  let last = i32(uniforms.length) - 1;
  let value = source[line + u32(clamp(${place}, 0, last)) * uniforms.inner];
  return select(${outside}, value, u32(i) <= u32(last));`;
}

function shaderOf(variant: Variant): string {
  const { radius, run, lanes, divides, averages } = variant;
  const [Value, Bits] = lanes === 'across' ? ['vec4f', 'vec4u'] : ['f32', 'u32'];
  const width = lanes === 'along' ? 4 : 1;
  const margin = Math.ceil(radius / width);
  // `since` is the position from which all values have had the same bits.
  const noteFlat = (position: number, value: string) => `let bits${position} = bitcast<${Bits}>(${value});
    ${position ? `since = select(${Bits}(${position}), since, bits${position} == bits${position - 1});` : `var since = ${Bits}();`}
    `;
  const finish = (sum: string, start: number, value: string) => `${divides ? `${sum} = divided(${sum});` : ''}
    ${averages ? `${sum} = select(${sum}, ${value}, since <= ${Bits}(${start}));` : ''}`;
  // A GPU's quotient may be a little off, even where the true one is a whole number.
  const divided = /* wgsl */ `fn divided(sum: ${Value}) -> ${Value} {
    let quotient = sum / uniforms.divisor;
    return select(quotient, round(quotient), round(quotient) * uniforms.divisor == sum);
  }`;
  // Each value is used up as soon as it is loaded, so only the sums stay in registers.
  const use = (position: number, value: string) =>
    (averages ? noteFlat(position, value) : '') +
    times(run * width, (result) => {
      const tap = position - margin * width - result + radius;
      if (tap < 0 || tap > 2 * radius) return '';
      const step = `${tap === 0 ? `var sum${result} =` : `sum${result} +=`} uniforms.weight${tap} * ${value};`;
      return tap < 2 * radius ? step : `${step} ${finish(`sum${result}`, position - 2 * radius, value)}`;
    });
  const load = (i: number) => /* wgsl */ `
  let value${i} = element(line, i32(first) + ${i - margin});
  ${times(width, (lane) => use(i * width + lane, width > 1 ? `value${i}[${lane}]` : `value${i}`))}`;
  const store = (i: number) => /* wgsl */ `
  if (first + ${i} < uniforms.length) {
    results[line + (first + ${i}) * uniforms.inner] = Element(${listed(width, (lane) => `sum${i * width + lane}`)});
  }`;
  return /* wgsl */ `
alias Element = ${lanes === 'none' ? 'f32' : 'vec4f'};
${divides ? divided : ''}
fn element(line: u32, i: i32) -> Element { ${elementOf(variant)} }
${perThread(`
  let rest = thread / uniforms.inner;
  let first = (rest % uniforms.runs) * ${run};
  let line = (rest / uniforms.runs) * uniforms.length * uniforms.inner + thread % uniforms.inner;
  ${times(run + 2 * margin, load)}
  ${times(run, store)}`)}`;
}

/** All of an axis filter's dispatch but its buffers. */
function dispatchOf({ axis, radius, border, weights, divisor, averages = false }: AxisFilter & Weighing, shape: Shape) {
  const [pixels, stride] = [shape[axis]!, sizeOf(shape.slice(axis + 1))];
  const lanes = stride % 4 === 0 ? 'across' : stride === 1 && pixels % 4 === 0 ? 'along' : 'none';
  const [length, inner] = [pixels / (lanes === 'along' ? 4 : 1), stride / (lanes === 'across' ? 4 : 1)];
  const run = stride > 1 ? RUN.across : RUN.along / (lanes === 'along' ? 4 : 1);
  const runs = Math.ceil(length / run);
  const work = 64 + run * (lanes === 'none' ? 1 : 4) * (32 + 4 * weights.length);
  const { workgroups, uniforms } = threadLaunch(sizeOf(shape.slice(0, axis)) * runs * inner, work, {
    length,
    inner,
    runs,
  });
  const element = lanes === 'none' ? 'f32' : 'vec4f';
  return {
    wgsl: shaderOf({ radius, border, lanes, run, averages, divides: Boolean(divisor) }),
    types: { source: element, results: element },
    readOnly: ['source'],
    uniforms: Object.freeze({
      ...uniforms,
      divisor: { f32: divisor ?? 1 },
      ...Object.fromEntries(weights.map((f32, tap) => [`weight${tap}`, { f32 }])),
    }),
    workgroups,
  };
}

/** The kernels of the separable filters that average. */
export const separableFilters = separableKernels('gpu', {
  name: 'wgsl-passes',
  accepts(axisFilters, { shape, dtype }, { gpu }) {
    if (dtype !== 'float32' || axisFilters.some(({ combine }) => combine !== 'sum'))
      return 'it needs a float32 average';
    if (!axisFilters.some(({ radius }) => radius <= MAX_RADIUS)) return `it needs a radius of 1 to ${MAX_RADIUS}`;
    return fitsBindings(gpu, 4 * sizeOf(shape));
  },
  plan(axisFilters, { shape }) {
    // An axis with a longer window is one call of a primitive, which loops over any.
    const dispatches = axisFilters.map(
      (axisFilter) => axisFilter.combine === 'sum' && axisFilter.radius <= MAX_RADIUS && dispatchOf(axisFilter, shape),
    );
    return (from, to, context) =>
      pingPong(axisFilters.length, { from, to, empty: context.empty }, (i, source, results) => {
        const options = dispatches[i];
        if (options) context.dispatch({ ...options, buffers: { source, results } });
        else runPortably(axisFilters[i]!, source, results, context);
      });
  },
});
