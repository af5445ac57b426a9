import { normalizeAxis, sizeOf, type Tensor } from '@opyard/core';
import { Concat, Pad, Paste, Where } from '@opyard/ops';
import { badFile } from '../errors.js';
import type { Call, Operators } from '../run/operator.js';
import { HOST_SIZE, known } from '../run/value.js';
import { moveAxis } from './axes.js';

type Pads = readonly (readonly [before: number, after: number])[];

/** `x` with a border of one value, or of its own elements in one of Pad's modes. A negative pad cuts. */
export function padded(call: Call, x: Tensor, pads: Pads, border?: Tensor | string): Tensor {
  const kept = x.slice(...pads.map(([before, after]) => [Math.max(0, -before), after < 0 ? after : null] as const));
  const added = pads.map((sides) => sides.map((side) => Math.max(0, side)));
  if (added.flat().every((side) => side === 0)) return kept;
  if (typeof border === 'string') return call.one(Pad, [kept], { pads: added, mode: border });
  const shape = x.shape.map((length, axis) => length + pads[axis]![0] + pads[axis]![1]);
  const ground = (border ?? call.from([0], x.dtype, [])).reshape([]).broadcastTo(shape);
  return kept.size === 0 ? ground : call.one(Paste, [ground, kept], { corner: added.map(([before]) => before) });
}

/** A pad for every axis, from those of some. */
function padsOf(
  x: Tensor,
  axes: readonly number[] | undefined,
  count: number,
  padOf: (i: number, length: number) => Pads[0],
): Pads {
  const listed = axes?.map((axis) => normalizeAxis(axis, x.shape.length)) ?? x.shape.map((_, axis) => axis);
  if (listed.length !== count) throw badFile(`It has sizes for ${count} axes, but ${listed.length} axes.`);
  return x.shape.map((length, axis) => (listed.includes(axis) ? padOf(listed.indexOf(axis), length) : [0, 0]));
}

function pad(call: Call) {
  const sides = call.list('pads', 1) ?? [];
  const [axes, x, count] = [call.list('axes', 3), call.tensor(0), sides.length / 2];
  const pads = padsOf(x, axes, count, (i) => [sides[i]!, sides[count + i]!]);
  const mode = call.string('mode', 'constant');
  if (mode !== 'constant') return padded(call, x, pads, mode);
  return padded(call, x, pads, call.isFilled(2) ? call.tensor(2) : call.from([call.float('value', 0)], x.dtype, []));
}

function concat(call: Call) {
  const values = call.values.map((_, input) => call.value(input));
  const { dtype, shape } = call.value(0);
  const axis = call.axis('axis', shape.length);
  const isKnown = values.every((value) => value.elements && value.dtype === dtype && value.shape.length === 1);
  const elements = isKnown && values.flatMap((value) => value.elements!);
  if (elements && elements.length <= HOST_SIZE) return known(dtype, [elements.length], elements);
  // An empty input adds nothing, and exporters do not always give it the other lengths.
  const filled = values.flatMap((value, input) => (sizeOf(value.shape) > 0 ? call.tensor(input) : []));
  return filled.length === 1 ? filled : call.one(Concat, filled.length > 0 ? filled : call.tensors, { axis });
}

function blocks(call: Call) {
  const x = call.tensor(0);
  if (x.shape.length !== 4) throw badFile('Its input must have four axes.');
  return { x, side: call.int('blocksize'), shape: x.shape as [number, number, number, number] };
}

const REVERSED = `(x, lengths, [t, b, i]) => {
  const length = lengths.at(b);
  check(length >= 0 && length <= x.shape[0], 'A sequence has the length {}.', length);
  return x.at(t < length ? int32(length) - 1 - t : t, b, i);
}`;

/** `x` [time, batch, ...] with the first `lengths` steps of each sequence in reverse. */
export function reversed(call: Call, x: Tensor, lengths: Tensor): Tensor {
  const flat = x.reshape([x.shape[0]!, x.shape[1]!, sizeOf(x.shape.slice(2))]);
  return call.generate(REVERSED, [flat, lengths], flat.shape).reshape(x.shape);
}

/** Operators that copy elements to new places. */
export const MOVEMENT: Operators = {
  Concat: concat,
  Pad: pad,
  CenterCropPad(call) {
    const [wanted, x] = [call.shape(1), call.tensor(0)];
    const pads = padsOf(x, call.ints('axes'), wanted.length, (i, length) => {
      const before = Math.trunc((wanted[i]! - length) / 2);
      return [before, wanted[i]! - length - before];
    });
    return padded(call, x, pads);
  },
  Tile(call) {
    const [repeats, x] = [call.shape(1), call.tensor(0)];
    if (repeats.length !== x.shape.length) throw badFile('It needs a count for each axis.');
    return repeats.reduce((tiled, count, axis) => {
      const { shape } = tiled;
      const wide = tiled.reshape(shape.toSpliced(axis, 0, 1)).broadcastTo(shape.toSpliced(axis, 0, count));
      return wide.reshape(shape.with(axis, count * shape[axis]!));
    }, x);
  },
  DepthToSpace(call) {
    const { x, side, shape } = blocks(call);
    const [n, c, h, w] = shape.with(1, shape[1] / side ** 2) as typeof shape;
    const parts = call.choice('mode', { DCR: true, CRD: false }, 'DCR')
      ? x.reshape([n, side, side, c, h, w]).transpose([0, 3, 4, 1, 5, 2])
      : x.reshape([n, c, side, side, h, w]).transpose([0, 1, 4, 2, 5, 3]);
    return parts.reshape([n, c, h * side, w * side]);
  },
  SpaceToDepth(call) {
    const { x, side, shape } = blocks(call);
    const [n, c, h, w] = [shape[0], shape[1], shape[2] / side, shape[3] / side];
    return x
      .reshape([n, c, h, side, w, side])
      .transpose([0, 3, 5, 1, 2, 4])
      .reshape([n, c * side ** 2, h, w]);
  },
  ReverseSequence(call) {
    const time = call.axis('time_axis', 2, 0);
    return moveAxis(reversed(call, moveAxis(call.tensor(0), time, 0), call.tensor(1)), 0, time);
  },
  Trilu(call) {
    const [x, k] = [call.tensor(0), call.optional(1)?.reshape([]) ?? call.from([0], 'int64', [])];
    const code = '(k, [i, j]) => upper ? j - i >= k.at() : j - i <= k.at()';
    const isKept = call.generate(code, [k], x.shape.slice(-2), { upper: call.flag('upper', true) }, 'bool');
    return call.one(Where, [isKept, x, call.from([0], x.dtype, [])]);
  },
};
