import { OpyardError, formatSpec, rowMajorStrides, sameShape, sizeOf, type Shape, type Tensor } from '@opyard/core';
import { Scatter, Take, TakeAlongAxis } from '@opyard/ops';
import { badFile } from '../errors.js';
import type { Call, Operators } from '../run/operator.js';
import { HOST_SIZE, known } from '../run/value.js';
import { positions, sliceAlong } from './axes.js';
import { viewed } from './host.js';

function gather(call: Call) {
  const [data, indices] = [call.value(0), call.value(1)];
  const axis = call.axis('axis', data.shape.length, 0);
  const length = data.shape[axis]!;
  const picks = indices.elements && call.numbers(1).map((index) => (index < 0 ? index + length : index));
  if (picks?.every((index) => Number.isInteger(index) && index >= 0 && index < length)) {
    if (data.elements && data.shape.length === 1 && picks.length <= HOST_SIZE)
      return known(
        data.dtype,
        indices.shape,
        picks.map((index) => data.elements![index]!),
      );
    if (picks.length === 1) {
      const [shape, strides] = [data.shape.toSpliced(axis, 1, ...indices.shape), rowMajorStrides(data.shape)];
      const part = viewed(data, shape, strides.toSpliced(axis, 1, ...indices.shape), picks[0]! * strides[axis]!);
      return part ?? sliceAlong(call.tensor(0), axis, picks[0]!).reshape(shape);
    }
  }
  return call.one(Take, [call.tensor(0), call.tensor(1)], { axis });
}

const FLAT_INDEX = `(flat, index) => {
  check(index >= -length && index < length, 'The index {} is outside an axis of {}.', index, length);
  return flat * length + int32(index < 0 ? index + length : index);
}`;

/** Row-major positions in `shape`, from an index for each of its axes. The indices broadcast, and are checked. */
function flatIndex(call: Call, indices: readonly Tensor[], shape: Shape): Tensor {
  if (sizeOf(shape) >= 2 ** 31) throw new OpyardError('LIMIT', 'It indexes 2^31 elements or more.');
  return indices.reduce(
    (flat, index, axis) => call.map(FLAT_INDEX, [flat, index], { length: shape[axis]! }),
    call.from([0], 'int32', []),
  );
}

/** The rows of `x` that tuples in the last axis of `indices` name, after `batch` axes that both have. */
function rowsAt(call: Call, x: Tensor, indices: Tensor, batch: number) {
  const outer = indices.shape.slice(0, -1);
  const depth = batch + (indices.shape.at(-1) ?? Infinity);
  if (
    batch < 0 ||
    batch > outer.length ||
    depth > x.shape.length ||
    !sameShape(outer.slice(0, batch), x.shape.slice(0, batch))
  )
    throw new OpyardError('SHAPE_MISMATCH', `${formatSpec(indices)} cannot index ${formatSpec(x)}.`);
  const indexed = x.shape.slice(0, depth);
  const parts = indexed.map((_, axis) =>
    axis < batch ? positions(call, axis, outer) : sliceAlong(indices, outer.length, axis - batch),
  );
  return {
    rows: x.reshape([sizeOf(indexed), ...x.shape.slice(depth)]),
    at: flatIndex(call, parts, indexed).broadcastTo(outer),
  };
}

// Scatter has no product, so each element looks through all the updates.
const MULTIPLIED = `(x, at, updates, [row, column]) => {
  let product = x.at(row, column);
  for (let i = 0; i < at.size; i++) if (at.at(i) === row) product *= updates.at(i, column);
  return product;
}`;

function scattered(call: Call, rows: Tensor, at: Tensor, updates: Tensor): Tensor {
  const wanted = [...at.shape, ...rows.shape.slice(1)];
  if (!sameShape(updates.shape, wanted))
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `Its updates must be of [${wanted.join(',')}], not ${formatSpec(updates)}.`,
    );
  const combine = call.choice(
    'reduction',
    { none: 'assign', add: 'add', min: 'min', max: 'max', mul: 'multiply' },
    'none',
  );
  if (combine !== 'multiply') return call.one(Scatter, [rows, at, updates], { combine });
  const shape = [rows.shape[0]!, sizeOf(rows.shape.slice(1))];
  return call.generate(
    MULTIPLIED,
    [rows.reshape(shape), at.reshape([at.size]), updates.reshape([at.size, shape[1]!])],
    shape,
  );
}

function elementIndices(call: Call) {
  const [x, indices] = [call.tensor(0), call.tensor(1)];
  const axis = call.axis('axis', x.shape.length, 0);
  if (
    indices.shape.length !== x.shape.length ||
    indices.shape.some((length, each) => each !== axis && length > x.shape[each]!)
  )
    throw new OpyardError('SHAPE_MISMATCH', `${formatSpec(indices)} cannot index ${formatSpec(x)}.`);
  return { x, indices, axis };
}

function scatterElements(call: Call) {
  const { x, indices, axis } = elementIndices(call);
  const parts = x.shape.map((_, each) => (each === axis ? indices : positions(call, each, indices.shape)));
  return scattered(call, x.reshape([x.size]), flatIndex(call, parts, x.shape), call.tensor(2)).reshape(x.shape);
}

const WRITTEN = `(cache, update, starts, [b, i, t, j]) => {
  const [start, count, room] = [starts.at(b), update.shape[2], cache.shape[2]];
  check(circular || (start >= 0 && start + count <= room), '{} steps from {} do not fit a cache of {}.', count, start, room);
  const step = int32(circular ? remainder(t - start, room) : t - start);
  return step >= 0 && step < count ? update.at(b, i, step, j) : cache.at(b, i, t, j);
}`;

/** Gathers and scatters. */
export const INDEXING: Operators = {
  Gather: gather,
  GatherElements(call) {
    const { x, indices, axis } = elementIndices(call);
    const reached = x.slice(...indices.shape.map((length, each) => (each === axis ? null : ([0, length] as const))));
    return call.one(TakeAlongAxis, [reached, indices], { axis });
  },
  GatherND(call) {
    const { rows, at } = rowsAt(call, call.tensor(0), call.tensor(1), call.int('batch_dims', 0));
    return call.one(Take, [rows, at]);
  },
  Scatter: scatterElements,
  ScatterElements: scatterElements,
  ScatterND(call) {
    const { rows, at } = rowsAt(call, call.tensor(0), call.tensor(1), 0);
    return scattered(call, rows, at, call.tensor(2)).reshape(call.value(0).shape);
  },
  TensorScatter(call) {
    const { shape } = call.value(0);
    const axis = call.axis('axis', shape.length, -2);
    if (axis === 0) throw badFile('Its axis is that of the batch.');
    const [cache, update] = [call.tensor(0), call.tensor(1)].map((x) =>
      x.reshape([shape[0]!, sizeOf(shape.slice(1, axis)), x.shape[axis]!, sizeOf(shape.slice(axis + 1))]),
    );
    const starts = call.optional(2)?.reshape([shape[0]!]) ?? call.full([shape[0]!], 0, 'int32');
    const circular = call.choice('mode', { linear: false, circular: true }, 'linear');
    return call.generate(WRITTEN, [cache!, update!, starts], cache!.shape, { circular }).reshape(shape);
  },
};
