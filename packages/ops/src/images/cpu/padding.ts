// Stencils run on a copy of the image with its border around it, where every tap is one load at a fixed distance.
import { bytesOf, type KernelContext, type Tensor } from '@opyard/core';
import { add, load, mul, op, select } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Instruction } from '@opyard/cpu';
import { launchOn } from '../../cpu-tensors.js';
import { asVolume, type Border, type Volume } from '../image.js';
import { VECTOR, writeRun } from './vectors.js';

/** What a stencil's code differs by. Its functions are declared once, and get the whole of it as their last argument. */
export interface StencilCode<Self> {
  readonly unroll: number;
  /** Changes each vector of pixels on its way into the copy. */
  readonly encode?: (pixels: Expr, code: Self) => Expr;
  /** Emits some vectors of results. The word `taps` points to the distances of their taps from `origin`. */
  readonly results: (fn: FunctionBuilder, origin: Expr, vectors: number, code: Self) => Expr[];
}

/** A computation on the pixels at fixed offsets from each one. */
export interface Stencil<Code> {
  readonly code: Code;
  readonly border: Border;
  readonly offsets: readonly Volume[];
  /** A value for each offset, at the word `weights`. */
  readonly weights?: Tensor;
  /** About how many operations each offset costs. */
  readonly cost: number;
}

interface Variant<Code> {
  /** The bytes of a pixel. */
  readonly size: number;
  readonly code: Code;
}

/** The position that each one of a padded axis is copied from, or -1 for zero. */
function sourcesOf(length: number, radius: number, border: Border): number[] {
  return Array.from({ length: length + 2 * radius }, (_, padded) => {
    const i = padded - radius;
    if (border === 'nearest') return Math.min(Math.max(i, 0), length - 1);
    if (border === 'constant') return i >= 0 && i < length ? i : -1;
    const turn = Math.max(i, -1 - i) % (2 * length);
    return Math.min(turn, 2 * length - 1 - turn);
  });
}

function emitPadding<Code extends StencilCode<Code>>(fn: FunctionBuilder, { size, code }: Variant<Code>): void {
  const [width, margin, paddedWidth] = [fn.word('width'), fn.word('margin'), fn.word('paddedWidth')];
  const sourceOf = (axis: string, i: Expr) => fn.let(load('i32.load', add(fn.word(axis), mul(i, 4))));
  const encoded = (pixels: Expr, real: Expr) => {
    const value = fn.let(op('v128.and', pixels, op('i32x4.splat', op('i32.sub', 0, real))));
    return code.encode?.(value, code) ?? value;
  };
  fn.for(fn.from, fn.to, 1, (row) => {
    const [z, y] = fn.unravel(row, [0, fn.word('paddedHeight')]).map((i, axis) => sourceOf(['zs', 'ys'][axis]!, i));
    const real = fn.let(op('i32.ge_s', op('i32.or', z!, y!), 0));
    const line = select(real, add(mul(z!, fn.word('height')), y!), 0);
    const source = fn.let(add(fn.word('image'), mul(mul(line, width), size)));
    const target = fn.let(add(fn.word('padded'), mul(mul(row, paddedWidth), size)));
    const middle = { target: fn.let(add(target, mul(margin, size))), bytes: fn.let(mul(width, size)), unroll: 1 };
    writeRun(fn, middle, (_, done) => [encoded(load('v128.load', add(source, done)), real)]);
    fn.for(0, add(margin, margin), 1, (k) => {
      const column = fn.let(select(op('i32.lt_u', k, margin), k, add(k, width)));
      const x = sourceOf('xs', column);
      const inside = fn.let(op('i32.ge_s', x, 0));
      const value = encoded(load('v128.load', add(source, mul(mul(x, inside), size))), op('i32.and', real, inside));
      fn.store(`v128.store${8 * size}_lane` as Instruction, add(target, mul(column, size)), value, 0, 0);
    });
  });
}

function emitStencil<Code extends StencilCode<Code>>(fn: FunctionBuilder, { size, code }: Variant<Code>): void {
  const bytes = fn.let(mul(fn.word('width'), size));
  fn.for(fn.from, fn.to, 1, (row) => {
    const [z, y] = fn.unravel(row, [0, fn.word('height')]);
    const line = add(mul(z!, fn.word('paddedHeight')), y!);
    const source = fn.let(add(fn.word('padded'), mul(mul(line, fn.word('paddedWidth')), size)));
    const target = fn.let(add(fn.word('results'), mul(row, bytes)));
    writeRun(fn, { target, bytes, unroll: code.unroll }, (vectors, done) =>
      code.results(fn, fn.let(add(source, done)), vectors, code),
    );
  });
}

/** Emits a loop over a stencil's taps. `body` gets a tap's vectors, and four times its number. */
export function eachTap(
  fn: FunctionBuilder,
  origin: Expr,
  body: (vector: (i: number) => Expr, at: Expr) => void,
): void {
  fn.for(0, fn.word('tapBytes'), 4, (at) => {
    const address = fn.let(add(origin, load('i32.load', add(fn.word('taps'), at))));
    body((i) => load('v128.load', address, VECTOR * i), at);
  });
}

/** Runs a stencil between images of one dtype. */
export function runStencil<Code extends StencilCode<Code>>(
  stencil: Stencil<Code>,
  image: Tensor,
  results: Tensor,
  context: KernelContext<object, unknown>,
) {
  if (image.size === 0) return;
  const { code, border, offsets, weights, cost } = stencil;
  const volume = asVolume(image.shape);
  const radii = volume.map((_, axis) => offsets.reduce((most, offset) => Math.max(most, Math.abs(offset[axis]!)), 0));
  const sources = volume.map((length, axis) => sourcesOf(length, radii[axis]!, border));
  const padded = context.empty(
    sources.map(({ length }) => length),
    image.dtype,
  );
  const [paddedDepth, paddedHeight, paddedWidth] = asVolume(padded.shape);
  const [depth, height, width] = volume;
  const size = bytesOf(image.dtype);
  const distanceOf = (offset: Volume) =>
    size * offset.reduce((sum, i, axis) => sum + (i + radii[axis]!) * padded.strides[axis]!, 0);
  const [zs, ys, xs, taps] = [...sources, offsets.map(distanceOf)].map((table) =>
    context.tensor(Int32Array.from(table)),
  );

  const tensors = { image, padded, results, zs: zs!, ys: ys!, xs: xs!, taps: taps!, weights: weights ?? taps! };
  const words = { height, width, paddedHeight, paddedWidth, margin: radii[2]!, tapBytes: 4 * offsets.length };
  const run = (tasks: number, work: number, emit: typeof emitStencil<Code>) =>
    launchOn(context.device, tensors, { words, tasks, work, emit, variant: { size, code } });
  run(paddedDepth * paddedHeight, padded.size, emitPadding);
  run(depth * height, image.size * offsets.length * cost, emitStencil);
}
