import type { Node } from 'acorn';
import { OpyardError } from '../errors.js';
import type { Pass } from './compilation.js';
import type { Block, Register } from './ir.js';
import type { NameUse } from './names.js';
import type { Scope } from './scope.js';
import type { Source } from './source.js';
import type { Value } from './values.js';

/**
 * The IR has no jumps, which suits SIMD lanes. So `return`, `break` and `continue` set flags instead: `skip` to
 * pass over the rest of a function or of one turn of a loop, and `stop` to end a loop.
 */
export interface Exit {
  readonly skip: Register;
  readonly stop?: Register;
}

/** Where in a function the compiler is. */
export interface Frame {
  readonly pass: Pass;
  readonly source: Source;
  readonly scope: Scope;
  readonly names: NameUse;
  /** The function's flags, then those of each loop around this place. */
  readonly exits: readonly Exit[];
  /** Each `return` so far, with room to assign its value once the function's type is known. */
  readonly returns: { readonly value: Value; readonly hole: Block; readonly within: Block; readonly node: Node }[];
}

/** Runs `compile`, and gives an error that has no place in the source yet the place of `node`. */
export function at<Result>(source: Source, node: Pick<Node, 'start'>, compile: () => Result): Result {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof OpyardError) || error.line || error.code === 'LIMIT') throw error;
    throw source.error(node, error.reason, 'BAD_CODE', error);
  }
}
