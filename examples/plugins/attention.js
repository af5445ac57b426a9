// Causal attention in Tiles, by the flash algorithm: the scores are made a block at a time, and never stored.
import { OpyardError, defineFunction, definePlugin, formatSpec, kernel } from 'opyard';

const example = (...data) => ({ data, shape: [1, 2, 1] });

export const CausalAttention = defineFunction({
  name: 'CausalAttention',
  doc: 'softmax(q k^T / sqrt(d)) v for each head, where a query sees only the keys up to its own position.',
  inputs: ['q', 'k', 'v'],
  outputs: ['y'],
  dtypes: ['float16', 'float32'],
  infer([q, k, v]) {
    if (q.shape.length !== 3 || q.shape[2] === 0)
      throw new OpyardError('SHAPE_MISMATCH', `q must be [heads, n, d] with d above 0, not ${formatSpec(q)}.`);
    if (formatSpec(k) !== formatSpec(q) || formatSpec(v) !== formatSpec(q))
      throw new OpyardError('BAD_ARGUMENT', `k and v must be ${formatSpec(q)}, as q is.`);
    return [{ shape: q.shape, dtype: q.dtype }];
  },
  examples: [{ inputs: [example(5, 1), example(0, Math.log(3)), example(4, 8)], outputs: [example(4, 7)] }],
});

// `top` is each query's greatest score so far. When it rises, what has been summed fades to match.
const code = `(q, k, v, [b, i]) => {
  const query = q.tile([b, i, 0], [B, D]) * scale, row = { axis: 1, keepDims: true };
  let top = full([B, 1], -Infinity), total = zeros([B, 1]), y = zeros([B, D]);
  for (let j = 0; j < i + B; j += B) {
    const seen = build([B, B], (r, c) => j + c <= i + r);
    const s = where(seen, dot(query, k.tile([b, j, 0], [B, D]).T), -Infinity);
    const next = maximum(top, s.max(row)), p = exp(s - next), fade = exp(top - next);
    [top, total, y] = [next, total * fade + p.sum(row), y * fade + dot(p, v.tile([b, j, 0], [B, D]))];
  }
  return y / total;
}`;

const flash = kernel(CausalAttention, 'any', {
  calc(inputs, outputs, { calc }) {
    const { shape, dtype } = inputs.at(0);
    const [B, D] = [64, shape[2]];
    const constants = { scale: 1 / Math.sqrt(D) };
    calc('Tiles', inputs, outputs, { code, shape, dtype, tile: [1, B, D], sizes: { B, D }, constants });
  },
});

export default definePlugin({ name: 'attention', functions: [CausalAttention], kernels: [flash] });
