import { BufferArg, Layout, kernel, resultType, simplify, sizeOf } from '@opyard/core';
import type { ConfigOutput, DType, Tensor } from '@opyard/core';
import { fitsBindings, type GpuTraits } from '@opyard/gpu';
import { MatMul, asMatrices } from '../matmul.js';
import type { ProductLaunch } from './epilogue.js';
import { multiplyOnUnits } from './matrix-units.js';
import { computeIn, isAllFloat32, planProduct, reachOf, runInParts, type Context } from './product.js';
import type { Factor, Product } from './shader.js';

/** A smaller product is bound by memory and would leave most of a tile empty: the portable reduction is the faster. */
const FEWEST = { lines: 4, results: 100 };

/** The dtype that the tiled product computes each result dtype in. Integers wrap, so 32 bits serve the narrower too. */
const COMPUTED_IN: Partial<Record<DType, DType>> = {
  float16: 'float32',
  bfloat16: 'float32',
  float32: 'float32',
  int8: 'int32',
  int16: 'int32',
  int32: 'int32',
  uint8: 'uint32',
  uint16: 'uint32',
  uint32: 'uint32',
};

/** A stack of matrices with evenly spaced batches, as its offset and strides; undefined if they are not even. */
function stackOf({ shape, strides, offset }: Layout) {
  const operand = { role: 'input', slot: 0, cell: 'uint32', offset, strides: strides.slice(0, -2), step: 0 } as const;
  const batches = simplify({ shape: shape.slice(0, -2), operands: [operand] }).operands[0]!.strides;
  const [row, column] = strides.slice(-2) as [number, number];
  return batches.length > 1 ? undefined : { offset, batch: batches[0] ?? 0, row, column };
}

const inVectors = (...values: number[]) => values.every((value) => value % 4 === 0);

/** A strided matrix as a factor of `lines` lines and `terms` terms. */
export function stridedFactor(
  name: 'a' | 'b',
  element: Product['element'],
  { offset, batch, line, term }: Readonly<Record<'offset' | 'batch' | 'line' | 'term', number>>,
  [lines, terms]: readonly [number, number],
): [Factor, Record<string, number>] {
  const dense = Math.abs(term) < Math.abs(line) ? 'terms' : 'lines';
  const vector =
    dense === 'lines'
      ? line === 1 && inVectors(offset, batch, term, lines)
      : term === 1 && inVectors(offset, batch, line, terms);
  const wgsl = `
    fn ${name}_line(index: u32, batch: u32) -> u32 {
      return (uniforms.${name}_offset + batch * uniforms.${name}_batch + index * uniforms.${name}_line)${vector ? ' / 4u' : ''};
    }
    fn ${name}_term(first: u32, within: u32) -> u32 { return ${vector ? `u32(i32((first + within) * uniforms.${name}_term) >> 2u)` : `(first + within) * uniforms.${name}_term`}; }
    fn ${name}_at(line: u32, term: u32) -> ${vector ? `vec4<${element}>` : element} { return ${name}[line + term]; }`;
  return [
    { wgsl, dense, vector },
    { [`${name}_offset`]: offset, [`${name}_batch`]: batch, [`${name}_line`]: line, [`${name}_term`]: term },
  ];
}

/** The WGSL of a result with evenly spaced columns and batches. */
export const STRIDED_RESULT = `
  fn c_column(index: u32, batch: u32) -> u32 {
    return uniforms.c_offset + batch * uniforms.c_batch + index * uniforms.c_column;
  }`;

function plan(a: Layout, b: Layout, y: Layout, add: boolean, gpu: GpuTraits): { parts: number; launch: ProductLaunch } {
  const [m, n, k] = [y.shape.at(-2)!, y.shape.at(-1)!, a.shape.at(-1)!];
  const { parts, launch } = planProduct({ batches: sizeOf(y.shape.slice(0, -2)), m, n, k }, gpu);
  const element = y.dtype === 'float32' ? 'f32' : 'u32';
  const [left, right, out] = [stackOf(a)!, stackOf(b)!, stackOf(parts > 1 ? new Layout(y.dtype, y.shape) : y)!];
  const [first, ofA] = stridedFactor('a', element, { ...left, line: left.row, term: left.column }, [m, k]);
  const [second, ofB] = stridedFactor('b', element, { ...right, line: right.column, term: right.row }, [n, k]);
  const c = {
    wgsl: STRIDED_RESULT,
    add: add && parts === 1,
    vector: out.column === 1 && inVectors(out.offset, out.batch, out.row, n),
  };
  const ofC = { c_offset: out.offset, c_batch: out.batch, c_row: out.row, c_column: out.column, c_part: y.size };
  return { parts, launch: launch({ element, a: first, b: second, c }, { ...ofA, ...ofB, ...ofC }, !c.add) };
}

/** What a kernel works out on its first run for one set of layouts. */
interface Memo {
  planned?: ReturnType<typeof plan>;
  /** True if the launch reads and writes the arguments where they are, so no views need be made for it. */
  inPlace?: boolean;
}

function run(context: Context, { parts, launch }: ReturnType<typeof plan>, a: Tensor, b: Tensor, y: BufferArg): void {
  runInParts(context, parts, y, (multiplyBy) => multiplyBy(launch, { a, b }, true));
}

function multiply(context: Context, memo: Memo, given: readonly [Tensor, Tensor], y: BufferArg): void {
  const [a, b] = given.map((x) => (stackOf(x.layout) ? x : context.call('Copy', [x])[0])) as [Tensor, Tensor];
  const c = stackOf(y.layout) ? y : new BufferArg(context.empty(y.shape, y.dtype));
  memo.planned ??= plan(a.layout, b.layout, c.layout, c.mode === 'add', context.gpu);
  memo.inPlace = a === given[0] && b === given[1] && c === y;
  run(context, memo.planned, a, b, c);
  if (c !== y) context.calc('Copy', [c], [y]);
}

/** True, or why the tiled product is not for a MatMul of these shapes. */
export function suitsTiles(
  [a, b]: readonly [BufferArg, BufferArg],
  config: ConfigOutput<typeof MatMul.config>,
): true | string {
  if (a.size === 0 || b.size === 0) return 'there is nothing to multiply';
  const [m, n] = MatMul.infer([a, b], config)[0]!.shape.slice(-2) as [number, number];
  const thin = Math.min(a.shape.length, b.shape.length) < 2 || Math.min(m, n) < FEWEST.lines || m * n < FEWEST.results;
  return !thin || 'the result is too thin for tiles';
}

/** The tiled product, for results of at most 32 bits. */
export const tiledMatMul = kernel(MatMul, 'gpu', {
  name: 'wgsl',
  handles: { strided: true, add: true, wholeOutput: true },
  accepts(inputs, config, { outputs, gpu }) {
    if (!COMPUTED_IN[resultType(...inputs)]) return 'it computes in 32 bits';
    const suits = suitsTiles(inputs, config);
    return suits === true ? fitsBindings(gpu, ...inputs.map(reachOf), 4 * sizeOf(outputs[0]!.shape)) : suits;
  },
  takesEpilogue: isAllFloat32,
  plan: (): Memo => ({}),
  calc(inputs, outputs, context) {
    if (inputs.all.every(({ dtype }) => dtype === 'float16')) {
      const { tensor, mode } = outputs.at(0);
      const [left, right, y] = asMatrices(inputs.at(0).tensor, inputs.at(1).tensor, tensor, context.config);
      if (multiplyOnUnits(context, left, right, new BufferArg(y, mode))) return;
    }
    computeIn(COMPUTED_IN[outputs.at(0).dtype]!, inputs, outputs, context, (a, b, result) => {
      if (context.plan.inPlace) return run(context, context.plan.planned!, a, b, result);
      const [left, right, y] = asMatrices(a, b, result.tensor, context.config);
      multiply(context, context.plan, [left, right], new BufferArg(y, result.mode));
    });
  },
});
