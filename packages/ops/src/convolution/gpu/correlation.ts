// Conv and ConvGradInput as one computation: filters slide over a stack of images, and each sum is one result.
import type { Geometry } from '../geometry.js';

/**
 * Result (image, group, m, row, column) sums over (channel, i, j) the weight at `w_offset + group * w_group + m * w_m
 * + channel * w_channel + i * w_i + j * w_j`, times the pixel (`y_first + row * y_step + i * y_tap`, likewise x) of the
 * group's channel. These names are the shaders' uniforms.
 */
export type Correlation = Readonly<
  Record<
    | (
        | 'images'
        | 'groups'
        | 'outputs'
        | 'channels'
        | 'height'
        | 'width'
        | 'taps_down'
        | 'taps_across'
        | 'rows'
        | 'columns'
      )
    | ('w_offset' | 'w_group' | 'w_m' | 'w_channel' | 'w_i' | 'w_j')
    | ('y_first' | 'y_step' | 'y_tap' | 'x_first' | 'x_step' | 'x_tap')
    | ('c_offset' | 'c_image' | 'c_row' | 'c_down' | 'c_across'),
    number
  >
>;

/** Conv itself, as a correlation. */
export function forward(g: Geometry): Correlation {
  const taps = g.filterHeight * g.filterWidth;
  const plane = g.outHeight * g.outWidth;
  return {
    images: g.batch,
    groups: g.groups,
    outputs: g.groupFilters,
    channels: g.groupChannels,
    height: g.height,
    width: g.width,
    taps_down: g.filterHeight,
    taps_across: g.filterWidth,
    rows: g.outHeight,
    columns: g.outWidth,
    w_offset: 0,
    w_group: g.groupFilters * g.groupChannels * taps,
    w_m: g.groupChannels * taps,
    w_channel: taps,
    w_i: g.filterWidth,
    w_j: 1,
    y_first: -g.padTop,
    y_step: g.strideY,
    y_tap: g.dilationY,
    x_first: -g.padLeft,
    x_step: g.strideX,
    x_tap: g.dilationX,
    c_offset: 0,
    c_image: g.filters * plane,
    c_row: plane,
    c_down: g.outWidth,
    c_across: 1,
  };
}

/** The places along an axis that are equal modulo the stride are reached by the same, evenly spaced, taps. */
function phasesOf(length: number, taps: number, stride: number, dilation: number, padding: number) {
  return Array.from({ length: Math.min(stride, length) }, (_, place) => {
    const reaching = [...Array(taps).keys()].filter((tap) => (place + padding - tap * dilation) % stride === 0);
    const [first = 0, second = first] = reaching;
    return {
      place,
      count: Math.ceil((length - place) / stride),
      taps: reaching.length,
      firstTap: first,
      tapGap: second - first,
      first: Math.trunc((place + padding - first * dilation) / stride),
      gap: (-(second - first) * dilation) / stride,
    };
  });
}

/** The gradient of the input, as one correlation of dy for each phase of the strides, so no tap is wasted. */
export function backward(g: Geometry): Correlation[] {
  const { w_group, w_m, w_channel } = forward(g);
  const across = phasesOf(g.width, g.filterWidth, g.strideX, g.dilationX, g.padLeft);
  return phasesOf(g.height, g.filterHeight, g.strideY, g.dilationY, g.padTop).flatMap((y) =>
    across.map((x) => ({
      images: g.batch,
      groups: g.groups,
      outputs: g.groupChannels,
      channels: g.groupFilters,
      height: g.outHeight,
      width: g.outWidth,
      taps_down: y.taps,
      taps_across: x.taps,
      rows: y.count,
      columns: x.count,
      w_offset: y.firstTap * g.filterWidth + x.firstTap,
      w_group,
      w_m: w_channel,
      w_channel: w_m,
      w_i: y.tapGap * g.filterWidth,
      w_j: x.tapGap,
      y_first: y.first,
      y_step: 1,
      y_tap: y.gap,
      x_first: x.first,
      x_step: 1,
      x_tap: x.gap,
      c_offset: y.place * g.width + x.place,
      c_image: g.channels * g.height * g.width,
      c_row: g.height * g.width,
      c_down: g.strideY * g.width,
      c_across: g.strideX,
    })),
  );
}

/** Positions and taps as an address and coordinates that add up. */
export const PLACES = /* wgsl */ `
  struct Place { address: u32, y: u32, x: u32 }

  fn split(index: u32, down: u32, across: u32) -> vec3u {
    let outer = index / across;
    let outermost = outer / down;
    return vec3u(outermost, outer - outermost * down, index - outer * across);
  }

  fn position(index: u32, group: u32) -> Place {
    let at = split(index, uniforms.rows, uniforms.columns);
    let y = uniforms.y_first + at.y * uniforms.y_step;
    let x = uniforms.x_first + at.z * uniforms.x_step;
    return Place(((at.x * uniforms.groups + group) * uniforms.channels * uniforms.height + y) * uniforms.width + x, y, x);
  }

  fn tap(at: vec3u, group: u32) -> Place {
    let y = at.y * uniforms.y_tap;
    let x = at.z * uniforms.x_tap;
    return Place(((group * uniforms.channels + at.x) * uniforms.height + y) * uniforms.width + x, y, x);
  }

  fn weight_of(at: vec3u) -> u32 { return at.x * uniforms.w_channel + at.y * uniforms.w_i + at.z * uniforms.w_j; }

  fn result_of(index: u32, group: u32) -> u32 {
    let at = split(index, uniforms.rows, uniforms.columns);
    let image = uniforms.c_offset + at.x * uniforms.c_image + group * uniforms.outputs * uniforms.c_row;
    return image + at.y * uniforms.c_down + at.z * uniforms.c_across;
  }`;

/** The pixel at the sum of two places in `b`, the stack of images; zero outside. */
export const PIXEL = /* wgsl */ `
  // A coordinate before the edge has wrapped, so one comparison tests both edges.
  fn inside(one: Place, other: Place) -> bool {
    return (one.y + other.y < uniforms.height) & (one.x + other.x < uniforms.width);
  }

  fn pixel(one: Place, other: Place) -> f32 {
    var value = 0.0;
    if (inside(one, other)) { value = b[one.address + other.address]; }
    return value;
  }

  // Outside there is no term: times zero, an infinite factor would give NaN.
  fn plus_term(sum: f32, factor: f32, one: Place, other: Place) -> f32 {
    return select(sum, fma(factor, pixel(one, other), sum), inside(one, other));
  }`;
