// A thin product has a few rows of x and many weights. Memory limits it, so the weights are read once, where they lie.
import type { KernelContext, Tensor } from '@opyard/core';
import { copyInto } from '../../../movement/parts.js';
import type { Stored } from '../../thin.js';

type Context = Pick<KernelContext, 'calc' | 'empty'>;

/** Writes y [rows, n] from x [rows, k], both contiguous float32. */
export type Multiply = (x: Tensor, weights: readonly Tensor[], y: Tensor, context: Context) => void;

/** A product with float weights. */
export interface Floats {
  readonly stored: Stored;
  readonly rows: number;
  readonly n: number;
  readonly k: number;
  /** From one dense line of the weights to the next, in elements. */
  readonly stride: number;
}

const isPlain = (x: Tensor) => x.dtype === 'float32' && x.layout.contiguous;

/** Runs a product on any views x [..., k] and y [..., n]. They are small, so they may be copied. */
export function multiplyViews(
  multiply: Multiply,
  x: Tensor,
  weights: readonly Tensor[],
  y: Tensor,
  context: Context,
): void {
  const [plainX, plainY] = [x, y].map((each) => (isPlain(each) ? each : context.empty(each.shape, 'float32'))) as [
    Tensor,
    Tensor,
  ];
  const asRows = (each: Tensor) => (each.shape.length === 2 ? each : each.reshape([-1, each.shape.at(-1)!]));
  if (plainX !== x) copyInto(context.calc, x, plainX);
  multiply(asRows(plainX), weights, asRows(plainY), context);
  if (plainY !== y) copyInto(context.calc, plainY, y);
}
