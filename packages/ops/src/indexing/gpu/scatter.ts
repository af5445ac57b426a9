import {
  BoundedCache,
  BufferArg,
  bytesOf,
  kernel,
  type ContextTypes,
  type KernelContext,
  type Tensor,
} from '@opyard/core';
import { fitsBindings, perThread, threadLaunch, type Launch } from '@opyard/gpu';
import { Copy } from '../../elementwise/functions.js';
import { IN_PLACE } from '../../function-group.js';
import { Generate } from '../../primitives/functions.js';
import { scatteringPaste } from '../moving-paste.js';
import { scatterSorted, type Sorted } from '../scatter-sorted.js';
import { Scatter } from '../scatter.js';
import { positionsOf } from './positions.js';

/** Two divisions, three loads and a store. */
const PIECE_WORK = 128;

/** The position that each update is written to, or -1 if a later one has the same. */
const WINNERS = `(positions, order, [k]) => {
  const position = int32(positions.at(order.at(k)));
  return [k + 1 < order.size && positions.at(order.at(k + 1)) === position ? -1 : position, order.at(k)];
}`;

/** A thread moves one word, or one element that is narrower. That shares its word with others, so it is set by atomics. */
function shaderOf(bytes: number): string {
  const [words, perWord] = [Math.ceil(bytes / 4), 4 / bytes];
  const move =
    bytes >= 4
      ? `y[cell * ${words} + thread % ${words}] = updates[source * ${words} + thread % ${words}];`
      : `let value = extractBits(updates[source / ${perWord}], (source % ${perWord}) * ${8 * bytes}, ${8 * bytes});
  let shift = (cell % ${perWord}) * ${8 * bytes};
  atomicAnd(&y[cell / ${perWord}], ~(${2 ** (8 * bytes) - 1}u << shift));
  atomicOr(&y[cell / ${perWord}], value << shift);`;
  return perThread(/* wgsl */ `let row = thread / ${words} / uniforms.inner;
  let column = (thread / ${words}) % uniforms.inner;
  let outer = row / uniforms.count;
  let k = row % uniforms.count;
  if (places[k] < 0) { return; }
  let source = uniforms.src0 + outer * uniforms.src1 + u32(numbers[k]) * uniforms.src2 + column * uniforms.src3;
  let cell = uniforms.to0 + outer * uniforms.to1 + u32(places[k]) * uniforms.to2 + column * uniforms.to3;
  ${move}`);
}

const SHADERS = new Map([1, 2, 4, 8, 16].map((bytes) => [bytes, shaderOf(bytes)]));

const launches = new BoundedCache<string, Launch>(256);

type Context = Pick<KernelContext, 'call'> & ContextTypes['gpu'];

/** Whether one binding reaches all of a tensor from the start of its storage. */
function isBindable({ offset, strides, shape, dtype }: Tensor, { gpu }: Context): boolean {
  const end = strides.reduce((last, stride, axis) => last + Math.max(0, stride * (shape[axis]! - 1)), offset + 1);
  return fitsBindings(gpu, end * bytesOf(dtype), 4 * shape[1]!) === true;
}

/** A layout as uniforms. A negative stride wraps, and so does the sum that it is in. */
const wordsOf = (name: string, { offset, strides }: Tensor) =>
  Object.fromEntries([offset, ...strides].map((word, i) => [name + i, word >>> 0]));

/**
 * Writes update `numbers[k]` to position `places[k]` of `y`, unless that is negative. `y` and the updates are
 * [outer, length, inner]. Returns false, with `y` unchanged, if a binding does not reach them.
 */
function store(y: Tensor, given: Tensor, locate: () => readonly Tensor[], context: Context): boolean {
  if (!isBindable(y, context)) return false;
  const updates = isBindable(given, context) && !given.sharesStorage(y) ? given : context.call(Copy, [given])[0];
  if (!isBindable(updates, context)) return false;
  const [[places, numbers], bytes] = [locate(), bytesOf(y.dtype)];
  const launch = launches.get(`${y.layout.key},${updates.layout.key},${places!.size}`, () => {
    const words = { ...wordsOf('to', y), ...wordsOf('src', updates), count: places!.size, inner: y.shape[2]! };
    return {
      wgsl: SHADERS.get(bytes)!,
      ...threadLaunch(updates.size * Math.ceil(bytes / 4), PIECE_WORK, words),
      types: { updates: 'u32', y: bytes < 4 ? 'atomic<u32>' : 'u32' },
      readOnly: ['updates', 'places', 'numbers'],
      strided: true,
    };
  });
  context.dispatch({ ...launch, buffers: { updates, places: places!, numbers: numbers!, y: new BufferArg(y) } });
  return true;
}

const put = (y: Tensor, { updates, positions, order }: Sorted, context: Context) =>
  store(y, updates, () => context.call(Generate, [positions, order], { shape: order.shape, code: WINNERS }), context);

/** Paste's positions are all different, so they go to Scatter's stores unsorted. */
export const paste = scatteringPaste('gpu', store);

/** Scatter on the primitives, but for its positions, and for its stores in place. */
export const scatter = kernel(Scatter, 'gpu', {
  name: 'sorted',
  handles: IN_PLACE,
  calc: (inputs, outputs, context) => scatterSorted(inputs, outputs, context, { locate: positionsOf, put }),
});
