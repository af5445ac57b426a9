// Convolutions as tiled products whose factors are read straight from the images. A batch of the product is a group.
import { perThread, threadLaunch, type GpuTraits, type Launch } from '@opyard/gpu';
import type { ProductLaunch } from '../../products/gpu/epilogue.js';
import { STRIDED_RESULT, stridedFactor } from '../../products/gpu/matmul.js';
import { planProduct } from '../../products/gpu/product.js';
import type { Factor } from '../../products/gpu/shader.js';
import { PIXEL, PLACES, type Correlation } from './correlation.js';

/** One dispatch of a call. With `packing`, that launch first writes `size` rearranged weights for it to read. */
export type Step = ProductLaunch & { readonly packing?: { readonly launch: Launch; readonly size: number } };

/** The steps of one call, and how many parts their sums come in. */
export interface Planned {
  readonly parts: number;
  readonly steps: readonly Step[];
}

/** From this many positions on, it pays to rearrange the weights first. */
const PACK_FROM = 1024;

const tapAt = (index: string) => `split(${index}, uniforms.taps_down, uniforms.taps_across)`;
/** With the channel as the fastest part of a term, a whole step has one tap, and tests the image's edges only once. */
const channelFirst = (first: string, within: string) =>
  `split(${first}, uniforms.taps_across, uniforms.channels).zxy + vec3u(${within}, 0u, 0u)`;

const WEIGHTS: Factor = {
  dense: 'terms',
  vector: false,
  wgsl: `
    fn a_line(index: u32, group: u32) -> u32 { return uniforms.w_offset + group * uniforms.w_group + index * uniforms.w_m; }
    fn a_term(first: u32, within: u32) -> u32 { return weight_of(${tapAt('first + within')}); }
    fn a_at(line: u32, term: u32) -> f32 { return a[line + term]; }`,
};

/** Writes the weights as [group, term, output], with the channel fastest in a term. */
const PACKING = /* wgsl */ `${PLACES}
  ${perThread(`let at = split(thread, uniforms.k, uniforms.outputs);
    c[thread] = a[uniforms.w_offset + at.x * uniforms.w_group + at.z * uniforms.w_m + weight_of(${channelFirst('at.y', '0u')})];`)}`;
const PACKING_WORK = 128;

/** Whether some tap of some position lies outside the images. */
function reachesOutside(c: Correlation): boolean {
  const past = (first: number, steps: number, taps: number, length: number) =>
    first + Math.min(0, taps) < 0 || first + steps + Math.max(0, taps) >= length;
  return (
    past(c.y_first, (c.rows - 1) * c.y_step, (c.taps_down - 1) * c.y_tap, c.height) ||
    past(c.x_first, (c.columns - 1) * c.x_step, (c.taps_across - 1) * c.x_tap, c.width)
  );
}

/** The images as a factor, given the places of a line and of a term. */
function patches(c: Correlation, dense: Factor['dense'], line: string, term: string): Factor {
  const vector = isPointwise(c);
  const wgsl = `${PLACES}
    ${vector ? '' : PIXEL}
    fn b_line(index: u32, group: u32) -> Place { return ${line}; }
    fn b_term(first: u32, within: u32) -> Place { return ${term}; }
    fn b_at(line: Place, term: Place) -> ${vector ? 'vec4f' : 'f32'} {
      return ${vector ? 'b[(line.address + term.address) / 4u]' : 'pixel(line, term)'};
    }`;
  return { wgsl, dense, vector, ...(reachesOutside(c) && { exists: 'inside' }) };
}

/** True for a 1x1 filter that visits every pixel in order, whose patches are whole vectors of the images. */
function isPointwise(c: Correlation): boolean {
  const aligned = c.rows === c.height && c.columns === c.width && (c.rows * c.columns) % 4 === 0;
  return aligned && c.taps_down * c.taps_across * c.y_step * c.x_step === 1 && c.y_first === 0 && c.x_first === 0;
}

const sizesOf = (c: Correlation) => ({
  batches: c.groups,
  m: c.outputs,
  n: c.images * c.rows * c.columns,
  k: c.channels * c.taps_down * c.taps_across,
});

/** [filters, taps] by [taps, positions], for each correlation. */
export function tiledCorrelations(all: readonly Correlation[], gpu: GpuTraits): Planned {
  const plans = all.map((correlation) => planProduct(sizesOf(correlation), gpu));
  const parts = Math.max(...plans.map((plan) => plan.parts));
  const steps = all.map((correlation, i): Step => {
    const { c_row, c_image, images, channels } = correlation;
    const { batches, m, n, k } = sizesOf(correlation);
    const { depth, launch } = plans[i]!;
    const pointwise = isPointwise(correlation);
    const packs = n >= PACK_FROM && k > 0 && channels % depth === 0;
    const term = packs ? channelFirst('first', 'within') : tapAt('first + within');
    const b = patches(correlation, 'lines', 'position(index, group)', `tap(${term}, 0u)`);
    const vector = pointwise && n === images * c_row;
    const c = {
      vector,
      add: false,
      wgsl: 'fn c_column(index: u32, group: u32) -> u32 { return result_of(index, group); }',
    };
    const uniforms = { ...correlation, c_part: images * c_image };
    if (!packs) return launch({ element: 'f32', a: WEIGHTS, b, c }, uniforms, all.length === 1);

    const [a, strides] = stridedFactor('a', 'f32', { offset: 0, batch: k * m, line: 1, term: m }, [m, k]);
    const packing = {
      wgsl: PACKING,
      readOnly: ['a'],
      overwrites: ['c'],
      ...threadLaunch(batches * k * m, PACKING_WORK, { ...correlation, k }),
    };
    return {
      ...launch({ element: 'f32', a, b, c }, { ...uniforms, ...strides }, all.length === 1),
      packing: { launch: packing, size: batches * k * m },
    };
  });
  return { parts, steps };
}

/** [filters, positions] by [positions, taps], where `a` is dy: the results of the `forward` correlation. */
export function tiledFilterGradient(forward: Correlation, gpu: GpuTraits): Planned {
  const { batches, m, n: positions, k: taps } = sizesOf(forward);
  const { parts, launch } = planProduct({ batches, m, n: taps, k: positions }, gpu);
  const vector = forward.c_row % 4 === 0;
  const unit = vector ? 4 : 1;
  const a: Factor = {
    dense: 'terms',
    vector,
    wgsl: `
      fn a_line(index: u32, group: u32) -> u32 { return (group * uniforms.outputs + index) * uniforms.plane / ${unit}u; }
      fn a_term(first: u32, within: u32) -> u32 {
        let index = first + within;
        return (index / uniforms.plane * uniforms.c_image + index % uniforms.plane) / ${unit}u;
      }
      fn a_at(line: u32, term: u32) -> ${vector ? 'vec4f' : 'f32'} { return a[line + term]; }`,
  };
  const c = { wgsl: STRIDED_RESULT, vector: false, add: false };
  const uniforms = {
    ...forward,
    plane: forward.c_row,
    c_batch: m * taps,
    c_row: taps,
    c_column: 1,
    c_part: batches * m * taps,
  };
  const b = patches(forward, 'terms', `tap(${tapAt('index')}, group)`, 'position(first + within, 0u)');
  return { parts, steps: [launch({ element: 'f32', a, b, c }, uniforms)] };
}
