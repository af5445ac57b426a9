// Plans and runs the tiled product, for MatMul and the convolutions.
import { BoundedCache, BufferArg, bytesOf, extentOf } from '@opyard/core';
import type { BufferArgs, ContextTypes, DType, KernelContext, Tensor } from '@opyard/core';
import { fitsBindings, indented, wordUniforms, type GpuTraits, type Launch } from '@opyard/gpu';
import { productShader, type Product } from './shader.js';
import { chooseTiling, type Sizes } from './tiling.js';

/** What a product needs of its kernel's context. */
export type Context = Pick<KernelContext<object>, 'call' | 'calc' | 'empty' | 'config'> & ContextTypes['gpu'];

/** The bytes of a binding that reaches all of an argument from the start of its buffer, at 4 or more an element. */
export function reachOf({ layout }: BufferArg): number {
  const end = Math.max(layout.size, extentOf(layout.offset, layout.shape, layout.strides)[1] + 1);
  return end * Math.max(4, bytesOf(layout.dtype));
}

/**
 * Runs a product of two inputs on tensors of `dtype`, converting on the way in and out. An output that is a view beyond
 * the reach of a binding gets a temporary too.
 */
export function computeIn(
  dtype: DType,
  inputs: BufferArgs,
  outputs: BufferArgs,
  context: Context,
  run: (a: Tensor, b: Tensor, result: BufferArg) => void,
): void {
  const output = outputs.at(0);
  const [a, b] = inputs.all.map((x) => (x.dtype === dtype ? x.tensor : context.call('Cast', [x], { dtype })[0]));
  const direct = output.dtype === dtype && fitsBindings(context.gpu, reachOf(output)) === true;
  const result = direct ? output : new BufferArg(context.empty(output.shape, dtype));
  run(a!, b!, result);
  if (result !== output) context.calc('Cast', [result], [output], { dtype: output.dtype });
}

/** Integers have no fused multiply-add, and some GPUs multiply them in halves. */
const INTEGER_WORK = 3;

const shaders = new BoundedCache<string, string>(256);

/** How many parts a product's sums are cut into, and its launch once it is known where their results go. */
export function planProduct(sizes: Sizes, gpu: GpuTraits) {
  const { tiling, terms } = chooseTiling(sizes, gpu);
  const parts = Math.max(1, Math.ceil(sizes.k / terms));
  const [down, across] = [Math.ceil(sizes.m / tiling.rows), Math.ceil(sizes.n / tiling.columns)];
  const count = down * across * parts * sizes.batches;
  const work = (count * tiling.rows * tiling.columns * (terms + 2 * tiling.depth)) / tiling.speed;
  const counts = { ...sizes, terms, parts, tiles_down: down, tiles_across: across };

  function launch(product: Product, uniforms: Readonly<Record<string, number>>): Launch {
    const type = (name: 'a' | 'b' | 'c') => (product[name].vector ? `vec4<${product.element}>` : product.element);
    return {
      wgsl: shaders.get(JSON.stringify([product, tiling]), () => indented(productShader(product, tiling))),
      types: { a: type('a'), b: type('b'), c: type('c') },
      readOnly: ['a', 'b'],
      uniforms: wordUniforms({ ...counts, ...uniforms }),
      workgroups: { count, work: product.element === 'f32' ? work : INTEGER_WORK * work },
    };
  }
  return { parts, depth: tiling.depth, launch };
}

/** Runs launches that write `output`, or, with several parts, a stack of partial results that is then summed into it. */
export function runInParts(
  context: Context,
  parts: number,
  output: BufferArg,
  run: (c: Tensor | BufferArg) => void,
): void {
  if (parts === 1) return run(output);
  const partials = context.empty([parts, ...output.shape], output.dtype);
  run(partials);
  context.calc('Sum', [partials], [output], { axis: 0, dtype: output.dtype });
}
