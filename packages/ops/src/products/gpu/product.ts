// Plans and runs the tiled product, for MatMul and the convolutions.
import { BoundedCache, BufferArg, bytesOf, extentOf } from '@opyard/core';
import type { BufferArgs, ContextTypes, DType, KernelContext, Tensor } from '@opyard/core';
import { epilogueCode, fitsBindings, indented, wordUniforms, type GpuTraits } from '@opyard/gpu';
import { finishOf, type ProductLaunch } from './epilogue.js';
import { productShader, type Product } from './shader.js';
import { chooseTiling, type Sizes } from './tiling.js';

/** What a product needs of its kernel's context. */
export type Context = Pick<KernelContext<object>, 'call' | 'calc' | 'empty' | 'config' | 'epilogue'> &
  ContextTypes['gpu'];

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

  /** With `isAll`, no other launch writes `c`, which then need not be cleared. */
  function launch(product: Product, uniforms: Readonly<Record<string, number>>, isAll = true): ProductLaunch {
    const type = (name: 'a' | 'b' | 'c') => (product[name].vector ? `vec4<${product.element}>` : product.element);
    return {
      wgsl: shaders.get(JSON.stringify([product, tiling]), () => indented(productShader(product, tiling))),
      types: { a: type('a'), b: type('b'), c: type('c') },
      readOnly: ['a', 'b', ...(product.finish?.axes.map((_, k) => `e${k}`) ?? [])],
      overwrites: isAll ? ['c'] : [],
      uniforms: wordUniforms({ ...counts, ...uniforms }),
      workgroups: { count, work: product.element === 'f32' ? work : INTEGER_WORK * work },
      finished(code, output) {
        const added = finishOf(code, output, uniforms['c_row']!);
        return launch({ ...product, finish: added.finish }, { ...uniforms, ...added.uniforms }, isAll);
      },
    };
  }
  return { parts, depth: tiling.depth, launch };
}

/** For the `takesEpilogue` of a kernel that ends in {@link runInParts}. */
export const isAllFloat32 = (inputs: BufferArgs, outputs: BufferArgs): boolean =>
  outputs.at(0).size > 0 && [...inputs.all, ...outputs.all].every(({ dtype }) => dtype === 'float32');

/** Dispatches a launch on the buffers that it reads. */
type Multiply = (launch: ProductLaunch, factors: Readonly<Record<string, Tensor>>, strided?: boolean) => void;

/** Whether a shader with `others` buffers can bind an epilogue's inputs too. */
const canBind = (gpu: GpuTraits, inputs: readonly BufferArg[], others: number) =>
  others + inputs.filter(({ isScalar }) => !isScalar).length <= gpu.limits.maxStorageBuffersPerShaderStage &&
  fitsBindings(gpu, ...inputs.map(reachOf)) === true;

/**
 * Runs launches that write `output`, or, with several parts, a stack of partial results that is then summed into it.
 * With an epilogue there is one launch, and the last step applies it.
 */
export function runInParts(
  context: Context,
  parts: number,
  output: BufferArg,
  run: (multiply: Multiply) => void,
): void {
  const { epilogue } = context;
  const c = parts === 1 ? output : context.empty([parts, ...output.shape], output.dtype);
  const given = epilogue?.inputs ?? [];
  let finished = !epilogue;
  run((launch, factors, strided = false) => {
    const fits =
      epilogue && parts === 1 && launch.finished && canBind(context.gpu, given, Object.keys(factors).length + 1);
    const code = fits && epilogueCode(epilogue, output);
    if (!code) return context.dispatch({ buffers: { c, ...factors }, strided, ...launch });
    // An operand is bound from the start of its storage, and the factors as the launch expects.
    const whole = code.tensors.map((tensor, k) => [`e${k}`, tensor] as const);
    context.dispatch({
      ...launch.finished(code, output.layout),
      buffers: { c, ...factors, ...Object.fromEntries(whole) },
      strided: strided || whole.map(([name]) => name),
    });
    finished = true;
  });
  if (parts === 1) return finished ? undefined : context.calc('Map', [output, ...given], [output], epilogue!.config);
  if (!epilogue) return context.calc('Sum', [c], [output], { axis: 0, dtype: output.dtype });
  const { code: store, ...settings } = epilogue.config;
  const sum = { code: '(a, b) => a + b', axis: 0, commutative: true, store, stored: given.length };
  context.calc('Reduce', [c, ...given], [output], { ...settings, ...sum });
}
