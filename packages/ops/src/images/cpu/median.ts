// The median at each dtype's own vector width, on signed integers that are ordered as the pixels are.
import { bytesOf, kernel, kindOf, type DType } from '@opyard/core';
import { add, load, op, type Expr, type FunctionBuilder } from '@opyard/cpu';
import { Cast } from '../../elementwise/functions.js';
import { asVolume, inDType, offsetsIn, perAxis } from '../image.js';
import { MedianFilter } from '../functions.js';
import { MAX_NETWORK, pixelsIn } from '../median.js';
import { medianNetwork } from '../selection-network.js';
import { eachTap, runStencil } from './padding.js';
import { lanewise } from './vectors.js';

const SEARCH_UNROLL = 4;

/** The narrowest dtype that holds the pixels, in whose lanes a window's pixels can also be counted. */
function laneOf(dtype: DType, window: number): DType {
  if (kindOf(dtype) === 'float') return 'float32';
  return window < 256 ** bytesOf(dtype) ? dtype : window < 2 ** 16 ? 'int16' : 'int32';
}

const integersOf = (dtype: DType) => (dtype === 'float32' ? 'int32' : dtype);
const topBit = (dtype: DType) => op(lanewise(integersOf(dtype), 'splat'), 2 ** (8 * bytesOf(dtype) - 1));

/** From pixels to keys, and back again. */
function toggleKey(dtype: DType, value: Expr): Expr {
  if (dtype === 'float32') return op('v128.xor', value, op('i32x4.shr_u', op('i32x4.shr_s', value, 31), 1));
  return kindOf(dtype) === 'int' ? value : op('v128.xor', value, topBit(dtype));
}

function byNetwork(fn: FunctionBuilder, lanes: DType, window: number, origin: Expr): Expr {
  const tap = (k: number) => load('v128.load', add(origin, load('i32.load', fn.word('taps'), 4 * k)));
  // A pixel is loaded only when it is first compared, which keeps fewer values live.
  const wires: Expr[] = [];
  const wire = (k: number) => (wires[k] ??= fn.let(tap(k)));
  for (const { low, high, needsLow, needsHigh } of medianNetwork(window)) {
    const pair = [wire(low), wire(high)];
    if (needsLow) wires[low] = fn.let(op(lanewise(lanes, 'min_s'), ...pair));
    if (needsHigh) wires[high] = fn.let(op(lanewise(lanes, 'max_s'), ...pair));
  }
  return wire(window >> 1);
}

/** Finds the median a bit at a time: it is the greatest key with at most half of the window below it. */
function bySearch(fn: FunctionBuilder, lanes: DType, origin: Expr, vectors: number): Expr[] {
  const lane = (name: string, ...args: (Expr | number)[]) => op(lanewise(lanes, name), ...args);
  const half = fn.let(lane('splat', op('i32.shr_u', fn.word('tapBytes'), 3)));
  const medians = Array.from({ length: vectors }, () => fn.let(topBit(lanes)));
  const bit = fn.let(2 ** (8 * bytesOf(lanes) - 1));
  fn.repeat(() => {
    const guesses = medians.map((median) => fn.let(op('v128.xor', median, lane('splat', bit))));
    const counts = medians.map(() => fn.let(lane('splat', 0)));
    eachTap(fn, origin, (vector) =>
      counts.forEach((count, i) => fn.set(count, lane('sub', count, lane('lt_s', vector(i), guesses[i]!)))),
    );
    medians.forEach((median, i) =>
      fn.set(median, op('v128.bitselect', guesses[i]!, median, lane('le_u', counts[i]!, half))),
    );
    fn.set(bit, op('i32.shr_u', bit, 1));
    return bit;
  });
  return medians;
}

interface Variant {
  readonly dtype: DType;
  /** The pixels in a window, if they are few enough for a selection network. */
  readonly network: number | undefined;
}

function keysOf(pixels: Expr, { dtype }: Variant): Expr {
  const key = toggleKey(dtype, pixels);
  // Every NaN gets the greatest key.
  const greatest = op('i32x4.splat', 2 ** 31 - 1);
  return dtype === 'float32' ? op('v128.bitselect', key, greatest, op('f32x4.eq', pixels, pixels)) : key;
}

function mediansOf(fn: FunctionBuilder, origin: Expr, vectors: number, { dtype, network }: Variant): Expr[] {
  const lanes = integersOf(dtype);
  const keys = network ? [byNetwork(fn, lanes, network, origin)] : bySearch(fn, lanes, origin, vectors);
  return keys.map((key) => toggleKey(dtype, key));
}

/** MedianFilter for pixels of up to 32 bits. */
export const medianKernel = kernel(MedianFilter, 'cpu', {
  name: 'wasm-median',
  handles: { wholeOutput: true },
  accepts: ([x]) => bytesOf(x.dtype) <= 4 || 'it needs pixels of up to 32 bits',
  plan(inputs, _, { config: { radius, border } }) {
    const radii = asVolume(perAxis('radius', radius, inputs.at(0)), 0);
    const window = pixelsIn(radii);
    const dtype = laneOf(inputs.at(0).dtype, window);
    const network = window <= MAX_NETWORK ? window : undefined;
    const code = { dtype, network, unroll: network ? 1 : SEARCH_UNROLL, encode: keysOf, results: mediansOf };
    const stencil = { code, border, offsets: offsetsIn(radii), cost: 8 };
    return { dtype, stencil };
  },
  calc(inputs, outputs, context) {
    const { plan, call, calc, empty } = context;
    const y = outputs.at(0).tensor;
    const results = y.dtype === plan.dtype ? y : empty(y.shape, plan.dtype);
    runStencil(plan.stencil, inDType(inputs.at(0).tensor, plan.dtype, call), results, context);
    if (results !== y) calc(Cast, [results], [y], { dtype: y.dtype });
  },
});
