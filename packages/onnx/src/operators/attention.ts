import { OpyardError, formatSpec, type Tensor } from '@opyard/core';
import { Attention, Concat, MatMul, Max, Rope, Softmax, Take } from '@opyard/ops';
import type { Call, Operators } from '../run/operator.js';
import { padded } from './movement.js';

type Four = [batch: number, heads: number, steps: number, width: number];

/** [batch, steps, heads * width] as [batch, heads, steps, width]. One with four axes is that already. */
export function splitHeads(x: Tensor, heads: () => number): Tensor {
  if (x.shape.length === 4) return x;
  if (x.shape.length !== 3) throw new OpyardError('SHAPE_MISMATCH', `${formatSpec(x)} must have three or four axes.`);
  return x.reshape([x.shape[0]!, x.shape[1]!, heads(), x.shape[2]! / heads()]).transpose([0, 2, 1, 3]);
}

/** The reverse, if `like` has three axes. */
export function joinHeads(x: Tensor, like: { readonly shape: readonly number[] }): Tensor {
  const [batch, heads, steps, width] = x.shape as Four;
  return like.shape.length === 4 ? x : x.transpose([0, 2, 1, 3]).reshape([batch, steps, heads * width]);
}

/** Rotates the first `2 * half` elements of each head. `cos` and `sin` are [batch or 1, steps, half]. */
export function rotated(call: Call, x: Tensor, cos: Tensor, sin: Tensor, interleaved: boolean): Tensor {
  const width = 2 * cos.shape.at(-1)!;
  const angles = [cos, sin].map((each) => each.reshape(each.shape.toSpliced(-2, 0, 1)));
  const turned = call.one(Rope, [x.slice(null, null, null, [0, width]), ...angles], { interleaved });
  return width === x.shape[3] ? turned : call.one(Concat, [turned, x.slice(null, null, null, [width])], { axis: 3 });
}

/** A mask that hides what either hides. A bool mask is true where a key counts, and any other is added to the scores. */
export function bothMasks(call: Call, mask: Tensor | undefined, seen: Tensor): Tensor {
  if (!mask) return seen;
  return call.map(mask.dtype === 'bool' ? '(mask, seen) => mask && seen' : '(mask, seen) => seen ? mask : -Infinity', [
    mask,
    seen,
  ]);
}

/** Attention with its scores stored: the result, then the scores as they are, masked, capped, and as probabilities. */
export function stepByStep(
  call: Call,
  [q, k, v]: readonly Tensor[],
  mask: Tensor | undefined,
  scale: number,
  cap: number,
  capsFirst = false,
) {
  const [batch, heads, steps, width] = q!.shape as Four;
  const [, groups, keys] = k!.shape as Four;
  const grouped = (x: Tensor, last: number) => x.reshape([batch, groups, (heads / groups) * steps, last]);
  const products = call.one(MatMul, [grouped(q!, width), k], { transposeB: true }).reshape([batch, heads, steps, keys]);
  const scores = call.map('(s) => s * scale', [products], { scale });
  const hide = (s: Tensor) =>
    !mask
      ? s
      : call.map(mask.dtype === 'bool' ? '(s, seen) => seen ? s : -Infinity' : '(s, mask) => s + mask', [s, mask]);
  // A hidden key stays hidden.
  const limit = (s: Tensor) =>
    cap > 0 ? call.map('(s) => s === -Infinity ? s : cap * tanh(s / cap)', [s], { cap }) : s;
  const second = capsFirst ? limit(scores) : hide(scores);
  const third = capsFirst ? hide(second) : limit(second);
  // A query with no key gives zeros, as in Attention.
  const tops = call.one(Max, [third], { axis: -1, keepDims: true });
  const chances = call.map('(chance, top) => top === -Infinity ? 0 : chance', [call.one(Softmax, [third]), tops]);
  return [
    call.one(MatMul, [grouped(chances, keys), v]).reshape([batch, heads, steps, v!.shape[3]!]),
    scores,
    second,
    third,
    chances,
  ];
}

function attention(call: Call) {
  const q = splitHeads(call.tensor(0), () => call.int('q_num_heads'));
  const [k, v] = [1, 2].map((input) => {
    const fresh = splitHeads(call.tensor(input), () => call.int('kv_num_heads'));
    return call.has(input + 3) ? call.one(Concat, [call.tensor(input + 3), fresh], { axis: 2 }) : fresh;
  }) as [Tensor, Tensor];
  const [[batch, , steps, width], keys] = [q.shape as Four, k.shape[2]!];
  const [scale, cap, past] = [
    call.float('scale', width ** -0.5),
    call.float('softcap', 0),
    call.values[4]?.shape[2] ?? 0,
  ];
  const isStored = cap > 0 || call.wants(3);
  // The built-in lines the last query up with the last key, and ONNX the first with the first new one.
  const causal = call.flag('is_causal') && !isStored && past + steps === keys;

  let mask = call.optional(3);
  if (mask) {
    const pads = mask.shape.map(
      (length, axis, { length: rank }) => [0, axis === rank - 1 ? keys - length : 0] as const,
    );
    mask = padded(call, mask, pads, call.from([mask.dtype === 'bool' ? 0 : -Infinity], mask.dtype, []));
  }
  if (call.flag('is_causal') && !causal)
    mask = bothMasks(call, mask, call.generate('([i, j]) => j <= past + i', [], [steps, keys], { past }, 'bool'));
  if (call.has(6))
    mask = bothMasks(
      call,
      mask,
      call.generate('(lengths, [b, h, i, j]) => j < lengths.at(b)', [call.tensor(6)], [batch, 1, 1, keys], {}, 'bool'),
    );

  const [y, ...scores] = isStored
    ? stepByStep(call, [q, k, v], mask, scale, cap)
    : call.all(Attention, [q, k, v, mask], { scale, causal });
  return [joinHeads(y!, call.value(0)), k, v, scores[call.int('qk_matmul_output_mode', 0)]];
}

/** Attention and rotary embeddings. */
export const ATTENTION: Operators = {
  Attention: attention,
  RotaryEmbedding(call) {
    const x = splitHeads(call.tensor(0), () => call.int('num_heads'));
    const half = (call.int('rotary_embedding_dim', 0) || x.shape[3]!) / 2;
    const [cos, sin] = [1, 2].map((input) => {
      const angles = call.has(3) ? call.one(Take, [call.tensor(input), call.tensor(3)]) : call.tensor(input);
      return angles.slice(null, null, [0, half]);
    });
    return joinHeads(rotated(call, x, cos!, sin!, call.flag('interleaved')), call.value(0));
  },
};
