import test from 'ava';
import { BufferArgs, sizeOf } from 'opyard';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { assertHolds, assertRefused, at, dtypesFor, shuffledAxes, smallValues, tabulate } from './host-array.js';
import { upload, uploadAsView, valueOf, wildValues } from './host-array.js';

/** A dtype of each width. */
const WIDTHS = ['uint8', 'float16', 'float32', 'int64', 'complex128'];
const SHAPES = [[], [67], [13, 19], [3, 0, 2], [2, 1, 2, 3, 1, 2, 2, 3]];

const modulo = (value, length) => ((value % length) + length) % length;
const within = (index, shape) => index.every((i, axis) => i >= 0 && i < shape[axis]);
const minus = (index, corner) => index.map((i, axis) => i - corner[axis]);
const moved = (x, shape, sourceOf) => tabulate(x.dtype, shape, (index, flat) => at(x, sourceOf(index, flat)));

function windowIn(random, shape) {
  const corner = shape.map((length) => random.int(0, length >> 1));
  return { corner, shape: shape.map((length, axis) => length - corner[axis] - (length > 3 ? 1 : 0)) };
}

function padded(x, pads, value) {
  const [shape, corner] = [pads.map(([a, b], axis) => a + x.shape[axis] + b), pads.map(([before]) => before)];
  return tabulate(x.dtype, shape, (i) =>
    within(minus(i, corner), x.shape) ? at(x, minus(i, corner)) : valueOf(x.dtype, value),
  );
}

/** For each Function: from an array, a random call as its inputs, its config and its result. */
const CALLS = {
  Transpose(random, x) {
    const axes = shuffledAxes(random, x.shape);
    const shape = axes.map((axis) => x.shape[axis]);
    return [[x], { axes }, moved(x, shape, (index) => index.map((_, axis) => index[axes.indexOf(axis)]))];
  },
  Flip(random, x) {
    const axis = [...x.shape.keys()].filter(() => random() < 0.6);
    return [
      [x],
      { axis },
      moved(x, x.shape, (index) => index.map((i, k) => (axis.includes(k) ? x.shape[k] - 1 - i : i))),
    ];
  },
  Roll(random, x) {
    if (random() < 0.3 || x.shape.length === 0) {
      return [[x], { shift: -7 }, tabulate(x.dtype, x.shape, (_, i) => x.values[modulo(i + 7, sizeOf(x.shape))])];
    }
    const axis = [0, 1, 2].map(() => random.int(0, x.shape.length - 1));
    const shift = axis.map(() => random.int(-100, 100));
    const total = (k) => shift.reduce((sum, each, i) => sum + (axis[i] === k ? each : 0), 0);
    return [[x], { shift, axis }, moved(x, x.shape, (index) => index.map((i, k) => modulo(i - total(k), x.shape[k])))];
  },
  Concat(random, x) {
    if (x.shape.length === 0) return undefined;
    const axis = random.int(-x.shape.length, -1);
    const xs = [x, ...[0, 3].map((length) => wildValues(random, x.dtype, x.shape.with(axis, length)))];
    const first = x.shape.at(axis);
    const valueAt = (index) =>
      index.at(axis) < first ? at(x, index) : at(xs[2], index.with(axis, index.at(axis) - first));
    return [xs, { axis }, tabulate(x.dtype, x.shape.with(axis, first + 3), valueAt)];
  },
  Pad(random, x) {
    const pads = x.shape.map(() => [random.int(0, 1), random.int(0, 8 / x.shape.length)]);
    return [[x], { pads, value: 1 }, padded(x, pads, 1)];
  },
  PadGrad(random, x) {
    const pads = x.shape.map(() => [random.int(0, 1), random.int(0, 1)]);
    return [[padded(x, pads, 1)], { pads }, x];
  },
  Crop(random, x) {
    const { corner, shape } = windowIn(random, x.shape);
    return [[x], { corner, shape }, moved(x, shape, (index) => index.map((i, axis) => i + corner[axis]))];
  },
  CropGrad(random, x) {
    const pads = x.shape.map(() => [random.int(0, 1), random.int(0, 1)]);
    const dx = padded(x, pads, 0);
    return [[x], { corner: pads.map(([before]) => before), inputShape: dx.shape }, dx];
  },
  Paste(random, x) {
    const { corner, shape } = windowIn(random, x.shape);
    const patch = wildValues(random, x.dtype, shape);
    const valueAt = (index) => (within(minus(index, corner), shape) ? at(patch, minus(index, corner)) : at(x, index));
    return [[x, patch], { corner }, tabulate(x.dtype, x.shape, valueAt)];
  },
};

for (const device of DEVICES) {
  for (const [name, callOf] of Object.entries(CALLS)) {
    test(`${name} moves what a loop moves, from any view to any view, on ${device}`, async (t) => {
      const random = seeded(name.length);
      for (const dtype of dtypesFor(device, WIDTHS, ['uint8'])) {
        for (const shape of SHAPES.filter(({ length }) => length < 8 || dtype === 'uint8')) {
          const [arrays, config, expected] = callOf(random, wildValues(random, dtype, shape)) ?? [];
          if (!arrays) continue;
          const y = uploadAsView(random, smallValues(random, dtype, expected.shape), device);
          rt.create(name, config).calc(
            arrays.map((array) => uploadAsView(random, array, device)),
            [y],
          );
          await assertHolds(t, y, expected, `${dtype}[${shape}] ${JSON.stringify(config)}`);
        }
      }
    });
  }

  test(`Transpose is right at the edges of its tiles on ${device}`, async (t) => {
    for (const dtype of dtypesFor(device, WIDTHS, ['uint8', 'float32'])) {
      for (const shape of [
        [1, 70],
        [63, 65],
        [129, 255],
        [3, 5001],
        [5001, 2],
        [33, 5, 67],
      ]) {
        const x = tabulate(dtype, shape, (_, i) => valueOf(dtype, i % 251));
        const expected = moved(x, shape.toReversed(), (index) => index.toReversed());
        await assertHolds(t, rt.call('Transpose', [upload(x, device)])[0], expected, `${dtype}[${shape}]`);
      }
    }
  });

  test(`Concat takes more inputs than a shader has bindings, and promotes them, on ${device}`, async (t) => {
    const xs = Array.from({ length: 100 }, (_, i) => rt.tensor([i, -i], { dtype: i % 2 ? 'int8' : 'float32', device }));
    const expected = tabulate('float32', [200], ([i]) => (i % 2 ? -(i >> 1) : i >> 1));
    await assertHolds(t, rt.call('Concat', xs)[0], expected, 'Concat');
  });

  test(`Pad adds to its output, and Roll and Paste work in place, on ${device}`, async (t) => {
    const y = rt.tensor([1, 2, 3, 4], { device });
    rt.create('Pad', { pads: [[1, 1]], value: 5 }).calc([y.slice([0, 2])], new BufferArgs().addArg(y, 'add'));
    t.deepEqual(await y.toArray(), [6, 3, 5, 9]);
    rt.create('Roll', { shift: 1 }).calc([y], [y]);
    t.deepEqual(await y.toArray(), [9, 6, 3, 5]);
    rt.create('Paste', { corner: [1] }).calc([y, rt.tensor([0, 1], { device })], [y]);
    t.deepEqual(await y.toArray(), [9, 0, 1, 5]);
  });

  test(`windows and shapes that do not fit are refused on ${device}`, async (t) => {
    const x = rt.zeros([2, 3], { dtype: 'uint8', device });
    await assertRefused(t, 'SHAPE_MISMATCH', device, 'Concat', [x, x.T]);
    await assertRefused(t, 'SHAPE_MISMATCH', device, 'Concat', [x, x.slice(0)], { axis: 1 });
    await assertRefused(t, 'OUT_OF_RANGE', device, 'Crop', [x], { corner: [0, 2], shape: [1, 2] });
    await assertRefused(t, 'OUT_OF_RANGE', device, 'Paste', [x, x], { corner: [-1, 0] });
    await assertRefused(t, 'BAD_CONFIG', device, 'Pad', [x], { pads: [[1, 1]] });
    await assertRefused(t, 'OUT_OF_RANGE', device, 'Pad', [x.slice(0)], { pads: [[1, 1]], value: -1 });
    await assertRefused(t, 'SHAPE_MISMATCH', device, 'PadGrad', [x.slice(0)], { pads: [[2, 2]] });
    await assertRefused(t, 'BAD_CONFIG', device, 'Roll', [x], { shift: [1, 2, 3], axis: [0, 1] });
  });
}
