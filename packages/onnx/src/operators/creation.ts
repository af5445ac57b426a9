import { OpyardError, castScalar, isInteger, sizeOf } from '@opyard/core';
import { Where } from '@opyard/ops';
import { badFile } from '../errors.js';
import type { Call, Operators } from '../run/operator.js';
import { HOST_SIZE, known, table, tensorOf } from '../run/value.js';
import { positions } from './axes.js';
import { repeated } from './host.js';

function range(call: Call) {
  const [start, limit, delta] = [call.number(0), call.number(1), call.number(2)];
  const { dtype } = call.value(0);
  // A number does not hold every int64.
  const whole = (input: number) => BigInt(call.value(input).elements![0]!);
  const count = Math.max(
    0,
    isInteger(dtype) && delta !== 0
      ? Number((whole(1) - whole(0) + whole(2) - BigInt(Math.sign(delta))) / whole(2))
      : Math.ceil((limit - start) / delta),
  );
  if (!Number.isSafeInteger(count))
    throw new OpyardError('OUT_OF_RANGE', `Steps of ${delta} do not lead from ${start} to ${limit}.`);
  if (count <= HOST_SIZE && isInteger(dtype))
    return known(
      dtype,
      [count],
      table(count, (i) => castScalar(whole(0) + BigInt(i) * whole(2), dtype)),
    );
  const code = '(start, delta, [i]) => start.at() + castLike(delta.at(), i) * delta.at()';
  return call.generate(code, [call.tensor(0).reshape([]), call.tensor(2).reshape([])], [count]);
}

/** Operators that make a tensor from a few numbers. */
export const CREATION: Operators = {
  ConstantOfShape(call) {
    const [shape, given] = [call.shape(0), call.constant('value') ?? known('float32', [], [0])];
    if (sizeOf(given.shape) !== 1) throw badFile('Its value must be one number.');
    const value = { ...given, shape: [] };
    return repeated(value, shape) ?? tensorOf(call.rt, value, call.device).reshape([]).broadcastTo(shape);
  },
  Range: range,
  EyeLike(call) {
    const { shape, dtype } = call.value(0);
    return call.generate('([i, j]) => j - i === k', [], shape, { k: call.int('k', 0) }, call.dtype('dtype', dtype));
  },
  OneHot(call) {
    const [depth, indices, values] = [Math.trunc(call.number(1)), call.tensor(0), call.tensor(2)];
    const axis = call.axis('axis', indices.shape.length + 1, -1);
    const column = call.cast(indices, 'int64').reshape(indices.shape.toSpliced(axis, 0, 1));
    const places = positions(call, axis, indices.shape.toSpliced(axis, 0, depth));
    const isOn = call.map('(i, place) => i === place || i + depth === place', [column, places], { depth }, 'bool');
    return call.one(Where, [isOn, values.slice(1), values.slice(0)]);
  },
};
