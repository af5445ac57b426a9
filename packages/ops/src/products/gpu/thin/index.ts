// The kernels of MatMul and QuantizedMatMul for thin products.
import { BufferArg, kernel, sizeOf, type Kernel, type Tensor } from '@opyard/core';
import { fitsBindings, type GpuTraits } from '@opyard/gpu';
import { bytesReached } from '../../../layout-words.js';
import { MatMul, QuantizedMatMul } from '../../functions.js';
import { MAX_ROWS, NOT_THIN, thinFormOf, turned, isStored, type Stored } from '../../thin.js';
import type { ProductLaunch } from '../epilogue.js';
import { isAllFloat32, reachOf, runInParts, type Context } from '../product.js';
import { planThin, type ThinSizes } from './plan.js';
import { FLOAT_FORMATS, codesFormat } from './weights.js';

/** Fewer terms would leave most threads idle. More would leave each too long a sum to be accurate. */
const TERMS = { least: 128, most: 2 ** 17 };
/** Rows and results of half precision take a launch each to convert, which only so many weights repay. */
const LEAST_FOR_HALVES = 2 ** 20;

/** Whether the shader can read the rows where they are, and write the results so. */
const isReady = ({ dtype, layout }: BufferArg) => dtype === 'float32' && layout.contiguous && layout.offset % 4 === 0;

/** True, or why a product of these sizes is not for the shader. */
function suits({ m, n, k }: ThinSizes, x: BufferArg, weights: readonly BufferArg[], gpu: GpuTraits): true | string {
  if (k < TERMS.least || k > TERMS.most) return `it is for sums of ${TERMS.least} to ${TERMS.most} terms`;
  if (x.dtype !== 'float32' && m * n * k < LEAST_FOR_HALVES) return 'the product is too small to convert its rows for';
  return fitsBindings(gpu, reachOf(x), 4 * m * n, ...weights.map(({ layout }) => bytesReached(layout)));
}

/** How the rows and the results are reached: in place, or else through float32 temporaries. */
function passageOf(x: BufferArg, turnsX: boolean, y: BufferArg, gpu: GpuTraits) {
  const [copiesX, copiesY] = [turnsX || !isReady(x), !isReady(y) || fitsBindings(gpu, reachOf(y)) !== true];
  const places = { a_offset: copiesX ? 0 : x.layout.offset / 4, c_offset: copiesY ? 0 : y.layout.offset };
  return { turnsX, copiesX, copiesY, add: !copiesY && y.mode === 'add', places };
}

type Plan = ReturnType<typeof passageOf> & { readonly launch: ProductLaunch };

function multiply(x: Tensor, weights: Record<string, Tensor>, y: BufferArg, context: Context & { plan: Plan }): void {
  const { plan, empty, calc } = context;
  const rows = plan.turnsX ? turned(x) : x;
  const a = plan.copiesX ? empty(rows.shape, 'float32') : rows;
  if (plan.copiesX) calc('Cast', [rows], [a], { dtype: 'float32' });
  const c = plan.copiesY ? new BufferArg(empty(y.shape, 'float32')) : y;
  runInParts(context, 1, c, (run) => run(plan.launch, { a, ...weights }, true));
  if (plan.copiesY) calc('Cast', [c], [y], { dtype: y.dtype });
}

const floats = kernel(MatMul, 'gpu', {
  name: 'wgsl-thin',
  priority: 2,
  handles: { strided: true, add: true, wholeOutput: true },
  takesEpilogue: isAllFloat32,
  accepts(inputs, config, { outputs, gpu }) {
    if (![...inputs, ...outputs].every(({ dtype }) => isStored(dtype))) return 'it is for floats of up to 32 bits';
    const form = thinFormOf(inputs, config);
    if (!form) return NOT_THIN;
    const [{ rows: m, n, k, stride }, x, w] = [form.product, inputs[1 - form.side]!, inputs[form.side]!];
    if (form.side === 0 && x.shape.length > 2) return 'a batch of columns must be on the left';
    const { count } = FLOAT_FORMATS[w.dtype as Stored];
    if (k % 4 !== 0 || [w.layout.offset, stride, form.isAlong ? k : n].some((each) => each % count !== 0))
      return `it needs sums of whole fours, and lines of the matrix that are whole vectors of ${count}`;
    return suits({ m, n, k }, x, [w], gpu);
  },
  plan(inputs, [y], { config, gpu }) {
    const { side, product, isAlong, turnsX } = thinFormOf(inputs.all, config)!;
    const [{ rows: m, n, k, stride }, x, w] = [product, inputs.at(1 - side), inputs.at(side)];
    const [format, passage] = [FLOAT_FORMATS[w.dtype as Stored], passageOf(x, turnsX && m > 1, y, gpu)];
    const places = {
      ...passage.places,
      b_offset: w.layout.offset / format.count,
      b_stride: stride / format.count,
      ...(side === 1 ? { c_row: n, c_column: 1 } : { c_row: 1, c_column: m }),
    };
    return { ...passage, side, launch: planThin({ format, isAlong, add: passage.add }, { m, n, k }, places, gpu) };
  },
  calc(inputs, [y], context) {
    const { side } = context.plan;
    multiply(inputs.at(1 - side).tensor, { b: inputs.at(side).tensor }, y, context);
  },
});

const sizesOf = (x: BufferArg, scales: BufferArg) => ({
  m: sizeOf(x.shape.slice(0, -1)),
  n: scales.shape[0]!,
  k: x.shape.at(-1)!,
});

const codes = kernel(QuantizedMatMul, 'gpu', {
  name: 'wgsl-thin',
  handles: { wholeOutput: true },
  takesEpilogue: (_, [y]) => y.dtype === 'float32',
  accepts([x, words, scales, zeros], { bits, block }, { gpu }) {
    const tables = zeros ? [scales, zeros] : [scales];
    if (![x, ...tables].every(({ dtype }) => isStored(dtype))) return 'it is for floats of up to 32 bits';
    const sizes = sizesOf(x, scales);
    if (sizes.m < 1 || sizes.m > MAX_ROWS || sizes.n === 0) return `it takes 1 to ${MAX_ROWS} rows`;
    if (block % 8 !== 0 || words.layout.offset % bits !== 0) return 'it reads the codes of a block in eights';
    return suits(sizes, x, [words, ...tables], gpu);
  },
  plan(inputs, [y], { config: { bits, block }, gpu }) {
    const [x, words, scales, zeros] = inputs;
    const [sizes, passage] = [sizesOf(x, scales), passageOf(x, false, y, gpu)];
    const places = {
      ...passage.places,
      // Eight codes take as many bytes as one has bits.
      b_offset: words.layout.offset / bits,
      b_stride: sizes.k / 8,
      scales_offset: scales.layout.offset,
      zeros_offset: zeros?.layout.offset ?? 0,
      blocks: sizes.k / block,
      block_steps: block / 8,
      c_row: sizes.n,
      c_column: 1,
    };
    const format = codesFormat(bits, zeros ? 0 : 2 ** (bits - 1));
    const tables = inputs.all.slice(2).map(({ dtype }) => dtype as Stored);
    return { ...passage, launch: planThin({ format, isAlong: true, tables, add: false }, sizes, places, gpu) };
  },
  calc([x, words, scales, zeros], [y], context) {
    multiply(x.tensor, { b: words.tensor, scales: scales.tensor, ...(zeros && { zeros: zeros.tensor }) }, y, context);
  },
});

export default [floats, codes] satisfies Kernel[];
