// The typed trees of the primitives. They depend on types only: shapes and scalars come with each call.
import type { ValueType } from '../check/values.js';
import type { WeakType } from '../dtype/promotion.js';
import type { DType } from '../dtype/table.js';
import type { CallValues, Known } from './known.js';
import { printLambda } from './print.js';
import type { Lambda, Local } from './tree.js';

/** How code sees an input: one element at a time, as a whole tensor, as a tile of its last axes, or as one scalar. */
export type InputType =
  | { readonly as: 'element'; readonly dtype: DType }
  | { readonly as: 'tensor'; readonly dtype: DType; readonly rank: number }
  | { readonly as: 'tile'; readonly dtype: DType; readonly axes: readonly (string | number)[] }
  | { readonly as: 'scalar'; readonly type: WeakType | 'bool'; readonly big?: boolean };

/** Where an input of a function comes from: an element of an argument, or the position along an axis. */
export interface Origin {
  readonly from: 'input' | 'output' | 'position';
  readonly index: number;
}

/** A power that has been typed as an integer, which is right only for calls in which its exponent is not negative. */
export interface WholePower {
  readonly site: string;
  readonly exponent: Local | Known;
}

interface Tree {
  /** The dtype of each output. */
  readonly dtypes: readonly DType[];
  /** Those of the inputs of its first function. */
  readonly origins: readonly Origin[];
  readonly wholePowers: readonly WholePower[];
}

/** The code of a Map or a Generate. */
export interface ElementwiseTree extends Tree {
  readonly kind: 'elementwise';
  readonly lambdas: { readonly code: Lambda };
}

/** The code of a Reduce or a Scan. What `load` gives is the accumulator; `combine` takes an earlier and a later one. */
export interface FoldTree extends Tree {
  readonly kind: 'fold';
  readonly accumulator: ValueType;
  /** Those of the inputs that `store` has after the accumulator. */
  readonly stored: readonly Origin[];
  readonly lambdas: {
    readonly load: Lambda;
    readonly combine: Lambda;
    readonly store: Lambda;
    readonly identity?: Lambda;
  };
}

/**
 * The code of a Vectorize, a Tiles or an Accumulate. For the last, its outputs are the indices and the value of each
 * contribution in turn, and for the others a tile or a scalar for each output.
 */
export interface TileTree extends Tree {
  readonly kind: 'tiles';
  readonly lambdas: { readonly code: Lambda };
  /** What its types assume of the lengths that come with a call. */
  readonly assumptions: readonly ((call: CallValues) => boolean)[];
}

/** The checked code of one call of a primitive. */
export type TypedTree = ElementwiseTree | FoldTree | TileTree;

/** A typed tree, as text. */
export function printTree({ lambdas }: TypedTree): string {
  return Object.entries(lambdas)
    .map(([name, lambda]) => printLambda(name, lambda))
    .join('\n');
}
