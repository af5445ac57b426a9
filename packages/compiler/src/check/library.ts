// The library's functions as typed trees. Each is checked once for each dtype, and lowered wherever it is used.
import type { FunctionDeclaration } from 'acorn';
import type { DType } from '../dtype/table.js';
import { librarySource } from '../library/index.js';
import type { Lambda } from '../tree/tree.js';
import { Checker } from './checker.js';
import { convert } from './conversion.js';
import { at } from './frame.js';
import { INTRINSICS } from './intrinsics.js';
import { Scope, type Intrinsic } from './scope.js';
import { inline } from './statements.js';
import { computed, numeric, type Closure } from './values.js';

class LibraryScope extends Scope {
  override find(name: string): Closure | Intrinsic | undefined {
    if (INTRINSICS.has(name)) return { kind: 'intrinsic', call: INTRINSICS.get(name)! };
    const source = librarySource(name);
    return (
      source && { kind: 'function', name, node: source.program.body[0] as FunctionDeclaration, source, scope: this }
    );
  }
}

const library = new LibraryScope();

/** The library's function of this name. */
export const libraryFunction = (name: string) => library.find(name) as Closure;

const lambdas = new Map<string, Lambda>();

/** A function of the library, checked for operands and a result of the given dtypes. */
export function libraryLambda(name: string, operands: readonly DType[], result: DType): Lambda {
  const key = `${name} ${operands.join()} ${result}`;
  if (lambdas.has(key)) return lambdas.get(key)!;
  const fn = libraryFunction(name);
  const lambda = Checker.settle(inline, { trusted: true }, (checker) => {
    const inputs = operands.map((dtype) => checker.local(dtype));
    const call = () => convert(checker, numeric(inline(checker, fn, inputs.map(computed), name)), result);
    return checker.lambda(inputs, () => [at({ checker, source: fn.source }, fn.node, call).local]);
  });
  lambdas.set(key, lambda);
  return lambda;
}
