// Attention by the flash algorithm: a team makes the scores a block at a time, and never stores them.
import { BufferArg, kernel, sizeOf } from '@opyard/core';
import type { BufferArgs, ConfigOutput, DType, Device, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Tiles, Vectorize } from '../primitives/functions.js';
import { Attention, attentionSizes, keyCountCode } from './attention.js';

/** With fewer queries than this, a block's products would be mostly padding: each query gets teams of its own. */
const FEWEST_FOR_BLOCKS = 6;
/** The elements of the keys that a team takes in one step, for a single query. */
const STEP = 4096;

const within = (least: number, value: number, most: number) => Math.max(least, Math.min(value, most));
const nextPower = (value: number) => 2 ** Math.ceil(Math.log2(value));

/**
 * How many queries (`Q`) and keys (`K`) a block has, and among how many teams each query's keys are dealt out. That
 * takes a second pass, so it is done only where the queries alone would leave the device idle.
 */
function divisionOf({ batch, heads, n, m, d, e }: ReturnType<typeof attentionSizes>, { info }: Device) {
  const width = nextPower(Math.max(d, e, 1));
  const Q = n < FEWEST_FOR_BLOCKS ? 1 : within(16, Math.min(nextPower(n), 8192 / width), 64);
  const K = Q === 1 ? within(4, STEP / width, 64) : 64;
  const wanted = info.type === 'cpu' ? 8 : Q === 1 ? 1024 : 256;
  const [teams, steps] = [sizeOf(batch) * heads * Math.ceil(n / Q), Math.ceil(m / K)];
  return { Q, K, parts: within(1, Math.floor(wanted / teams), Q === 1 ? steps : steps >> 1) };
}

/** `top` is each query's greatest score so far. When it rises, what has been summed fades to match. */
function blocksCode(inputs: BufferArgs, T: DType, causal: boolean, single: boolean, split: boolean): string {
  const [mask, length] = [3, 4].map((i) => (inputs.has(i) ? inputs.at(i) : undefined));
  const [keys, stored] = [`${T}(k.tile([b, shared, j, 0], [K, D]))`, `${T}(v.tile([b, shared, j, 0], [K, E]))`];
  // A weight of 0 would not hide a NaN in the part of a cache that is not yet written.
  const values = length ? `where(build([K, 1], (c) => j + c < count), ${stored}, 0)` : stored;
  const [products, mixed] = single
    ? [`(query * ${keys}).sum({ axis: 1 }).reshape([1, K])`, `(p.T * ${values}).sum({ axis: 0, keepDims: true })`]
    : [`dot(query, ${keys}.T)`, `dot(p, ${values})`];
  const masking = 'mask.tile([b, h, i, j], [Q, K])';
  const seen = `build([Q, K], (r, c) => j + c < ${causal ? 'min(i + r + 1 + count - n, count)' : 'count'})`;
  const result = 'y / where(total === 0, 1, total)';
  return `(q, k, v, ${mask ? 'mask, ' : ''}${length ? 'length, ' : ''}[turn, h, i]) => {
    const n = q.shape[2], m = k.shape[2], shared = truncDivide(h, group);
    const b = ${split ? 'truncDivide(turn, parts)' : 'turn'}, row = { axis: 1, keepDims: true };
    const given = ${length ? (length.isScalar ? 'length' : 'length.at()') : 'm'};
    ${keyCountCode(length !== undefined)}
    const end = ${causal ? 'min(i + Q + count - n, count)' : 'count'};
    const query = ${T}(q.tile([b, h, i, 0], [Q, D])) * scale;
    let top = full([Q, 1], ${T === 'float64' ? -Number.MAX_VALUE : -3.4028234663852886e38}, '${T}');
    let total = zeros([Q, 1], '${T}'), y = zeros([Q, E], '${T}');
    for (let j = int32(${split ? '(turn - b * parts) * K' : 0}); j < end; j += ${split ? 'parts * K' : 'K'}) {
      const seen = ${seen}${mask?.dtype === 'bool' ? ` & ${masking}` : ''};
      const s = where(seen, ${products}${mask && mask.dtype !== 'bool' ? ` + ${T}(${masking})` : ''}, -Infinity);
      const next = maximum(top, s.max(row)), p = exp(s - next), fade = exp(top - next);
      [top, total, y] = [next, total * fade + p.sum(row), y * fade + ${mixed}];
    }
    return ${split ? '[y, where(arange(2) === 0, top, total)]' : result};
  }`;
}

const JOIN = `(y, top, total) => {
  const fade = exp(top - top.max()), all = (total * fade).sum();
  return (y * fade).sum({ axis: 0 }) / (all === 0 ? 1 : all);
}`;

function planOf(inputs: BufferArgs, dtype: DType, config: ConfigOutput<typeof Attention.config>, device: Device) {
  const sizes = attentionSizes(inputs.at(0), inputs.at(1), inputs.at(2));
  const { batch, heads, keyHeads, n, d, e } = sizes;
  const { Q, K, parts } = divisionOf(sizes, device);
  const [T, turns] = [workingDType(dtype), sizeOf(batch) * parts];
  const widths = parts > 1 ? [e, 2] : [e];
  const blocks = {
    code: blocksCode(inputs, T, config.causal, Q === 1, parts > 1),
    shapes: widths.map((width) => [turns, heads, n, width]),
    tiles: widths.map((width) => [1, 1, Q, width]),
    sizes: { Q, K, D: d, E: e },
    constants: { scale: config.scale ?? 1 / Math.sqrt(d), group: heads / keyHeads, parts },
    dtype: parts > 1 ? T : dtype,
  };
  return { sizes, parts, blocks, join: { signature: '(p,e),(p,1),(p,1)->(e)', code: JOIN, dtype } };
}

const flash = kernel(Attention, 'any', {
  handles: HANDLES_ALL,
  plan: (inputs, outputs, { config, device }) => planOf(inputs, outputs.at(0).dtype, config, device),
  calc(inputs, outputs, { plan: { sizes, parts, blocks, join }, call, calc }) {
    const [y, { batch, heads, n, m, e }] = [outputs.at(0), sizes];
    if (y.size === 0) return;
    const count = sizeOf(batch);
    /** With one axis for the whole batch. */
    const stacked = (x: Tensor, last = [1, 1, 1, ...x.shape].slice(-3)) =>
      x.shape.length === 4 && batch.length === 1 && x.shape[0] === count
        ? x
        : x.broadcastTo([...batch, ...last]).reshape([count, ...last]);
    const args = [
      ...[0, 1, 2].map((i) => stacked(inputs.at(i).tensor)),
      ...(inputs.has(3) ? [stacked(inputs.at(3).tensor).broadcastTo([count, heads, n, m])] : []),
      ...(inputs.has(4) ? [inputs.at(4)] : []),
    ];
    if (parts > 1) {
      const [sums, scales] = call(Tiles, args, blocks).map((each) => {
        const apart = each.reshape([...batch, parts, heads, n, each.shape[3]!]);
        return apart.transpose([...batch.keys(), ...[1, 2, 0, 3].map((axis) => batch.length + axis)]);
      });
      const field = (i: number) => scales!.slice(...y.shape.map(() => null), [i, i + 1]);
      return calc(Vectorize, [sums!, field(0), field(1)], outputs, join);
    }
    // Several batch axes of a strided output may not merge into one.
    if (batch.length > 1 && !y.layout.contiguous)
      return calc('Copy', [call(Tiles, args, blocks)[0].reshape(y.shape)], outputs);
    calc(Tiles, args, [new BufferArg(y.tensor.reshape([count, heads, n, e]), y.mode)], blocks);
  },
});

/** Attention, with its portable kernel. */
export const attention = { functions: { Attention }, kernels: [flash] } satisfies FunctionGroup;
