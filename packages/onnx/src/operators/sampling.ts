// Operators that read images at places which are data.
import { OpyardError, formatSpec, sizeOf, type Tensor } from '@opyard/core';
import { Add, MatMul } from '@opyard/ops';
import { unsupported } from '../errors.js';
import type { Call, Operators } from '../run/operator.js';
import { table } from '../run/value.js';
import { inFloat32 } from './precision.js';
import { windowAxes } from './windows.js';

/** Kernel code for the taps around a place on one axis, as pairs of an index and a weight. */
const NEAREST = '(at) => [[int32(round(at)), castLike(at, 1)]]';
const LINEAR = '(at) => [[int32(floor(at)), 1 - (at - floor(at))], [int32(floor(at)) + 1, at - floor(at)]]';
const CUBIC = `(at) => {
  const [i, t] = [int32(floor(at)), at - floor(at)];
  const near = (d) => (1.25 * d - 2.25) * d * d + 1, far = (d) => -0.75 * (((d - 5) * d + 8) * d - 4);
  return [[i - 1, far(1 + t)], [i, near(t)], [i + 1, near(1 - t)], [i + 2, far(2 - t)]];
}`;
const TAPS = { nearest: NEAREST, linear: LINEAR, bilinear: LINEAR, cubic: CUBIC, bicubic: CUBIC };

/** Kernel code for the pixel that stands in for an index. With reflection, the mirrors are the outer pixels' centres or edges. */
const BORDERS = {
  zeros: '(i, length) => i',
  border: '(i, length) => clip(i, 0, length - 1)',
  reflection: `(i, length) => {
    const period = max(1, aligned ? 2 * length - 2 : 2 * length), folded = remainder(i, period);
    return folded < length ? folded : period - folded - (aligned ? 0 : 1);
  }`,
};

function gridSample(call: Call): Tensor {
  const [x, grid] = [call.tensor(0), call.tensor(1)];
  const rank = x.shape.length - 2;
  if (
    rank < 1 ||
    rank > 3 ||
    grid.shape.length !== rank + 2 ||
    grid.shape.at(-1) !== rank ||
    grid.shape[0] !== x.shape[0]
  )
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `${formatSpec(grid)} is not a grid over the one to three last axes of ${formatSpec(x)}.`,
    );
  const axes = table(rank, (axis) => axis);
  const code = `(x, grid, [n, c, p]) => {
    const taps = ${call.choice('mode', TAPS, 'linear')}, pixel = ${call.choice('padding_mode', BORDERS, 'zeros')};
    const place = (axis) => {
      const [g, length] = [grid.at(n, p, x.rank - 3 - axis), x.shape[axis + 2]];
      const at = aligned ? ((g + 1) / 2) * (length - 1) : ((g + 1) * length - 1) / 2;
      // Past the reach of all taps, places are alike. An infinite one would have no weights.
      return mirrors ? at : clip(at, -3, length + 2);
    };
    let sum = castLike(grid.at(0, 0, 0), 0);
    ${axes.map((k) => `for (const [i${k}, w${k}] of taps(place(${k})))`).join(' ')}
      sum += ${axes.map((k) => `w${k}`).join(' * ')} * x.at(n, c, ${axes.map((k) => `pixel(i${k}, x.shape[${k + 2}])`).join(', ')});
    return sum;
  }`;
  const [planes, lengths] = [x.shape.slice(0, 2), grid.shape.slice(1, -1)];
  const points = call.cast(
    grid.reshape([planes[0]!, sizeOf(lengths), rank]),
    grid.dtype === 'float64' ? grid.dtype : 'float32',
  );
  const constants = { aligned: call.flag('align_corners'), mirrors: call.string('padding_mode', '') === 'reflection' };
  return call.generate(code, [x, points], [...planes, sizeOf(lengths)], constants).reshape([...planes, ...lengths]);
}

function affineGrid(call: Call): Tensor {
  const [lengths, theta] = [call.shape(1).slice(2), call.tensor(0)];
  const code = `(lengths, [p, k]) => {
    let i = int32(p);
    for (let axis = 0; axis < k; axis++) i = truncDivide(i, lengths.at(axis));
    const [at, length] = [float32(i % max(1, lengths.at(k))), float32(lengths.at(k))];
    return k === lengths.size ? 1 : aligned ? (2 * at) / max(1, length - 1) - 1 : (2 * at + 1) / length - 1;
  }`;
  const shape = [sizeOf(lengths), lengths.length + 1];
  const points = call.generate(
    code,
    [call.from(lengths.toReversed(), 'int32')],
    shape,
    { aligned: call.flag('align_corners') },
    theta.dtype,
  );
  return call.one(MatMul, [points, theta], { transposeB: true }).reshape([theta.shape[0]!, ...lengths, lengths.length]);
}

/** The most samples along one side of a bin. A region is data, and could otherwise keep the device busy for hours. */
const MAX_SAMPLES = 1024;

const ALIGNED_REGIONS = `(x, regions, images, [r, c, row, column]) => {
  const [n, taps] = [images.at(r), ${LINEAR}];
  check(n >= 0 && n < x.shape[0], 'There is no image {}.', n);
  const side = (k, bins, bin) => {
    const start = regions.at(r, k) * scale - shift, length = regions.at(r, k + 2) * scale - shift - start;
    const size = (shift > 0 ? length : max(length, 1)) / bins;
    const count = samples > 0 ? samples : int32(ceil(size));
    check(count <= most, 'A bin needs {} samples a side, and the most is {}.', count, most);
    return { first: start + bin * size, step: size / float32(count), count: min(count, most) };
  };
  const [down, across] = [side(1, rows, row), side(0, columns, column)];
  let [sum, best] = [castLike(scale * regions.at(0, 0), 0), castLike(scale * regions.at(0, 0), -Infinity)];
  for (let i = 0; i < down.count; i++) {
    for (let j = 0; j < across.count; j++) {
      const [v, u] = [down.first + (float32(i) + 0.5) * down.step, across.first + (float32(j) + 0.5) * across.step];
      const isInside = v >= -1 && v <= x.shape[2] && u >= -1 && u <= x.shape[3];
      for (const [a, wa] of taps(clip(v, 0, x.shape[2] - 1))) {
        for (const [b, wb] of taps(clip(u, 0, x.shape[3] - 1))) {
          const term = isInside ? wa * wb * x.at(n, c, a, b) : 0;
          [sum, best] = [sum + term, max(best, term)];
        }
      }
    }
  }
  return down.count < 1 || across.count < 1 ? 0 : takesMax ? best : sum / float32(down.count * across.count);
}`;

function roiAlign(call: Call): Tensor {
  const [rows, columns] = [call.int('output_height', 1), call.int('output_width', 1)];
  const constants = {
    rows,
    columns,
    most: MAX_SAMPLES,
    samples: call.int('sampling_ratio', 0),
    scale: call.float('spatial_scale', 1),
    takesMax: call.choice('mode', { avg: false, max: true }, 'avg'),
    shift: call.choice(
      'coordinate_transformation_mode',
      { half_pixel: 0.5, output_half_pixel: 0 },
      call.opset < 16 ? 'output_half_pixel' : 'half_pixel',
    ),
  };
  return call.generate(
    ALIGNED_REGIONS,
    call.tensors,
    [call.value(1).shape[0]!, call.value(0).shape[1]!, rows, columns],
    constants,
  );
}

const DEFORMED_PATCHES = `(x, offsets, mask, [n, c, a, b, row, column]) => {
  const [group, taps] = [truncDivide(c, share), ${LINEAR}];
  const v = row * strideDown - top + a * dilationDown + offsets.at(n, group, a, b, 0, row, column);
  const u = column * strideAcross - left + b * dilationAcross + offsets.at(n, group, a, b, 1, row, column);
  let sum = castLike(v, 0);
  for (const [i, wi] of taps(v)) for (const [j, wj] of taps(u)) sum += wi * wj * x.at(n, c, i, j);
  return sum * mask.at(n, group, a, b, row, column);
}`;

function deformConv(call: Call): Tensor {
  const [x, w] = [call.tensor(0), call.tensor(1)];
  const [down, across, more] = windowAxes(call, x.shape.slice(2), w.shape.slice(2));
  if (!across || more) throw unsupported('DeformConv along other than two axes');
  const [batch, channels, filters] = [x.shape[0]!, x.shape[1]!, w.shape[0]!];
  const [groups, offsetGroups] = [call.int('group', 1), call.int('offset_group', 1)];
  const [taps, counts] = [w.shape.slice(2), [down!.count, across.count]];
  const offsets = call.tensor(2).reshape([batch, offsetGroups, ...taps, 2, ...counts]);
  const perTap = [batch, offsetGroups, ...taps, ...counts];
  const mask = call.optional(4)?.reshape(perTap) ?? call.full(perTap, 1, x.dtype);
  const constants = {
    share: channels / offsetGroups,
    strideDown: down!.stride,
    dilationDown: down!.dilation,
    top: down!.before,
    strideAcross: across.stride,
    dilationAcross: across.dilation,
    left: across.before,
  };
  const patches = call.generate(DEFORMED_PATCHES, [x, offsets, mask], [batch, channels, ...taps, ...counts], constants);
  const product = call.one(MatMul, [
    w.reshape([groups, filters / groups, -1]),
    patches.reshape([batch, groups, -1, sizeOf(counts)]),
  ]);
  const y = product.reshape([batch, filters, ...counts]);
  return call.has(3) ? call.one(Add, [y, call.tensor(3).reshape([filters, 1, 1])]) : y;
}

/** Sampling at given places. */
export const SAMPLING: Operators = {
  GridSample: gridSample,
  AffineGrid: inFloat32(affineGrid),
  RoiAlign: inFloat32(roiAlign),
  DeformConv: inFloat32(deformConv),
};
