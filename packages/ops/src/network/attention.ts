import { OpyardError, broadcastShapes, defineFunction, formatSpec, kindOf, resultType, z } from '@opyard/core';
import type { TensorSpec } from '@opyard/core';
import { FLOATS, expectIntegers, expectShape, promoted } from './arguments.js';

const mismatch = (reason: string) => new OpyardError('SHAPE_MISMATCH', reason);

function lastThree(name: string, x: TensorSpec) {
  if (x.shape.length >= 3) return x.shape.slice(-3) as [number, number, number];
  throw mismatch(`'${name}' must be [..., heads, positions, features], but is ${formatSpec(x)}.`);
}

/** The sizes of an attention: `n` queries and `m` keys of `d` features, and values of `e`. Refuses what does not fit. */
export function attentionSizes(q: TensorSpec, k: TensorSpec, v: TensorSpec) {
  const [[heads, n, d], [keyHeads, m, keyFeatures], [valueHeads, values, e]] = [
    lastThree('q', q),
    lastThree('k', k),
    lastThree('v', v),
  ];
  if (keyFeatures !== d) throw mismatch(`'q' is ${formatSpec(q)} and 'k' ${formatSpec(k)}, but they must end alike.`);
  if (valueHeads !== keyHeads || values !== m)
    throw mismatch(`'v' is ${formatSpec(v)}, but must have the heads and positions of 'k', ${formatSpec(k)}.`);
  if (heads !== keyHeads && heads % keyHeads !== 0)
    throw mismatch(`The ${heads} heads of 'q' do not divide among the ${keyHeads} of 'k'.`);
  const batch = broadcastShapes(...[q, k, v].map(({ shape }) => shape.slice(0, -3)));
  return { batch, heads, keyHeads, n, m, d, e };
}

function checkMask(mask: TensorSpec, scores: readonly number[]): void {
  if (!['bool', 'float'].includes(kindOf(resultType(mask))))
    throw new OpyardError('DTYPE_MISMATCH', `'mask' must be bool, or floats to add, but is ${formatSpec(mask)}.`);
  const extra = scores.length - mask.shape.length;
  if (extra < 0 || mask.shape.some((length, axis) => length !== 1 && length !== scores[extra + axis]))
    throw mismatch(`'mask' is ${formatSpec(mask)}, which does not broadcast to the scores, [${scores.join(',')}].`);
}

/** Kernel source that declares `count`, the keys that count, from `given` and their number `m`. */
export const keyCountCode = (isChecked: boolean): string => `
    ${isChecked ? `check(given >= 0 && int64(given) <= m, "'length' must be from 0 to the number of keys.");` : ''}
    const count = clip(int32(given), 0, m);`;

const head = (...data: number[]) => ({ data, shape: [1, data.length, 1] });
const [keys, values] = [head(0, Math.log(3), 9), head(4, 8, 100)];

/** Scaled dot-product attention. */
export const Attention = defineFunction({
  name: 'Attention',
  doc:
    'softmax(scale * q k^T + mask) v, for q [..., heads, n, d]. k and v may have fewer heads, each serving consecutive ' +
    'ones of q. A bool mask is true where a key counts. With length, only so many keys count. A query with no key gives zeros.',
  shadowable: true,
  inputs: ['q', 'k', 'v', 'mask?', 'length?'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: z.object({
    causal: z.boolean().default(false).describe('Hides later keys. The last query sees every key that counts.'),
    scale: z.number().optional().describe('Multiplies the scores; 1 / sqrt(d) if left out.'),
  }),
  infer([q, k, v, mask, length]) {
    const { batch, heads, n, m, e } = attentionSizes(q, k, v);
    if (mask) checkMask(mask, [...batch, heads, n, m]);
    if (length) {
      expectShape('length', length, []);
      expectIntegers('length', { ...length, dtype: resultType(length) });
    }
    return [{ shape: [...batch, heads, n, e], dtype: promoted(q, k, v) }];
  },
  gradient: 'auto',
  examples: [
    { inputs: [head(5, 1), head(0, Math.log(3)), head(4, 8)], config: { causal: true }, outputs: [head(4, 7)] },
    { inputs: [head(1), keys, values, null, { data: 2, dtype: 'int32' }], outputs: [head(7)] },
  ],
});
