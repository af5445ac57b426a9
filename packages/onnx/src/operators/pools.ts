// Pools that the built-in Functions cannot do, such as dilated ones, go one axis at a time.
import { sizeOf, type AnyFunction, type Tensor } from '@opyard/core';
import { AveragePool, Generate, Max, MaxPool, Mean, Norm, Scatter } from '@opyard/ops';
import type { Call, Operators } from '../run/operator.js';
import { around, positions } from './axes.js';
import { placing, statedAxes, windowAxes, type Axis } from './windows.js';

const axesOf = (call: Call) => windowAxes(call, call.value(0).shape.slice(2), call.ints('kernel_shape') ?? []);

function builtIn(call: Call, fn: AnyFunction, axes: readonly Axis[]): Tensor | undefined {
  const isPlain = ({ dilation, taps, before, after }: Axis) => dilation === 1 && before < taps && after < taps;
  if (axes.length > 3 || !axes.every(isPlain)) return undefined;
  return call.one(fn, [call.tensor(0)], {
    ...placing(axes),
    window: axes.map(({ taps }) => taps),
    ceilMode: call.flag('ceil_mode'),
  });
}

/** Runs `code` along each axis from the last, on tensors as [before, axis, after]. It gives as many as it takes. */
function byAxes(
  call: Call,
  code: string,
  tensors: Tensor[],
  axes: readonly Axis[],
  more?: (axis: Axis) => object,
): Tensor[] {
  return axes.reduceRight((inputs, axis, i) => {
    const { taps, stride, dilation, before, count } = axis;
    const [flat, shape] = [inputs.map((x) => around(x, i + 2)), inputs[0]!.shape.with(i + 2, count)];
    const constants = { taps, stride, dilation, before, ...more?.(axis) };
    return call
      .all(Generate, flat, { code, constants, shape: flat[0]!.shape.with(1, count) })
      .map((y) => y.reshape(shape));
  }, tensors);
}

const GREATEST = `(x, places, [i, window, j]) => {
  let [best, place, isEmpty] = [x.at(i, -1, j), places.at(i, -1, j), true];
  for (let t = 0; t < taps; t++) {
    const at = window * stride - before + t * dilation, value = x.at(i, at, j);
    if (at < 0 || at >= x.shape[1]) continue;
    if (isEmpty || value > best || isNaN(value)) [best, place, isEmpty] = [value, places.at(i, at, j), false];
  }
  return [best, place];
}`;

/** The sum over a window, divided by the number of its taps from `low` to before `high`, if those differ. */
const SUMMED = `(x, [i, window, j]) => {
  let [sum, count] = [x.at(i, -1, j), 0];
  for (let t = 0; t < taps; t++) {
    const at = window * stride - before + t * dilation;
    sum += x.at(i, at, j);
    if (at >= low && at < high) count += 1;
  }
  return low < high ? sum / count : sum;
}`;

function maxPool(call: Call) {
  const axes = axesOf(call);
  const plain = !call.wants(1) && builtIn(call, MaxPool, axes);
  if (plain) return plain;
  const x = call.tensor(0);
  const [planes, lengths] = [x.shape.slice(0, 2), x.shape.slice(2)];
  const all = positions(call, 0, [x.size]);
  const places = call.flag('storage_order')
    ? all
        .reshape([...planes, ...lengths.toReversed()])
        .transpose([0, 1, ...lengths.map((_, i) => lengths.length + 1 - i)])
    : all.reshape(x.shape);
  const [best, place] = byAxes(call, GREATEST, [x, places], axes);
  return [best, call.cast(place!, 'int64')];
}

/** Sums of half precision are made in float32. */
const widened = (call: Call, x: Tensor) => call.cast(x, x.dtype === 'float64' ? x.dtype : 'float32');

function averagePool(call: Call) {
  const [axes, x] = [axesOf(call), call.tensor(0)];
  const countsPads = call.flag('count_include_pad') && axes.some(({ before, after }) => before + after > 0);
  const counted = ({ length, before, after }: Axis) =>
    countsPads ? { low: -before, high: length + after } : { low: 0, high: length };
  return (
    (!countsPads && builtIn(call, AveragePool, axes)) ||
    call.cast(byAxes(call, SUMMED, [widened(call, x)], axes, counted)[0]!, x.dtype)
  );
}

const global = (fn: AnyFunction, configOf?: (call: Call) => object) => (call: Call) => {
  const x = call.tensor(0);
  return call.one(fn, [x], { axis: x.shape.slice(2).map((_, i) => i + 2), keepDims: true, ...configOf?.(call) });
};

/** Pools along any number of axes. */
export const POOLS: Operators = {
  MaxPool: maxPool,
  AveragePool: averagePool,
  LpPool(call) {
    const [x, p] = [call.tensor(0), call.int('p', 2)];
    const powers = call.map('(x) => abs(x) ** p', [widened(call, x)], { p });
    const [sums] = byAxes(call, SUMMED, [powers], axesOf(call), () => ({ low: 0, high: 0 }));
    return call.map('(sum) => sum ** (1 / p)', [sums!], { p }, x.dtype);
  },
  GlobalAveragePool: global(Mean),
  GlobalMaxPool: global(Max),
  GlobalLpPool: global(Norm, (call) => ({ order: call.int('p', 2) })),
  MaxUnpool(call) {
    const { shape: pooled, dtype } = call.value(0);
    const axes = statedAxes(call, pooled.slice(2), call.ints('kernel_shape') ?? []);
    const own = [
      ...pooled.slice(0, 2),
      ...axes.map(({ length, stride, reach, before, after }) => (length - 1) * stride + reach - before - after),
    ];
    const wanted = call.has(2) ? call.shape(2) : own;
    const y = call.one(Scatter, [call.full([sizeOf(own)], 0, dtype), call.tensor(1), call.tensor(0)]).reshape(own);
    return call.generate('(y, index) => y.at(index)', [y], wanted);
  },
};
