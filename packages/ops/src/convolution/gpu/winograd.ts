// Conv by Winograd's F(2x2, 3x3): a tile of 2x2 results takes 16 products in place of 36. Filters and tiles of 4x4 pixels
// become 16 terms each, one MatMul sums those over the channels, and a last pass makes results of the sums.
import { kernel } from '@opyard/core';
import { fitsBindings, indented, listed, perThread, threadLaunch, times, type Launch } from '@opyard/gpu';
import { MatMul } from '../../products/functions.js';
import { finishing } from '../../products/gpu/epilogue.js';
import { isAllFloat32, runInParts } from '../../products/gpu/product.js';
import { Conv } from '../functions.js';
import { geometryOf, type Geometry } from '../geometry.js';

const TERMS = 16;
/** With fewer channels or filters, moving the terms costs more than is saved. With fewer results, the launches do. */
const LEAST = { channels: 128, results: 1024 };
/** The most that the terms of the images, or their sums, may take. */
const MOST_BYTES = 2 ** 28;
/** Of a thread: some divisions, and 32 loads and stores. */
const THREAD_WORK = 512;

type Transform = (values: readonly string[]) => string[];

const ofTaps: Transform = ([a, b, c]) => [a!, `(${a} + ${b} + ${c}) * 0.5`, `(${a} - ${b} + ${c}) * 0.5`, c!];
const ofPixels: Transform = ([a, b, c, d]) => [`${a} - ${c}`, `${b} + ${c}`, `${c} - ${b}`, `${b} - ${d}`];
const ofSums: Transform = ([a, b, c, d]) => [`${a} + ${b} + ${c}`, `${b} - ${c} - ${d}`];

/** Statements that load a square, transform it along both axes, and hand each value that comes of it to `use`. */
function bothWays(
  transform: Transform,
  side: number,
  load: (i: number, j: number) => string,
  use: (value: string, i: number, j: number) => string,
): string {
  const lines: string[] = [];
  const named = (value: string) => `value${lines.push(`let value${lines.length} = ${value};`) - 1}`;
  const range = [...Array(side).keys()];
  const rows = range.map((i) => range.map((j) => named(load(i, j)))).map((row) => transform(row).map(named));
  const uses = rows[0]!.flatMap((_, j) => transform(rows.map((row) => row[j]!)).map((value, i) => use(value, i, j)));
  return [...lines, ...uses].join('\n');
}

const storeTerm = (value: string, i: number, j: number) => `c[thread + ${4 * i + j}u * uniforms.threads] = ${value};`;

/** From filters to terms, as [term, filter, channel]. */
const FILTER_TERMS = perThread(bothWays(ofTaps, 3, (i, j) => `a[9u * thread + ${3 * i + j}u]`, storeTerm));

/** A thread has one tile of one plane: of a channel, or of a filter's results. The last few tiles are padding. */
const TILE = /* wgsl */ `
  let plane = thread / uniforms.tiles;
  let line = thread % uniforms.tiles / uniforms.across;
  let image = line / uniforms.down;
  let top = line % uniforms.down * 2u;
  let left = thread % uniforms.tiles % uniforms.across * 2u;
  if (image >= uniforms.batch) { return; }`;

/** A coordinate before the edge has wrapped, so one comparison tests both edges. */
const PIXELS = /* wgsl */ `
  fn inside(row: u32, column: u32) -> bool {
    return (row - uniforms.padTop < uniforms.height) & (column - uniforms.padLeft < uniforms.width);
  }
  fn pixel(plane: u32, row: u32, column: u32) -> f32 {
    var value = 0.0;
    if (inside(row, column)) { value = b[(plane * uniforms.height + row - uniforms.padTop) * uniforms.width + column - uniforms.padLeft]; }
    return value;
  }`;

/** From images to terms, as [term, channel, tile]. */
const IMAGE_TERMS = `${PIXELS}
  ${perThread(`${TILE}
    ${bothWays(ofPixels, 4, (i, j) => `pixel(image * uniforms.channels + plane, top + ${i}u, left + ${j}u)`, storeTerm)}`)}`;

/** From sums to results. The transforms make NaN of an infinity, and may overflow, so such a result is summed plainly. */
const RESULTS = `${PIXELS}
  fn size_of(value: f32) -> u32 { return bitcast<u32>(value) & 0x7fffffffu; }
  fn plain_sum(image: u32, plane: u32, row: u32, column: u32) -> f32 {
    var sum = 0.0;
    for (var channel = 0u; channel < uniforms.channels && size_of(sum) <= 0x7f800000u; channel++) {
      let taps = 9u * (plane * uniforms.channels + channel);
      ${times(9, (tap) => {
        const place = `row + ${Math.floor(tap / 3)}u, column + ${tap % 3}u`;
        return `if (inside(${place})) { sum = fma(a[taps + ${tap}u], pixel(image * uniforms.channels + channel, ${place}), sum); }`;
      })}
    }
    return sum;
  }
  ${perThread(`${TILE}
    ${bothWays(
      ofSums,
      4,
      (i, j) => `sums[thread + ${4 * i + j}u * uniforms.threads]`,
      (value, i, j) => `let result${2 * i + j} = ${value};`,
    )}
    var results = vec4(${listed(4, (k) => `result${k}`)});
    for (var k = 0u; k < 4u; k++) {
      let row = top + k / 2u;
      let column = left + k % 2u;
      var result = results.x;
      results = results.yzwx;
      if (row >= uniforms.outHeight || column >= uniforms.outWidth) { continue; }
      if (size_of(result) >= 0x7f800000u) { result = plain_sum(image, plane, row, column); }
      let address = ((image * uniforms.filters + plane) * uniforms.outHeight + row) * uniforms.outWidth + column;
      c[address] = finish(result, address);
    }`)}`;

/** The tiles down and across an image, and in all: a multiple of 4, so that MatMul moves them as vectors. */
function tilesOf({ batch, outHeight, outWidth }: Geometry) {
  const [down, across] = [Math.ceil(outHeight / 2), Math.ceil(outWidth / 2)];
  return { down, across, tiles: 4 * Math.ceil((batch * down * across) / 4) };
}

const bytesOfTerms = (g: Geometry) =>
  4 * TERMS * Math.max(g.filters * g.channels, Math.max(g.filters, g.channels) * tilesOf(g).tiles);

function suits(g: Geometry): true | string {
  const isPlain = [g.groups, g.strideY, g.strideX, g.dilationY, g.dilationX].every((each) => each === 1);
  if (!isPlain || g.filterHeight !== 3 || g.filterWidth !== 3)
    return 'it needs 3x3 filters, with no strides, dilations or groups';
  if (Math.min(g.channels, g.filters) < LEAST.channels)
    return `it needs ${LEAST.channels} channels and filters, or more`;
  const results = g.batch * g.outHeight * g.outWidth;
  if (results < Math.max(LEAST.results, 0.7 * 4 * tilesOf(g).tiles)) return 'the images are too small';
  return bytesOfTerms(g) <= MOST_BYTES || 'its terms would take too much memory';
}

/** The kernel of Conv for wide float32 layers with 3x3 filters. */
export const winogradKernel = kernel(Conv, 'gpu', {
  name: 'winograd',
  handles: { wholeOutput: true },
  takesEpilogue: isAllFloat32,
  accepts([x, w], config, { gpu }) {
    if (x.dtype !== 'float32' || w.dtype !== 'float32') return 'it needs float32';
    const g = geometryOf(x.shape, w.shape, config);
    const suited = suits(g);
    return suited === true ? fitsBindings(gpu, 4 * x.size, bytesOfTerms(g)) : suited;
  },
  plan([x, w], _, { config }) {
    const g = geometryOf(x.shape, w.shape, config);
    const sizes = { ...g, ...tilesOf(g) };
    const launch = (wgsl: string, threads: number, readOnly: string[]): Launch => ({
      wgsl: indented(wgsl),
      readOnly,
      overwrites: ['c'],
      ...threadLaunch(threads, THREAD_WORK, sizes),
    });
    return {
      sizes,
      filterTerms: launch(FILTER_TERMS, g.filters * g.channels, ['a']),
      imageTerms: launch(IMAGE_TERMS, g.channels * sizes.tiles, ['b']),
      results: finishing(launch(RESULTS, g.filters * sizes.tiles, ['a', 'b', 'sums'])),
    };
  },
  calc([x, w], outputs, context) {
    const { plan, empty, dispatch, call } = context;
    const [{ filters, channels, tiles }, a, b] = [plan.sizes, w.tensor, x.tensor];
    const [left, right] = [empty([TERMS, filters, channels], 'float32'), empty([TERMS, channels, tiles], 'float32')];
    dispatch({ ...plan.filterTerms, buffers: { a, c: left } });
    dispatch({ ...plan.imageTerms, buffers: { b, c: right } });
    const [sums] = call(MatMul, [left, right]);
    runInParts(context, 1, outputs.at(0), (multiply) => multiply(plan.results, { a, b, sums }));
  },
});
