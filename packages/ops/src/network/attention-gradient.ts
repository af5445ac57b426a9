// Attention's gradient, by whole matrices of scores: it takes memory in proportion to queries times keys.
import type { Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { gradientKernel, summedTo } from '../gradient-kernel.js';
import { Generate, Vectorize } from '../primitives/functions.js';
import { MatMul } from '../products/matmul.js';
import { Attention, attentionSizes } from './attention.js';

const gradient = gradientKernel(Attention, ([seed, queries, keys, values, mask, length], give, { config, call }) => {
  const { batch, heads, keyHeads, n, m, d } = attentionSizes(queries!, keys!, values!);
  if (m === 0) return;
  const [T, scale] = [workingDType(seed!.dtype), config.scale ?? 1 / Math.sqrt(d)];
  const widened = (x: Tensor) => (x.dtype === T ? x : x.cast(T));
  // The queries of all the heads that share keys are the rows of one matrix.
  const rows = (heads / keyHeads) * n;
  const grouped = (x: Tensor) => x.reshape([...x.shape.slice(0, -3), keyHeads, rows, x.shape.at(-1)!]);
  const apart = (x: Tensor) => x.reshape([...x.shape.slice(0, -3), heads, n, x.shape.at(-1)!]);
  const [dy, q] = [seed!, queries!].map(({ tensor }) => grouped(widened(tensor))) as [Tensor, Tensor];
  // A weight of 0 would not hide a NaN in the part of a cache that is not yet written.
  const written = `(x, length, i) => (i[i.length - 2] < length.at() ? ${T}(x.at(i)) : 0)`;
  const count = length?.tensor;
  const [k, v] = [keys!, values!].map(({ tensor, shape }) =>
    count ? call(Generate, [tensor, count], { shape, code: written })[0] : widened(tensor),
  ) as [Tensor, Tensor];

  const last = count ? 'int32(length.at())' : 'm';
  const [ends] = call(Generate, count ? [count] : [], {
    shape: [n],
    constants: { n, m },
    code: `(${count ? 'length, ' : ''}[i]) => {
      check(${last} >= 0 && ${last} <= m, "'length' must be from 0 to the number of keys.");
      return int32(${last}${config.causal ? ' + i + 1 - n' : ''});
    }`,
  });
  const [scores, dp] = [call(MatMul, [q, k], { transposeB: true })[0], call(MatMul, [dy, v], { transposeB: true })[0]];
  const masks = mask ? [mask.tensor.broadcastTo([...batch, heads, n, m])] : [];
  const [p, ds] = call(Vectorize, [apart(scores), apart(dp), ends, ...masks], {
    signature: `(m),(m),()${mask ? ',(m)' : ''}->(m),(m)`,
    constants: { scale },
    code: `(scores, dp, end${mask ? ', mask' : ''}) => {
      const seen = (arange(m) < end)${mask?.dtype === 'bool' ? ' & mask' : ''};
      const s = where(seen, scores * scale${mask && mask.dtype !== 'bool' ? ` + ${T}(mask)` : ''}, -Infinity);
      const top = s.max(), e = exp(s - (top === -Infinity ? 0 : top)), total = e.sum();
      const p = e / (total === 0 ? 1 : total);
      return [p, p * (dp - (p * dp).sum())];
    }`,
  }) as [Tensor, Tensor];
  const scaled = (x: Tensor, { shape }: Tensor) => summedTo(x, shape, call).multiply(scale);
  give(0, (dq) => scaled(apart(call(MatMul, [grouped(ds), k])[0]), dq));
  give(1, (dk) => scaled(call(MatMul, [grouped(ds), q], { transposeA: true })[0], dk));
  give(2, () => call(MatMul, [grouped(p), dy], { transposeA: true })[0]);
  give(3, () => ds);
});

/** The portable kernel of Attention's gradient. */
export const attentionGradient = { functions: {}, kernels: [gradient] } satisfies FunctionGroup;
