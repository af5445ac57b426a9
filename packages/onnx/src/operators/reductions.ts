import {
  isInexact,
  normalizeAxes,
  rangeOf,
  reducedShape,
  type AnyFunction,
  type Scalar,
  type Tensor,
} from '@opyard/core';
import * as ops from '@opyard/ops';
import type { Call, Operators } from '../run/operator.js';
import { known } from '../run/value.js';
import { sliceAlong } from './axes.js';
import { inFloat32 } from './precision.js';

type Over = { readonly axis: readonly number[]; readonly keepDims: boolean };
type Reduction = (call: Call, x: Tensor, over: Over) => Tensor;

const by =
  (fn: AnyFunction): Reduction =>
  (call, x, over) =>
    call.one(fn, [x], over);
const of =
  (inner: AnyFunction, reduction: Reduction): Reduction =>
  (call, x, over) =>
    reduction(call, call.one(inner, [x]), over);
const then =
  (reduction: Reduction, outer: AnyFunction): Reduction =>
  (call, x, over) =>
    call.one(outer, [reduction(call, x, over)]);

/** The extreme of no elements is the dtype's other extreme. */
const extreme =
  (fn: AnyFunction, end: 0 | 1): Reduction =>
  (call, x, over) => {
    if (x.size > 0) return call.one(fn, [x], over);
    const ends: readonly Scalar[] = isInexact(x.dtype)
      ? [-Infinity, Infinity]
      : x.dtype === 'bool'
        ? [0, 1]
        : rangeOf(x.dtype);
    return call.full(reducedShape(x.shape, over.axis, over.keepDims), ends[end]!, x.dtype);
  };

const ROWS: Readonly<Record<string, Reduction>> = {
  ReduceL1: of(ops.Abs, by(ops.Sum)),
  ReduceL2: by(ops.Norm),
  ReduceLogSum: then(by(ops.Sum), ops.Log),
  ReduceLogSumExp: by(ops.LogSumExp),
  ReduceMax: extreme(ops.Max, 0),
  ReduceMean: by(ops.Mean),
  ReduceMin: extreme(ops.Min, 1),
  ReduceProd: by(ops.Prod),
  ReduceSum: by(ops.Sum),
  ReduceSumSquare: of(ops.Square, by(ops.Sum)),
};

const reducing = (reduction: Reduction) => (call: Call) => {
  const x = call.tensor(0);
  const listed = call.list('axes', 1) ?? [];
  const axis = normalizeAxes(
    listed.length > 0 || call.flag('noop_with_empty_axes') ? listed : undefined,
    x.shape.length,
  );
  return call.cast(reduction(call, x, { axis, keepDims: call.flag('keepdims', true) }), x.dtype);
};

/** The size of a tensor is often the product of its shape. */
function product(call: Call) {
  const { dtype, shape, elements } = call.value(0);
  const isShape = elements && dtype === 'int64' && shape.length === 1 && !call.flag('noop_with_empty_axes');
  if (!isShape) return reducing(ROWS.ReduceProd!)(call);
  const size = elements.reduce<bigint>((all, each) => BigInt.asIntN(64, all * BigInt(each)), 1n);
  return known(dtype, call.flag('keepdims', true) ? [1] : [], [size]);
}

const position = (fn: AnyFunction) => (call: Call) => {
  const x = call.tensor(0);
  const config = { axis: call.axis('axis', x.shape.length, 0), keepDims: call.flag('keepdims', true) };
  if (!call.flag('select_last_index')) return call.cast(call.one(fn, [x], config), 'int64');
  const fromEnd = call.one(fn, [sliceAlong(x, config.axis, [null, null, -1])], config);
  return call.map('(i) => last - i', [fromEnd], { last: x.shape[config.axis]! - 1 }, 'int64');
};

const running = (fn: AnyFunction) => (call: Call) => {
  const config = { axis: call.number(1), exclusive: call.flag('exclusive'), reverse: call.flag('reverse') };
  return call.cast(call.one(fn, [call.tensor(0)], config), call.value(0).dtype);
};

/** Reductions and scans. All keep their input's dtype. */
export const REDUCTIONS: Operators = {
  ...Object.fromEntries(Object.entries(ROWS).map(([type, row]) => [type, reducing(row)])),
  ReduceLogSum: inFloat32(reducing(ROWS.ReduceLogSum!)),
  ReduceProd: product,
  ArgMax: position(ops.ArgMax),
  ArgMin: position(ops.ArgMin),
  CumProd: running(ops.CumProd),
  CumSum: running(ops.CumSum),
  TopK(call) {
    const k = call.has(1) ? call.number(1) : call.int('k');
    return call.all(ops.TopK, [call.tensor(0)], { k, axis: call.int('axis', -1), largest: call.flag('largest', true) });
  },
};
