// The operators of ONNX Runtime's domain, com.microsoft, that its exported language models use.
import type { AnyFunction, Tensor } from '@opyard/core';
import { Add, Attention, Gelu, LayerNorm, QuantizedMatMul, RmsNorm, Take } from '@opyard/ops';
import { unsupported } from '../errors.js';
import { PREPARED, type Call, type Operators, type TwoSteps } from '../run/operator.js';
import { known } from '../run/value.js';
import { fromFormula } from './activations.js';
import { bothMasks, joinHeads, rotated, splitHeads, stepByStep } from './attention.js';
import { padded } from './movement.js';
import { normalized, rmsNorm } from './norms.js';

const plus = (call: Call, x: Tensor, input: number) => (call.has(input) ? call.one(Add, [x, call.tensor(input)]) : x);

function blocksOf(call: Call) {
  const [n, k, bits, block] = [call.int('N'), call.int('K'), call.int('bits', 4), call.int('block_size')];
  if (bits !== 4 && bits !== 8) throw unsupported(`'bits' = ${bits}`);
  return { n, k, bits, block, blocks: Math.ceil(k / block) };
}

const UNPACKED =
  '(packed, [row, i]) => (int32(packed.at(row, (i * bits) >> 3)) >> ((i * bits) & 7)) & ((1 << bits) - 1)';

/** Packed zero points are unpacked in a step of their own, which is done while the model loads. */
const matMulNBits: TwoSteps = {
  from: [3],
  gives: 1,
  prepare(call) {
    if (!call.has(3)) return known('float32', [0], []);
    const [{ n, bits, blocks }, zeros] = [blocksOf(call), call.tensor(3)];
    if (zeros.dtype !== 'uint8') return zeros.reshape([n, blocks]);
    return call.generate(
      UNPACKED,
      [zeros.reshape([n, Math.ceil((blocks * bits) / 8)])],
      [n, blocks],
      { bits },
      'float32',
    );
  },
  finish(call) {
    if (call.has(4)) throw unsupported("The input 'g_idx'");
    const [{ n, k, bits, block, blocks }, given] = [blocksOf(call), call.tensor(0)];
    const padOf = (axis: number) => [0, axis === given.shape.length - 1 ? blocks * block - k : 0] as const;
    const x = padded(call, given, [...given.shape.keys()].map(padOf));
    const [codes, scales] = [
      call.tensor(1).reshape([n, (blocks * block * bits) / 8]),
      call.tensor(2).reshape([n, blocks]),
    ];
    const y = call.one(QuantizedMatMul, [x, codes, scales, call.has(3) ? call.tensor(PREPARED) : undefined], {
      bits,
      block,
    });
    return plus(call, call.cast(y, x.dtype), 5);
  },
};

const PAST_LENGTHS = `(last) => {
  check(last >= 0 && last < room && (isFirst || last + 1 >= steps), "'seqlens_k' has {}, for {} steps and room for {}.", last, steps, room);
  return isFirst ? 0 : last + 1 - steps;
}`;
const APPENDED = `(old, fresh, past, [b, h, t, i]) => t < past.at(b) ? old.at(b, h, t, i) : fresh.at(b, h, t - past.at(b), i)`;
const SEEN = '(past, [b, h, i, j]) => j <= past.at(b) + i && (window < 0 || j > past.at(b) + i - window)';

function groupQueryAttention(call: Call) {
  if (call.has(11) || call.int('smooth_softmax', 0) > 0) throw unsupported('A smooth softmax');
  if (call.values.slice(12).some(Boolean) || call.wants(3))
    throw unsupported('A quantised cache, or an output of scores,');
  const [total, heads, groups] = [call.number(6), call.int('num_heads'), call.int('kv_num_heads')];
  const all = splitHeads(call.tensor(0), () => (call.has(1) ? heads : heads + 2 * groups));
  const part = (input: number, start: number) =>
    call.has(1) ? splitHeads(call.tensor(input), () => groups) : all.slice(null, [start, start + groups]);
  let [q, fresh] = [all.slice(null, [0, heads]), [part(1, heads), part(2, heads + groups)]];
  const [batch, , steps, width] = q.shape as [number, number, number, number];
  const room = Math.max(total, call.values[3]?.shape[2] ?? 0);
  const past = call.map(PAST_LENGTHS, [call.tensor(5).reshape([batch])], { isFirst: steps === total, steps, room });

  if (call.flag('do_rotary')) {
    const places = call.optional(9) ?? call.generate('(past, [b, i]) => past.at(b) + i', [past], [batch, steps]);
    const [cos, sin] = [7, 8].map((input) => call.one(Take, [call.tensor(input), places]));
    const turn = (x: Tensor) => rotated(call, x, cos!, sin!, call.flag('rotary_interleaved'));
    [q, fresh] = [turn(q), [turn(fresh[0]!), fresh[1]!]];
  }
  const [k, v] = fresh.map((each, i) =>
    call.generate(APPENDED, [call.optional(3 + i) ?? each, each, past], [batch, groups, room, width]),
  );

  const [scale, cap, window] = [
    call.float('scale', 0) || width ** -0.5,
    call.float('softcap', 0),
    call.int('local_window_size', -1),
  ];
  let y;
  if (batch === 1 && window < 0 && cap === 0 && !call.has(10)) {
    const length = call.map('(past) => past + steps', [past.reshape([])], { steps });
    y = call.one(Attention, [q, k, v, undefined, length], { scale, causal: true });
  } else {
    const bias = call.optional(10);
    const wide =
      bias &&
      padded(call, bias, [
        [0, 0],
        [0, 0],
        [0, 0],
        [0, room - bias.shape[3]!],
      ]);
    const mask = bothMasks(call, wide, call.generate(SEEN, [past], [batch, 1, steps, room], { window }, 'bool'));
    y =
      cap > 0
        ? stepByStep(call, [q, k!, v!], mask, scale, cap, true)[0]!
        : call.one(Attention, [q, k, v, mask], { scale });
  }
  return [joinHeads(y, call.value(0)), k, v];
}

function rotaryEmbedding(call: Call) {
  if (call.flag('is_packed_batching')) throw unsupported("'is_packed_batching'");
  const [given, ids] = [call.tensor(0), call.tensor(1)];
  const half = call.int('rotary_embedding_dim', 0) / 2 || call.value(2).shape[1]!;
  const x = splitHeads(given, () => call.int('num_heads', 0) || given.shape[2]! / (2 * half));
  // One position is that of the first step.
  const places =
    ids.size === 1 ? call.generate('(first, [b, i]) => first.at() + i', [ids.reshape([])], [1, x.shape[2]!]) : ids;
  const [cos, sin] = [2, 3].map((input) => call.one(Take, [call.tensor(input), places]).slice(null, null, [0, half]));
  return joinHeads(rotated(call, x, cos!, sin!, call.flag('interleaved')), given);
}

/** A norm of an input, a skip and a bias. Its fourth output is their sum. */
const skipNorm = (fn: AnyFunction, bias: number) => (call: Call) => {
  const sum = plus(call, plus(call, call.tensor(0), 1), bias);
  const [y, mean, inverse] = normalized(
    call,
    fn,
    sum,
    [call.tensor(2), bias > 3 ? call.optional(3) : undefined],
    call.float('epsilon', 1e-12),
  );
  return [y, mean, inverse, sum];
};

const gelu = (approximate: string) => (call: Call) => call.one(Gelu, [plus(call, call.tensor(0), 1)], { approximate });

/** The operators of com.microsoft. */
export const MICROSOFT: Operators = {
  MatMulNBits: matMulNBits,
  GroupQueryAttention: groupQueryAttention,
  RotaryEmbedding: rotaryEmbedding,
  SimplifiedLayerNormalization: rmsNorm,
  SkipLayerNormalization: skipNorm(LayerNorm, 4),
  SkipSimplifiedLayerNormalization: skipNorm(RmsNorm, 3),
  Gelu: gelu('none'),
  BiasGelu: gelu('none'),
  FastGelu: gelu('tanh'),
  QuickGelu: fromFormula(['(x) => x / (1 + exp(-alpha * x))', { alpha: 1.702 }]),
};
