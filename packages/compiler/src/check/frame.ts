import type { Node } from 'acorn';
import { OpyardError } from '../errors.js';
import type { NameUse } from '../syntax/names.js';
import type { Source } from '../syntax/source.js';
import type { Local, Steps } from '../tree/tree.js';
import type { Checker } from './checker.js';
import type { Scope } from './scope.js';
import type { Value } from './values.js';

/**
 * The typed tree has no jumps, which suits SIMD lanes. So `return`, `break` and `continue` set flags instead: `skip` to
 * leave out the rest of a function or of one turn of a loop, and `stop` to end a loop.
 */
export interface Exit {
  readonly skip: Local;
  readonly stop?: Local;
  /** Set once a `break` or a `return` has been seen to raise `stop`. */
  stopped?: boolean;
}

/** Where in a function the checker is. */
export interface Frame {
  readonly checker: Checker;
  readonly source: Source;
  readonly scope: Scope;
  readonly names: NameUse;
  /** The function's flags, then those of each loop around this place. */
  readonly exits: readonly Exit[];
  /** Each `return` so far, with room to assign its value once the function's type is known. */
  readonly returns: { readonly value: Value; readonly hole: Steps; readonly within: Steps; readonly node: Node }[];
}

/** Runs `check` at the place of `node`, which its steps get, and so does an error that has no place yet. */
export function at<Result>(
  { checker, source }: Pick<Frame, 'checker' | 'source'>,
  node: Pick<Node, 'start'>,
  check: () => Result,
): Result {
  const outer = checker.place;
  checker.place = { source, start: node.start };
  try {
    return check();
  } catch (error) {
    if (!(error instanceof OpyardError) || error.line || error.code === 'LIMIT') throw error;
    throw source.error(node, error.reason, 'BAD_CODE', error);
  } finally {
    checker.place = outer ?? checker.place;
  }
}
