// float16 Conv on the adapter's matrix units: the filters times the patches, which are read straight from the images.
import { kernel, type BufferArg } from '@opyard/core';
import { fitsBindings, indented, listed, times, wordUniforms, type MatrixUnits } from '@opyard/gpu';
import { Generate } from '../../primitives/functions.js';
import {
  UNITS_SPEED,
  padded,
  tiledSizes,
  unitsOf,
  unitsShader,
  type Columns,
} from '../../products/gpu/matrix-units.js';
import type { Convolution } from '../axes.js';
import { Conv } from '../functions.js';
import { geometryOf } from '../geometry.js';
import { directSum } from '../portable.js';

/** With fewer filters to a group, or fewer terms to a sum, a tile would be mostly padding. */
const FEWEST = 16;

/** A place is an address and a row and column of the image. Those above or left of it wrap, and so are too large. */
const PATCHES: Columns = {
  wgsl: `
    fn corner_of(position: u32, group: u32) -> vec3u {
      let line = position / uniforms.outWidth;
      let image = min(line / uniforms.outHeight, uniforms.batch - 1u);
      let y = line % uniforms.outHeight * uniforms.strideY - uniforms.padTop;
      let x = position % uniforms.outWidth * uniforms.strideX - uniforms.padLeft;
      let channel = image * uniforms.channels + group * uniforms.groupChannels;
      return vec3u((channel * uniforms.height + y) * uniforms.width + x, y, x);
    }
    fn pixel(place: vec3u) -> u32 {
      if (place.y >= uniforms.height || place.z >= uniforms.width) { return 0u; }
      return extractBits(b[place.x / 2u], place.x % 2u * 16u, 16u);
    }
    fn pixels(term: u32, corners: array<vec3u, 8>) -> vec4u {
      let line = term / uniforms.filterWidth;
      let channel = line / uniforms.filterHeight;
      if (channel >= uniforms.groupChannels) { return vec4u(); }
      let y = line % uniforms.filterHeight * uniforms.dilationY;
      let x = term % uniforms.filterWidth * uniforms.dilationX;
      let tap = vec3u((channel * uniforms.height + y) * uniforms.width + x, y, x);
      ${times(8, (i) => `let half${i} = pixel(corners[${i}] + tap);`)}
      return vec4u(${listed(4, (i) => `half${2 * i} | (half${2 * i + 1} << 16u)`)});
    }`,
  setUp: `let corners = array(${listed(8, (i) => `corner_of(first_column + ${i}u, batch)`)});`,
  at: (term) => `pixels(${term}, corners)`,
};

/** Puts the sums in their places. An infinite weight times the padding's zero is NaN, so such a sum is made again. */
const finishing = (biased: boolean) => `(sums, x, w, ${biased ? 'bias, ' : ''}[n, m, row, column]) => {
  let y = sums.at(truncDivide(m, groupFilters), m % groupFilters, (n * outHeight + row) * outWidth + column);
  if (isNaN(y)) {${directSum('float32')}
    y = total;
  }
  return y${biased ? ' + bias.at(m)' : ''};
}`;

function sizesOf(x: BufferArg, w: BufferArg, config: Convolution, units: MatrixUnits) {
  const geometry = geometryOf(x.shape, w.shape, config);
  const { batch, outHeight, outWidth, filters, groupFilters } = geometry;
  return { geometry, ...tiledSizes(units, groupFilters, batch * outHeight * outWidth, w.size / filters) };
}

/** The kernel, for those who opt in with `gpu.subgroupMatrices`. */
export const convOnUnits = kernel(Conv, 'gpu', {
  name: 'matrix-units',
  priority: 2,
  handles: { wholeOutput: true },
  accepts([x, w], config, { gpu, outputs: [y] }) {
    const units = unitsOf(gpu);
    if (!units) return 'it needs gpu.subgroupMatrices, and an adapter with matrix units';
    if ([x, w, y!].some(({ dtype }) => dtype !== 'float16') || x.shape.length !== 4)
      return 'it is for float16, with two spatial axes';
    const filters = w.shape[0]!;
    if (x.size === 0 || y!.shape.includes(0) || Math.min(filters / config.groups, w.size / filters) < FEWEST)
      return 'the filters are too few or too small';
    const { m, n, k } = sizesOf(x, w, config, units);
    return fitsBindings(gpu, 2 * x.size, 2 * config.groups * m * k, 4 * config.groups * m * n);
  },
  plan([x, w, bias], [y], { config, gpu }) {
    const units = unitsOf(gpu)!;
    const { geometry, tile, m, n, k } = sizesOf(x, w, config, units);
    const results = geometry.groups * m * n;
    const launch = {
      wgsl: indented(unitsShader(units, tile, PATCHES)),
      types: { a: 'vec4u', b: 'u32' },
      readOnly: ['a', 'b'],
      overwrites: ['c'],
      uniforms: wordUniforms({ ...geometry, m, n, k, a_batch: m * k, batches: geometry.groups }),
      workgroups: { count: results / tile.m / tile.n, work: (results * k) / UNITS_SPEED },
    };
    const finish = { code: finishing(Boolean(bias)), constants: geometry, shape: y.shape, dtype: y.dtype };
    return { m, n, k, launch, finish };
  },
  calc(inputs, outputs, context) {
    const { m, n, k, launch, finish } = context.plan;
    const [[x, w], { groups }] = [inputs, context.config];
    const [a] = padded(context, w.tensor.reshape([groups, w.shape[0]! / groups, -1]), m, k);
    const c = context.empty([groups, m, n], 'float32');
    context.dispatch({ ...launch, buffers: { a, b: x, c } });
    context.calc(Generate, [c, ...inputs.all], outputs, finish);
  },
});
