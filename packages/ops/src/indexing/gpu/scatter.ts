import { BufferArg, bytesOf, kernel, type ContextTypes, type KernelContext, type Tensor } from '@opyard/core';
import { fitsBindings, perThread, threadLaunch } from '@opyard/gpu';
import { Copy } from '../../elementwise/functions.js';
import { Generate } from '../../primitives/functions.js';
import { IN_PLACE, scatterSorted, type Sorted } from '../scatter-sorted.js';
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
  let source = (outer * uniforms.count + u32(numbers[k])) * uniforms.inner + column;
  let cell = uniforms.offset + outer * uniforms.stride0 + u32(places[k]) * uniforms.stride1 + column * uniforms.stride2;
  ${move}`);
}

const SHADERS = new Map([1, 2, 4, 8, 16].map((bytes) => [bytes, shaderOf(bytes)]));

function put(y: Tensor, sorted: Sorted, context: Pick<KernelContext, 'call'> & ContextTypes['gpu']): boolean {
  const { call, dispatch, gpu } = context;
  const [{ offset, strides, shape }, bytes] = [y, bytesOf(y.dtype)];
  const end = strides.reduce((last, stride, axis) => last + Math.max(0, stride * (shape[axis]! - 1)), offset + 1);
  if (fitsBindings(gpu, end * bytes, 4 * sorted.order.size) !== true) return false;
  const { layout } = sorted.updates;
  const isPacked = layout.contiguous && layout.offset === 0 && !sorted.updates.sharesStorage(y);
  const updates = isPacked ? sorted.updates : call(Copy, [sorted.updates])[0];
  const [places, numbers] = call(Generate, [sorted.positions, sorted.order], {
    shape: sorted.order.shape,
    code: WINNERS,
  });
  // A negative stride wraps, and so does the sum that it is in.
  const steps = Object.fromEntries(strides.map((stride, axis) => [`stride${axis}`, stride >>> 0]));
  const words = { offset, ...steps, count: places!.size, inner: shape[2]! };
  dispatch({
    wgsl: SHADERS.get(bytes)!,
    ...threadLaunch(updates.size * Math.ceil(bytes / 4), PIECE_WORK, words),
    buffers: { updates, places: places!, numbers: numbers!, y: new BufferArg(y) },
    types: { updates: 'u32', y: bytes < 4 ? 'atomic<u32>' : 'u32' },
    readOnly: ['updates', 'places', 'numbers'],
    strided: true,
  });
  return true;
}

/** Scatter on the primitives, but for its positions, and for its stores in place. */
export const scatter = kernel(Scatter, 'gpu', {
  name: 'sorted',
  handles: IN_PLACE,
  calc: (inputs, outputs, context) => scatterSorted(inputs, outputs, context, { locate: positionsOf, put }),
});
