// Convolutions with few filters in a group, such as depthwise ones, where a tile of a product would be mostly empty.
import { indented, times, wordUniforms, type Launch, type Workgroups } from '@opyard/gpu';
import { finishing } from '../../products/gpu/epilogue.js';
import { PIXEL, PLACES, type Correlation } from './correlation.js';
import type { Planned } from './tiled.js';

/** Taps are unrolled, so a filter may have this many. */
export const MAX_DIRECT_TAPS = 49;
const THREADS = { correlation: 128, gradient: 64 };
/** A thread computes this many results one below the other, which share their weights. */
const STRIP = 4;
/** Positions that a thread of the gradient sums: enough to outweigh the sum across its workgroup. */
const PER_THREAD = { least: 8, most: 256 };
const ENOUGH_WORKGROUPS = 4096;

const eachTap = ({ taps_down, taps_across }: Correlation, line: (tap: number, i: number, j: number) => string) =>
  times(taps_down * taps_across, (tap) => line(tap, Math.floor(tap / taps_across), tap % taps_across));

/** A term tests the image's edges and loads a pixel, and a result takes several divisions to place. */
const workOf = (c: Correlation) =>
  c.images * c.groups * c.outputs * c.rows * c.columns * (64 + 12 * c.channels * c.taps_down * c.taps_across);

function launchOf(wgsl: string, uniforms: Readonly<Record<string, number>>, workgroups: Workgroups): Launch {
  return {
    wgsl: indented([PLACES, PIXEL, wgsl].join('\n')),
    uniforms: wordUniforms(uniforms),
    readOnly: ['a', 'b'],
    workgroups,
  };
}

function correlationShader(correlation: Correlation): string {
  return `@compute @workgroup_size(${THREADS.correlation})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let strip = split(group_number(id) * ${THREADS.correlation}u + thread, uniforms.strips, uniforms.columns);
      let plane = split(strip.x, uniforms.groups, uniforms.outputs);
      if (plane.x >= uniforms.images) { return; }
      let row = strip.y * ${STRIP}u;
      let index = (plane.x * uniforms.rows + row) * uniforms.columns + strip.z;
      let top = position(index, plane.y);
      let filter_at = uniforms.w_offset + plane.y * uniforms.w_group + plane.z * uniforms.w_m;
      ${times(
        STRIP,
        (
          r,
        ) => `let place${r} = Place(top.address + ${r}u * uniforms.y_step * uniforms.width, top.y + ${r}u * uniforms.y_step, top.x);
        var sum${r} = 0.0;`,
      )}
      for (var channel = 0u; channel < uniforms.channels; channel++) {
        ${eachTap(
          correlation,
          (_, i, j) => `{
          let at = vec3u(channel, ${i}u, ${j}u);
          let weight = a[filter_at + weight_of(at)];
          ${times(STRIP, (r) => `sum${r} = plus_term(sum${r}, weight, place${r}, tap(at, 0u));`)}
        }`,
        )}
      }
      let address = result_of(index, plane.y) + plane.z * uniforms.c_row;
      ${times(
        STRIP,
        (r) => `let address${r} = address + ${r}u * uniforms.c_down;
        if (row + ${r}u < uniforms.rows) { c[address${r}] = finish(sum${r}, address${r}); }`,
      )}
    }`;
}

/** A dispatch for each correlation, in which a thread sums its own results. */
export function directCorrelations(all: readonly Correlation[]): Planned {
  const steps = all.map((correlation) => {
    const { images, groups, outputs, rows, columns } = correlation;
    const strips = Math.ceil(rows / STRIP);
    const count = Math.ceil((images * groups * outputs * strips * columns) / THREADS.correlation);
    return finishing(
      launchOf(correlationShader(correlation), { ...correlation, strips }, { count, work: workOf(correlation) }),
    );
  });
  return { parts: 1, steps };
}

/** A workgroup sums all taps of one filter and channel, over one part of the positions. `a` is dy. */
function gradientShader(forward: Correlation): string {
  const [threads, taps] = [THREADS.gradient, forward.taps_down * forward.taps_across];
  return `var<workgroup> sums: array<f32, ${taps * (threads + 1)}>;
    @compute @workgroup_size(${threads})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
      let number = group_number(id);
      let which = split(number, uniforms.groups * uniforms.outputs, uniforms.channels);
      if (which.x >= uniforms.parts) { return; }
      let group = which.y / uniforms.outputs;
      let end = min(uniforms.positions, (which.x + 1u) * uniforms.terms);
      ${eachTap(forward, (tap) => `var sum${tap} = 0.0;`)}
      for (var index = which.x * uniforms.terms + thread; index < end; index += ${threads}u) {
        let place = position(index, group);
        let slope = a[result_of(index, 0u) + which.y * uniforms.c_row];
        ${eachTap(forward, (tap, i, j) => `sum${tap} = plus_term(sum${tap}, slope, place, tap(vec3u(which.z, ${i}u, ${j}u), 0u));`)}
      }
      ${eachTap(forward, (tap) => `sums[${tap * (threads + 1)}u + thread] = sum${tap};`)}
      workgroupBarrier();
      if (thread < ${taps}u) {
        var total = 0.0;
        for (var other = 0u; other < ${threads}u; other++) { total += sums[thread * ${threads + 1}u + other]; }
        c[number * ${taps}u + thread] = total;
      }
    }`;
}

/** The gradient of the `forward` correlation's filters, in parts of its positions. */
export function directFilterGradient(forward: Correlation): Planned {
  const { images, rows, columns, groups, outputs, channels } = forward;
  const [positions, filters] = [images * rows * columns, groups * outputs * channels];
  const wanted = Math.ceil((positions * filters) / ENOUGH_WORKGROUPS / THREADS.gradient);
  const terms = THREADS.gradient * Math.min(PER_THREAD.most, Math.max(PER_THREAD.least, wanted));
  const parts = Math.ceil(positions / terms);
  const wgsl = gradientShader(forward);
  return {
    parts,
    steps: [launchOf(wgsl, { ...forward, positions, terms, parts }, { count: parts * filters, work: workOf(forward) })],
  };
}
