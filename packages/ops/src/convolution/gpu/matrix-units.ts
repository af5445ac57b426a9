// float16 Conv on the adapter's matrix units: the filters times the patches. Those are read straight from a copy of the
// images that has its channels last, so that a thread loads eight terms at once.
import { kernel, type BufferArg, type KernelContext, type Tensor } from '@opyard/core';
import { GROUP, fitsBindings, indented, wordUniforms, type Launch, type MatrixUnits } from '@opyard/gpu';
import { Map } from '../../primitives/functions.js';
import {
  UNITS_SPEED,
  roundedUp,
  tiledSizes,
  unitsForProducts,
  unitsShader,
  type Columns,
} from '../../products/gpu/matrix-units.js';
import type { Convolution } from '../axes.js';
import { Conv } from '../functions.js';
import { geometryOf } from '../geometry.js';

/** With fewer filters to a group, or fewer terms to a sum, a tile would be mostly padding. */
const FEWEST = 16;

/** A place is an address, and a row and column of the image. Those above or left of it wrap, and so are too large. */
const PLACES = /* wgsl */ `
  fn corner_of(position: u32, group: u32) -> vec3u {
    let line = position / uniforms.outWidth;
    let image = min(line / uniforms.outHeight, uniforms.batch - 1u);
    let y = line % uniforms.outHeight * uniforms.strideY - uniforms.padTop;
    let x = position % uniforms.outWidth * uniforms.strideX - uniforms.padLeft;
    return vec3u((((image * uniforms.groups + group) * uniforms.height + y) * uniforms.width + x) * uniforms.eights, y, x);
  }
  fn place_of(corner: vec3u, term: u32) -> vec3u {
    let tap = term / 8u / uniforms.eights;
    let y = tap / uniforms.filterWidth * uniforms.dilationY;
    let x = tap % uniforms.filterWidth * uniforms.dilationX;
    return corner + vec3u((y * uniforms.width + x) * uniforms.eights + term / 8u % uniforms.eights, y, x);
  }
  fn exists(place: vec3u, term: u32) -> bool { return (place.y < uniforms.height) & (place.z < uniforms.width) & (term < uniforms.terms); }
  fn pixels(corner: vec3u, term: u32) -> vec4u {
    let place = place_of(corner, term);
    var eight = vec4u();
    if (exists(place, term)) { eight = b[place.x]; }
    return eight;
  }`;

const PATCHES: Columns = {
  wgsl: PLACES,
  isAlong: true,
  start: (column) => `corner_of(${column}, batch)`,
  at: (corner, term) => `pixels(${corner}, ${term})`,
};

/** The positions of one filter that a workgroup of {@link MENDING} looks after. */
const STRETCH = 32 * GROUP;

/** An infinite weight times the padding's zero is NaN. So a filter that is not finite is summed again, without those taps. */
const MENDING = /* wgsl */ `enable f16;
  ${PLACES}
  var<workgroup> is_spoilt: atomic<u32>;
  fn product_of(w: u32, x: u32) -> f32 { return dot(vec2f(bitcast<vec2h>(w)), vec2f(bitcast<vec2h>(x))); }
  @compute @workgroup_size(${GROUP})
  fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let number = group_number(id) / uniforms.stretches;
    if (number >= uniforms.filters) { return; }
    let group = number / uniforms.groupFilters;
    let row = group * uniforms.m + number % uniforms.groupFilters;
    for (var term = 8u * thread; term < uniforms.terms; term += ${8 * GROUP}u) {
      // Only an exponent of all ones carries into the sign's place.
      let carried = (a[(row * uniforms.k + term) / 8u] & vec4(0x7c007c00u)) + 0x04000400u;
      if (any((carried & vec4(0x80008000u)) != vec4u())) { atomicStore(&is_spoilt, 1u); }
    }
    workgroupBarrier();
    if (atomicLoad(&is_spoilt) == 0u) { return; }
    let first = group_number(id) % uniforms.stretches * ${STRETCH}u;
    for (var position = first + thread; position < min(first + ${STRETCH}u, uniforms.n); position += ${GROUP}u) {
      let corner = corner_of(position, group);
      var sum = 0.0;
      for (var term = 0u; term < uniforms.terms; term += 8u) {
        let place = place_of(corner, term);
        if (!exists(place, term)) { continue; }
        let w = a[(row * uniforms.k + term) / 8u];
        let x = b[place.x];
        sum += product_of(w.x, x.x) + product_of(w.y, x.y) + product_of(w.z, x.z) + product_of(w.w, x.w);
      }
      c[row * uniforms.n + position] = sum;
    }
  }`;

function sizesOf(x: BufferArg, w: BufferArg, config: Convolution, units: MatrixUnits) {
  const g = geometryOf(x.shape, w.shape, config);
  const [depth, positions] = [roundedUp(g.groupChannels, 8), g.batch * g.outHeight * g.outWidth];
  const terms = g.filterHeight * g.filterWidth * depth;
  return { g, depth, positions, terms, ...tiledSizes(units, g.groupFilters, positions, terms) };
}

/** The filters as [group, filter, term] and the images as [image, group, row, column, channel], padded with zeros. */
function channelsLast(
  x: Tensor,
  w: Tensor,
  { g, depth, terms, m, k }: ReturnType<typeof sizesOf>,
  { empty, calc }: Pick<KernelContext, 'empty' | 'calc'>,
) {
  const [a, b] = [empty([g.groups, m, k], 'float16'), empty([g.batch, g.groups, g.height * g.width, depth], 'float16')];
  const filters = a.slice(null, [0, g.groupFilters], [0, terms]).reshape([g.groups, g.groupFilters, -1, depth]);
  const turn = (from: Tensor, to: Tensor) => {
    const planes = from.reshape([...to.shape.slice(0, 2), g.groupChannels, -1]);
    calc('Copy', [planes.transpose([0, 1, 3, 2])], [to.slice(null, null, null, [0, g.groupChannels])]);
  };
  turn(w, filters);
  turn(x, b);
  return { a, b };
}

/** The kernel, for those who opt in with `gpu.subgroupMatrices`. */
export const convOnUnits = kernel(Conv, 'gpu', {
  name: 'matrix-units',
  priority: 2,
  handles: { wholeOutput: true },
  accepts([x, w], config, { gpu, outputs: [y] }) {
    const units = unitsForProducts(gpu);
    if (!units) return 'it needs gpu.subgroupMatrices, and an adapter whose matrix units suit its tiles';
    if ([x, w, y!].some(({ dtype }) => dtype !== 'float16') || x.shape.length !== 4)
      return 'it is for float16, with two spatial axes';
    const filters = w.shape[0]!;
    if (x.size === 0 || y!.shape.includes(0) || Math.min(filters / config.groups, w.size / filters) < FEWEST)
      return 'the filters are too few or too small';
    const { g, depth, m, n, k } = sizesOf(x, w, config, units);
    return fitsBindings(gpu, (2 * x.size * depth) / g.groupChannels, 2 * g.groups * m * k, 4 * g.groups * m * n);
  },
  plan([x, w], _, { config, gpu }) {
    const units = unitsForProducts(gpu)!;
    const sizes = sizesOf(x, w, config, units);
    const { g, depth, terms, tile, m, n, k } = sizes;
    const [results, stretches] = [g.groups * m * n, Math.ceil(n / STRETCH)];
    const words = { ...g, m, n, k, terms, stretches, eights: depth / 8, a_batch: m * k, batches: g.groups };
    const launch = (wgsl: string, count: number, work: number): Launch => ({
      wgsl: indented(wgsl),
      types: { a: 'vec4u', b: 'vec4u' },
      readOnly: ['a', 'b'],
      uniforms: wordUniforms(words),
      workgroups: { count, work },
    });
    const product = launch(unitsShader(units, tile, PATCHES), results / tile.m / tile.n, (results * k) / UNITS_SPEED);
    const isPadded = g.padTop + g.padBottom + g.padLeft + g.padRight > 0;
    const mending = isPadded ? [launch(MENDING, g.filters * stretches, g.filters * stretches * k)] : [];
    return { sizes, launches: [{ ...product, overwrites: ['c'] }, ...mending] };
  },
  calc([x, w, bias], [y], context) {
    const { sizes, launches } = context.plan;
    const { g, positions, m, n } = sizes;
    const buffers = {
      ...channelsLast(x.tensor, w.tensor, sizes, context),
      c: context.empty([g.groups, m, n], 'float32'),
    };
    for (const launch of launches) context.dispatch({ buffers, ...launch });
    const whole = buffers.c.slice(null, [0, g.groupFilters], [0, positions]);
    const sums = whole.reshape([g.groups, g.groupFilters, g.batch, -1]).transpose([2, 0, 1, 3]);
    const biases = bias ? [bias.tensor.reshape([g.groups, g.groupFilters, 1])] : [];
    const config = { code: bias ? '(sum, bias) => sum + bias' : '(sum) => sum', dtype: y.dtype };
    context.calc(Map, [sums, ...biases], [y.tensor.reshape(sums.shape)], config);
  },
});
