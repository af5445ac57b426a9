// Indices as positions, in WGSL of its own so that a failure can name the index.
import { BoundedCache, bytesOf, kindOf, type ContextTypes, type DType, type KernelContext } from '@opyard/core';
import { perThread, threadLaunch, times, type Launch } from '@opyard/gpu';
import { indicesOf, positionsOf as portably, type PositionsOf } from '../indices.js';

/** An expression for the index at `at`, as the two words of a 64-bit integer. */
export function indexAt(dtype: DType): string {
  const bits = 8 * bytesOf(dtype);
  if (bits === 64) return 'vec2u(indices[2 * at], indices[2 * at + 1])';
  const field = `(at % ${32 / bits}) * ${bits}, ${bits}`;
  return kindOf(dtype) === 'int'
    ? `vec2u(vec2i(extractBits(i32(indices[at / ${32 / bits}]), ${field})) >> vec2u(0, 31))`
    : `vec2u(extractBits(indices[at / ${32 / bits}], ${field}), 0)`;
}

/** A thread writes one word of positions. */
function shaderOf(from: DType, to: DType): string {
  const perWord = 4 / bytesOf(to);
  return /* wgsl */ `
fn position(k: u32) -> u32 {
  if (k >= uniforms.count) { return 0; }
  let at = uniforms.offset + k * uniforms.stride;
  let index = ${indexAt(from)};
  if (index.y == 0 && index.x < uniforms.length) { return index.x; }
  ${kindOf(from) === 'int' ? 'if (index.y == 0xffffffff && ~index.x < uniforms.length) { return index.x + uniforms.length; }' : ''}
  fail_with(0, index);
  return 0;
}
${perThread(`
  var word = 0u;
  ${times(perWord, (i) => `word |= position(thread * ${perWord} + ${i}) << ${(32 / perWord) * i};`)}
  positions[thread] = word;`)}`;
}

/** Up to four loads, and a store. */
const WORD_WORK = 64;

function launchOf(from: DType, to: DType, words: Record<'count' | 'length' | 'offset' | 'stride', number>): Launch {
  return {
    wgsl: shaderOf(from, to),
    ...threadLaunch(Math.ceil((words.count * bytesOf(to)) / 4), WORD_WORK, words),
    types: { indices: 'u32', positions: 'u32' },
    readOnly: ['indices'],
    overwrites: ['positions'],
    strided: true,
    checks: [(bits) => indicesOf(words.length).refuse(kindOf(from) === 'int' ? BigInt.asIntN(64, bits) : bits)],
  };
}

const launches = new BoundedCache<string, Launch>(256);

/** The {@link PositionsOf} of the GPU. Past one binding it is the portable one, which cannot name the index. */
export const positionsOf: PositionsOf<Pick<KernelContext, 'call' | 'device' | 'empty'> & ContextTypes['gpu']> = (
  context,
  given,
  length,
  dtype,
) => {
  const count = given.size;
  if (count === 0) return portably(context, given, length, dtype);
  const ready = !given.isScalar && (given.shape.length === 1 || given.layout.contiguous);
  const cast = { dtype: given.isScalar ? 'int64' : given.dtype } as const;
  const indices = (ready ? given.tensor : context.call('Cast', [given], cast)[0]).reshape([count]);
  const [offset, stride] = [indices.offset, indices.strides[0]!];
  const end = offset + Math.max(0, (count - 1) * stride) + 1;
  if (Math.max(end * bytesOf(indices.dtype), count * bytesOf(dtype)) > context.gpu.limits.maxStorageBufferBindingSize) {
    return portably(context, given, length, dtype);
  }
  const launch = launches.get([indices.dtype, dtype, count, length, offset, stride].join(), () =>
    launchOf(indices.dtype, dtype, { count, length, offset, stride }),
  );
  const positions = context.empty(given.shape, dtype);
  context.dispatch({ ...launch, buffers: { indices, positions } });
  return positions;
};
