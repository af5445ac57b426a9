import type { Tensor } from '@opyard/core';
import { Divide, Generate, LogSoftmax, Sum } from '@opyard/ops';
import type { Call, Operators } from '../run/operator.js';
import { around } from './axes.js';
import { inFloat32 } from './precision.js';

const PICKED = `(x, labels, weights, [n, i]) => {
  const label = labels.at(n, i), counts = !(ignores && label === ignored);
  check(!counts || (label >= 0 && label < x.shape[1]), 'The label {} is not one of {} classes.', label, x.shape[1]);
  return counts ? [-x.at(n, label, i) * weights.at(label), weights.at(label)] : [0, 0];
}`;

function loss(call: Call, logarithms: Tensor): Tensor {
  const [x, labels] = [around(logarithms, 1), call.cast(call.tensor(1), 'int64')];
  const [batch, classes, rest] = x.shape as [number, number, number];
  const weights = call.optional(2)?.reshape([classes]) ?? call.full([classes], 1, x.dtype);
  const constants = { ignores: call.node.attributes.has('ignore_index'), ignored: call.int('ignore_index', 0) };
  const [losses, shares] = call.all(Generate, [x, labels.reshape([batch, rest]), weights], {
    code: PICKED,
    shape: [batch, rest],
    constants,
  });
  const reductions = {
    none: () => losses!.reshape(labels.shape),
    sum: () => call.one(Sum, [losses]),
    mean: () => call.one(Divide, [call.one(Sum, [losses]), call.one(Sum, [shares])]),
  };
  return call.choice('reduction', reductions, 'mean')();
}

/** Losses for classes. */
export const LOSSES: Operators = {
  NegativeLogLikelihoodLoss: inFloat32((call) => loss(call, call.tensor(0))),
  SoftmaxCrossEntropyLoss: inFloat32((call) => {
    const logarithms = call.one(LogSoftmax, [call.tensor(0)], { axis: 1 });
    return [loss(call, logarithms), logarithms];
  }),
};
