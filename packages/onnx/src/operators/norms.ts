import { sizeOf, type AnyFunction, type Tensor } from '@opyard/core';
import { Add, BatchNorm, GroupNorm, LayerNorm, Mean, Multiply, Norm, RmsNorm, Square, Var } from '@opyard/ops';
import { unsupported } from '../errors.js';
import type { Call, Operators } from '../run/operator.js';
import { around } from './axes.js';
import { inFloat32 } from './precision.js';

const epsilonOf = (call: Call) => call.float('epsilon', 1e-5);

/** A norm over the axes from `axis` on, then its mean and the reciprocal of its deviation, if the node wants those. */
export function normalized(
  call: Call,
  fn: AnyFunction,
  x: Tensor,
  [weight, bias]: readonly (Tensor | undefined)[],
  eps = epsilonOf(call),
) {
  const axis = call.axis('axis', x.shape.length, -1);
  const last = x.shape.slice(axis);
  const rows = x.reshape([...x.shape.slice(0, axis), sizeOf(last)]);
  const factors = bias ? [weight!, bias] : [weight!];
  const arePerRow = factors.some(({ shape }) => shape.length > last.length);
  const inner = arePerRow ? [] : factors.map((each) => each.broadcastTo(last).reshape([sizeOf(last)]));
  let y = call.one(fn, [rows, ...inner], { eps }).reshape(x.shape);
  if (arePerRow) y = factors.reduce((sum, each, i) => call.one(i === 0 ? Multiply : Add, [sum, each]), y);
  if (!call.wants(1) && !call.wants(2)) return [y];

  const [wide, over] = [
    call.cast(x, call.dtype('stash_type', 'float32')),
    { axis: last.map((_, i) => axis + i), keepDims: true },
  ];
  const spread = fn === LayerNorm ? call.one(Var, [wide], over) : call.one(Mean, [call.one(Square, [wide])], over);
  return [y, call.one(Mean, [wide], over), call.map('(spread) => rsqrt(spread + eps)', [spread], { eps })];
}

function batchNorm(call: Call) {
  if (!call.flag('spatial', true)) throw unsupported("'spatial' = 0");
  const [given, weight, bias, mean, variance] = [0, 1, 2, 3, 4].map((input) => call.tensor(input)) as [
    Tensor,
    ...Tensor[],
  ];
  // A vector is a batch with one channel.
  const x = given.shape.length === 1 ? given.reshape([given.size, 1]) : given;
  const apply = (...moments: (Tensor | undefined)[]) =>
    call
      .cast(call.one(BatchNorm, [x, ...moments, weight, bias], { eps: epsilonOf(call) }), x.dtype)
      .reshape(given.shape);
  if (!call.flag('training_mode')) {
    if (call.wants(1) || call.wants(2)) throw unsupported('Training before opset 14');
    return apply(mean, variance);
  }
  const over = { axis: x.shape.map((_, axis) => axis).toSpliced(1, 1) };
  const wide = x.dtype === 'float64' ? x : call.cast(x, 'float32');
  const now = [call.one(Mean, [wide], over), call.one(Var, [wide], over)];
  const constants = { momentum: call.float('momentum', 0.9) };
  const moved = [mean!, variance!].map((old, i) =>
    call.map('(old, now) => old * momentum + now * (1 - momentum)', [old, now[i]!], constants),
  );
  return [apply(...now), ...moved];
}

function groupNorm(call: Call, groups: number) {
  const x = call.tensor(0);
  // Before opset 21, a GroupNormalization had a scale and a bias for each group.
  const perChannel = (each: Tensor) =>
    each.size === groups
      ? each
          .reshape([groups, 1])
          .broadcastTo([groups, x.shape[1]! / groups])
          .reshape([x.shape[1]!])
      : each;
  return call.one(GroupNorm, [x, perChannel(call.tensor(1)), perChannel(call.tensor(2))], {
    groups,
    eps: epsilonOf(call),
  });
}

const LOCAL_RESPONSE = `(x, [n, c, i]) => {
  let sum = x.at(n, -1, i);
  for (let k = max(0, c - below); k < min(x.shape[1], c - below + size); k++) sum += square(x.at(n, k, i));
  return x.at(n, c, i) / (bias + (alpha / size) * sum) ** beta;
}`;

/** RMSNormalization, and ONNX Runtime's older name for it. */
export function rmsNorm(call: Call) {
  const [y, , inverse] = normalized(call, RmsNorm, call.tensor(0), [call.tensor(1)]);
  return [call.cast(y!, call.value(1).dtype), inverse];
}

/** Normalisations. */
export const NORMS: Operators = {
  BatchNormalization: batchNorm,
  LayerNormalization: (call) => normalized(call, LayerNorm, call.tensor(0), [call.tensor(1), call.optional(2)]),
  RMSNormalization: rmsNorm,
  // ONNX Runtime writes this one in ONNX's own domain.
  SimplifiedLayerNormalization: rmsNorm,
  GroupNormalization: (call) => groupNorm(call, call.int('num_groups')),
  InstanceNormalization: (call) => groupNorm(call, call.value(0).shape[1]!),
  LpNormalization: inFloat32((call) => {
    const norm = call.one(Norm, [call.tensor(0)], {
      axis: call.int('axis', -1),
      order: call.int('p', 2),
      keepDims: true,
    });
    return call.map('(x, norm) => norm === 0 ? 0 : x / norm', [call.tensor(0), norm]);
  }),
  MeanVarianceNormalization: inFloat32((call) => {
    const [x, over] = [call.tensor(0), { axis: call.ints('axes') ?? [0, 2, 3], keepDims: true }];
    return call.map('(x, mean, variance) => (x - mean) / (sqrt(variance) + 1e-9)', [
      x,
      call.one(Mean, [x], over),
      call.one(Var, [x], over),
    ]);
  }),
  LRN: inFloat32((call) => {
    const [x, size] = [call.tensor(0), call.int('size')];
    const [alpha, beta, bias] = [call.float('alpha', 1e-4), call.float('beta', 0.75), call.float('bias', 1)];
    const flat = around(x, 1);
    return call
      .generate(LOCAL_RESPONSE, [flat], flat.shape, { size, below: Math.floor((size - 1) / 2), alpha, beta, bias })
      .reshape(x.shape);
  }),
};
