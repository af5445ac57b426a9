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
import { wordsOf } from '../../layout-words.js';
import { Generate } from '../../primitives/functions.js';
import { scatterSorted, type Sorted } from '../scatter-sorted.js';
import { Scatter } from '../scatter.js';
import { isBindable, moveOf, typesOf, wordsIn } from './moves.js';
import { positionsOf } from './positions.js';

/** Two divisions, three loads and a store. */
const PIECE_WORK = 128;

/** The position that each update is written to, or -1 if a later one has the same. */
const WINNERS = `(positions, order, [k]) => {
  const position = int32(positions.at(order.at(k)));
  return [k + 1 < order.size && positions.at(order.at(k + 1)) === position ? -1 : position, order.at(k)];
}`;

function shaderOf(bytes: number): string {
  const words = wordsIn(bytes);
  return perThread(/* wgsl */ `let row = thread / ${words} / uniforms.inner;
  let column = (thread / ${words}) % uniforms.inner;
  let outer = row / uniforms.count;
  let k = row % uniforms.count;
  if (places[k] < 0) { return; }
  let source = uniforms.src0 + outer * uniforms.src1 + u32(numbers[k]) * uniforms.src2 + column * uniforms.src3;
  let cell = uniforms.to0 + outer * uniforms.to1 + u32(places[k]) * uniforms.to2 + column * uniforms.to3;
  ${moveOf(bytes)}`);
}

const SHADERS = new Map([1, 2, 4, 8, 16].map((bytes) => [bytes, shaderOf(bytes)]));

const launches = new BoundedCache<string, Launch>(256);

type Context = Pick<KernelContext, 'call'> & ContextTypes['gpu'];

/**
 * Writes the last update for each position of `y`. `y` and the updates are [outer, length, inner]. Returns false, with `y`
 * unchanged, if a binding does not reach them.
 */
function put(y: Tensor, { updates: given, positions, order }: Sorted, context: Context): boolean {
  const { gpu, call } = context;
  if (!isBindable(y.layout, gpu) || fitsBindings(gpu, 4 * order.size) !== true) return false;
  const updates = isBindable(given.layout, gpu) && !given.sharesStorage(y) ? given : call(Copy, [given])[0];
  if (!isBindable(updates.layout, gpu)) return false;
  const [places, numbers] = call(Generate, [positions, order], { shape: order.shape, code: WINNERS });
  const bytes = bytesOf(y.dtype);
  const launch = launches.get(`${y.layout.key},${updates.layout.key},${places!.size}`, () => {
    const words = {
      ...wordsOf('to', y.layout),
      ...wordsOf('src', updates.layout),
      count: places!.size,
      inner: y.shape[2]!,
    };
    return {
      wgsl: SHADERS.get(bytes)!,
      ...threadLaunch(updates.size * wordsIn(bytes), PIECE_WORK, words),
      types: typesOf(bytes),
      readOnly: ['updates', 'places', 'numbers'],
      strided: true,
    };
  });
  context.dispatch({ ...launch, buffers: { updates, places: places!, numbers: numbers!, y: new BufferArg(y) } });
  return true;
}

/** Scatter on the primitives, but for its positions, and for its stores in place. */
export const scatter = kernel(Scatter, 'gpu', {
  name: 'sorted',
  handles: IN_PLACE,
  calc: (inputs, outputs, context) => scatterSorted(inputs, outputs, context, { locate: positionsOf, put }),
});
