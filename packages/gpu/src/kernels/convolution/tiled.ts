// Convolutions as tiled products whose factors are read straight from the images. A batch of the product is a group.
import type { GpuTraits } from '../../device.js';
import { planProduct, type Launch } from '../products/launch.js';
import { STRIDED_RESULT } from '../products/matmul.js';
import type { Factor } from '../products/shader.js';
import { PIXEL, PLACES, type Correlation } from './correlation.js';

/** The launches of one call, and how many parts their sums come in. */
export interface Planned {
  readonly parts: number;
  readonly launches: readonly Launch[];
}

const TAP = 'split(index, uniforms.taps_down, uniforms.taps_across)';

const WEIGHTS: Factor = {
  dense: 'terms',
  vector: false,
  wgsl: `
    fn a_line(index: u32, group: u32) -> u32 { return uniforms.w_offset + group * uniforms.w_group + index * uniforms.w_m; }
    fn a_term(index: u32) -> u32 { return weight_of(${TAP}); }
    fn a_at(line: u32, term: u32) -> f32 { return a[line + term]; }`,
};

/** The images as a factor: lines are positions and terms are taps, or, for the filters' gradient, the reverse. */
function patches(dense: Factor['dense'], vector: boolean): Factor {
  const [line, term] =
    dense === 'lines' ? ['position(index, group)', `tap(${TAP}, 0u)`] : [`tap(${TAP}, group)`, 'position(index, 0u)'];
  const wgsl = `${PLACES}
    ${vector ? '' : PIXEL}
    fn b_line(index: u32, group: u32) -> Place { return ${line}; }
    fn b_term(index: u32) -> Place { return ${term}; }
    fn b_at(line: Place, term: Place) -> ${vector ? 'vec4f' : 'f32'} {
      return ${vector ? 'b[(line.address + term.address) / 4u]' : 'pixel(line, term)'};
    }`;
  return { wgsl, dense, vector };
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
  const launches = all.map((correlation, i) => {
    const { rows, columns, c_row, c_image, images } = correlation;
    const vector = all.length === 1 && rows * columns === c_row && c_row % 4 === 0;
    const c = {
      vector,
      add: false,
      wgsl: 'fn c_column(index: u32, group: u32) -> u32 { return result_of(index, group); }',
    };
    const b = patches('lines', isPointwise(correlation));
    return plans[i]!.launch({ element: 'f32', a: WEIGHTS, b, c }, { ...correlation, c_part: images * c_image });
  });
  return { parts, launches };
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
      fn a_term(index: u32) -> u32 { return (index / uniforms.plane * uniforms.c_image + index % uniforms.plane) / ${unit}u; }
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
  return { parts, launches: [launch({ element: 'f32', a, b: patches('terms', isPointwise(forward)), c }, uniforms)] };
}
