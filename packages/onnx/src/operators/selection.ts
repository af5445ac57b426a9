// Operators whose shapes depend on data. Each first works at its greatest size, and is cut once the count has been read.
import { OpyardError, formatSpec, sizeOf, type Tensor } from '@opyard/core';
import { ArgSort, Concat, CumSum, NonMaxSuppression, NonZero, Scatter, Sum, Take } from '@opyard/ops';
import { PREPARED, type Call, type Operators, type TwoSteps } from '../run/operator.js';
import { steps } from '../run/value.js';
import { moveAxis, positions } from './axes.js';

/** What `prepare` gave after its count, cut to that many rows. */
function counted(call: Call, result = 1): Tensor {
  const count = call.number(PREPARED);
  return call.tensor(PREPARED + result).slice([0, count]);
}

const flat = (x: Tensor) => x.reshape([x.size]);

/** The input and its axis, or all of it as one axis. */
function selectedAxis(call: Call): [Tensor, number] {
  const x = call.tensor(0);
  return call.node.attributes.has('axis') ? [x, call.axis('axis', x.shape.length)] : [flat(x), 0];
}

const IS_NEW = `(rows, order, [i]) => {
  let differs = i === 0;
  for (let k = 0; k < rows.shape[1]; k++) {
    const [a, b] = [rows.at(order.at(i), k), rows.at(order.atClamped(i - 1), k)];
    differs = differs || (a !== b && !(isNaN(a) && isNaN(b)));
  }
  return differs;
}`;

const unique: TwoSteps = {
  gives: 4,
  prepare(call) {
    const [x, axis] = selectedAxis(call);
    const n = x.shape[axis]!;
    const rows = moveAxis(x, axis, 0).reshape([n, sizeOf(x.shape.toSpliced(axis, 1))]);
    const all = call.cast(positions(call, 0, [n]).broadcastTo([n]), 'int64');
    // The sort is stable, so sorting by each column from the last gives the order of whole rows.
    const order = steps(rows.shape[1]!, (k) => rows.slice(null, k)).reduceRight(
      (sorted, column) => call.one(Take, [sorted, call.one(ArgSort, [call.one(Take, [column, sorted])])]),
      all,
    );
    const isNew = call.generate(IS_NEW, [rows, order], [n], {}, 'int64');
    const group = call.map('(count) => count - 1', [call.one(CumSum, [isNew])]);
    const [zeros, ends] = [call.full([n], 0, 'int64'), call.full([n], n, 'int64')];
    return [
      call.one(Sum, [isNew]),
      call.one(Scatter, [ends, group, order], { combine: 'min' }),
      call.one(Scatter, [zeros, group, call.from([1], 'int64', [])], { combine: 'add' }),
      call.one(Scatter, [zeros, order, group]),
    ];
  },
  finish(call) {
    let [firsts, counts, inverse] = [counted(call, 1), counted(call, 2), call.tensor(PREPARED + 3)];
    if (!call.flag('sorted', true)) {
      const order = call.one(ArgSort, [firsts]);
      [firsts, counts] = [call.one(Take, [firsts, order]), call.one(Take, [counts, order])];
      inverse = call.one(Take, [call.one(ArgSort, [order]), inverse]);
    }
    const [x, axis] = selectedAxis(call);
    return [call.one(Take, [x, firsts], { axis }), firsts, inverse, counts];
  },
};

const CORNERS = `(boxes, [b, i, k]) => boxes.at(b, i, k % 2) + (k < 2 ? -0.5 : 0.5) * boxes.at(b, i, 2 + (k % 2))`;

const MERGED = '(boxes, counts, [i, k]) => counts.at(i) ? boxes.at(i, k) : k >> 1';
const SCORING = '(kept, count, counts, [i]) => i < count.at() && counts.at(kept.at(i)) ? kept.at(i) : -1';

const suppression: TwoSteps = {
  gives: 3,
  prepare(call) {
    const [most, threshold, least] = [call.number(2, 0), call.number(3, 0), call.number(4, -Infinity)];
    const [given, scores] = [call.tensor(0), call.tensor(1)];
    if (given.shape.length !== 3 || scores.shape.length !== 3)
      throw new OpyardError(
        'SHAPE_MISMATCH',
        `Its boxes ${formatSpec(given)} and scores ${formatSpec(scores)} need three axes.`,
      );
    const boxes = call.flag('center_point_box') ? call.generate(CORNERS, [given], given.shape) : given;
    const [batch, classes, n] = scores.shape as [number, number, number];
    const size = Math.max(0, Math.min(most, n));
    const lists = steps(size && batch * classes, (list) => {
      const [b, c] = [Math.floor(list / classes), list % classes];
      const own = scores.slice(b, c);
      const counts = call.map(
        call.has(4) ? '(score) => score > least' : '(score) => score >= least',
        [own],
        { least },
        'bool',
      );
      // Each box that is kept costs a pass. So those that score too little come last, and are made equal: one drops the rest.
      const ranks = call.map('(score, counts) => counts ? score : -Infinity', [own, counts]);
      const merged = call.generate(MERGED, [boxes.slice(b), counts], boxes.shape.slice(1));
      const [kept, count] = call.all(NonMaxSuppression, [merged, ranks], { threshold, size });
      return call.generate(SCORING, [kept!, count!, counts], [size]);
    });
    const kept = lists.length > 0 ? call.one(Concat, lists) : call.full([0], 0, 'int64');
    const isKept = call.map('(box) => box >= 0', [kept], {}, 'bool');
    const [places, count] = call.all(NonZero, [isKept.reshape([batch, classes, size])]);
    return [count, places, kept.reshape([batch, classes, size])];
  },
  finish(call) {
    const places = counted(call);
    const code =
      '(places, kept, [i, k]) => k < 2 ? places.at(i, k) : kept.at(places.at(i, 0), places.at(i, 1), places.at(i, 2))';
    return call.generate(code, [places, call.tensor(PREPARED + 2)], places.shape, {}, 'int64');
  },
};

/** Operators that keep some of their input. */
export const SELECTION: Operators = {
  NonZero: {
    gives: 2,
    prepare: (call) =>
      call.all(NonZero, [call.value(0).shape.length > 0 ? call.tensor(0) : flat(call.tensor(0))]).reverse(),
    finish: (call) => call.cast(counted(call).T, 'int64'),
  },
  Compress: {
    gives: 2,
    from: [1],
    prepare: (call) => call.all(NonZero, [flat(call.tensor(1))]).reverse(),
    finish(call) {
      const [indices, [x, axis]] = [flat(counted(call)), selectedAxis(call)];
      return call.one(Take, [x, indices], { axis });
    },
  },
  Unique: unique,
  NonMaxSuppression: suppression,
};
