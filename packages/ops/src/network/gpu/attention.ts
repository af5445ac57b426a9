import { kernel, sizeOf, type BufferArg, type Tensor } from '@opyard/core';
import { fitsBindings, indented, wordUniforms, type MatrixUnits } from '@opyard/gpu';
import { Map } from '../../primitives/functions.js';
import { SUBGROUPS, UNITS_SPEED, padded, roundedUp, unitsOf } from '../../products/gpu/matrix-units.js';
import { Attention, attentionSizes, keyCountCode } from '../attention.js';
import { KEYS, attentionShader, sharedBytesOf } from './attention-shader.js';

/** With more features, a subgroup's queries and sums would not stay in its registers. */
const MOST_FEATURES = 128;

function sizesOf(q: BufferArg, k: BufferArg, v: BufferArg, { side }: MatrixUnits) {
  const sizes = attentionSizes(q, k, v);
  const count = sizeOf(sizes.batch);
  const [rows, allHeads, allKeys] = [
    roundedUp(sizes.n, SUBGROUPS * side),
    count * sizes.heads,
    count * sizes.keyHeads * sizes.m,
  ];
  return { ...sizes, rows, allHeads, allKeys };
}

/** float16 Attention, for those who opt in with `gpu.subgroupMatrices`. Its weights are rounded to float16. */
export const attentionOnUnits = kernel(Attention, 'gpu', {
  name: 'matrix-units',
  handles: { strided: true, add: true, wholeOutput: true },
  accepts([q, k, v, mask], { causal }, { gpu }) {
    const units = unitsOf(gpu);
    if (!units) return 'it needs gpu.subgroupMatrices, and an adapter with matrix units';
    if (mask || [q, k, v].some(({ dtype, size }) => dtype !== 'float16' || size === 0))
      return 'it is for float16, with no mask';
    const { n, d, e, rows, allHeads, allKeys } = sizesOf(q, k, v, units);
    const widest = Math.max(d, e);
    if (n < units.side) return 'there are too few queries';
    if (d % units.side || e % units.side || widest > MOST_FEATURES)
      return `it needs features in multiples of ${units.side}, up to ${MOST_FEATURES}`;
    const isShared = [1, 2, 4].includes(units.lanes / units.side) && KEYS % units.side === 0;
    if (!isShared || sharedBytesOf({ ...units, d, e, causal }) > gpu.limits.maxComputeWorkgroupStorageSize)
      return "its tiles do not fit the adapter's workgroups";
    return fitsBindings(gpu, 4 * allHeads * rows * widest, 2 * allKeys * widest);
  },
  plan([q, k, v], _, { config: { causal, scale }, gpu }) {
    const units = unitsOf(gpu)!;
    const sizes = sizesOf(q, k, v, units);
    const { n, m, d, e, rows, allHeads: heads } = sizes;
    const blocks = rows / SUBGROUPS / units.side;
    const words = wordUniforms({ heads, blocks, n, m, served: sizes.heads / sizes.keyHeads });
    const launch = {
      wgsl: indented(attentionShader({ ...units, d, e, causal })),
      types: { q: 'vec4u', k: 'vec4u', v: 'vec4u' },
      readOnly: ['q', 'k', 'v', 'counts'],
      overwrites: ['sums', 'totals'],
      uniforms: Object.freeze({ ...words, scale: { f32: scale ?? 1 / Math.sqrt(d) } }),
      workgroups: { count: heads * blocks, work: (heads * rows * m * (2 * d + e)) / UNITS_SPEED },
    };
    const counting = {
      code: `(given) => { ${keyCountCode(true)} return count; }`,
      constants: { m },
      dtype: 'int32' as const,
    };
    return { ...sizes, launch, counting };
  },
  calc([queries, keys, values, , length], outputs, context) {
    const { batch, heads, n, m, e, rows, launch, counting } = context.plan;
    /** Row-major, with a matrix of its own for each head of each batch. */
    const packed = ({ tensor, shape }: BufferArg, lines: number) => {
      const all = tensor.broadcastTo([...batch, ...shape.slice(-3)]).reshape([-1, ...shape.slice(-2)]);
      return padded(context, all, lines, shape.at(-1)!, false)[0];
    };
    const [sums, totals] = [e, 1].map((width) => context.empty([...batch, heads, rows, width], 'float32'));
    const [counts] = context.call(Map, [length ?? m], counting);
    const [q, k, v] = [packed(queries, rows), packed(keys, m), packed(values, m)];
    context.dispatch({ ...launch, buffers: { q, k, v, counts, sums: sums!, totals: totals! } });
    const asked = (x: Tensor) => x.slice(...batch.map(() => null), null, [0, n]);
    const dividing = { code: '(sum, total) => sum / (total === 0 ? 1 : total)', dtype: 'float16' } as const;
    context.calc(Map, [asked(sums!), asked(totals!)], outputs, dividing);
  },
});
