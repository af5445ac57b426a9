import type { AnyNode, BlockStatement, Identifier } from 'acorn';
import type { Checker } from './checker.js';
import { at } from './frame.js';
import { Scope } from './scope.js';
import { BuiltCode } from '../syntax/built-code.js';
import { sourceOf, type Code, type Source } from '../syntax/source.js';
import { withThis } from './this.js';
import type { Closure, Value } from './values.js';

const isFunction = (node: AnyNode | null | undefined) =>
  (node?.type === 'ArrowFunctionExpression' ||
    node?.type === 'FunctionExpression' ||
    node?.type === 'FunctionDeclaration') &&
  !node.async &&
  !node.generator
    ? node
    : undefined;

/** A scope with the helpers that `code` brings, if any. */
export function withHelpers(code: Code, outer: Scope): Scope {
  if (typeof code !== 'object' || !code.functions) return outer;
  const source = sourceOf(code.functions, 'functions');
  const scope = new Scope(outer);
  for (const statement of source.program.body) {
    if (statement.type === 'EmptyStatement') continue;
    const declared =
      statement.type === 'VariableDeclaration' ? statement.declarations : [{ ...statement, init: statement }];
    for (const each of declared) {
      const node = isFunction(each.init);
      const id = 'id' in each && each.id?.type === 'Identifier' ? each.id : undefined;
      if (!node || !id) throw source.error(each, "Only functions belong in 'functions'. Pass values in 'constants'.");
      scope.define(id.name, { kind: 'function', name: id.name, node, source, scope });
    }
  }
  return scope;
}

/** Checks a call of built code. */
export type Expand = (checker: Checker, scope: Scope, args: readonly Value[]) => Value;

/** Built code. Equal keys must mean equal code. */
export const builtCode = (key: unknown, expand: Expand): BuiltCode => BuiltCode.of(key, expand);

/** Checks a call of one of the config's pieces of code, and hands its result to `use`. */
export function callSnippet<Result>(
  checker: Checker,
  label: string,
  code: Code,
  outer: Scope,
  args: readonly Value[],
  use: (result: Value) => Result,
): Result {
  if (code instanceof BuiltCode) {
    return at({ checker, source: sourceOf(code.kernel.replace('built code', '//'), label) }, { start: 0 }, () =>
      use((code.expand as Expand)(checker, outer, args)),
    );
  }
  const source =
    typeof code === 'object' ? sourceOf(code.kernel, label) : sourceOf(withKeyword(String(code)), label, true);
  const node = typeof code === 'object' ? bodyOver(source, args.length) : functionIn(source);
  const fn: Closure = { kind: 'function', name: label, node, source, scope: withThis(withHelpers(code, outer)) };
  return at({ checker, source }, node, () => use(checker.inline(checker, fn, args, label)));
}

/** A method's text, as of `{ code(x) { ... } }`, lacks the keyword. */
const withKeyword = (text: string) => text.replace(/^(?!function\b)(?=[\w$]+\s*\([^()]*\)\s*\{)/, 'function ');

function functionIn(source: Source): Closure['node'] {
  const [first, second] = source.program.body;
  const node = first?.type === 'ExpressionStatement' && !second ? isFunction(first.expression) : undefined;
  if (!node)
    throw source.error({ start: 0 }, "This must be a function, such as '(x) => x + 1', or { kernel, functions }.");
  return node;
}

function bodyOver({ program }: Source, count: number): Closure['node'] {
  // The parameters are not in the text. Negative places tell them apart from each other and from real names.
  const params = Array.from({ length: count }, (_, i): Identifier => ({
    type: 'Identifier',
    name: `input${i + 1}`,
    start: -1 - i,
    end: 0,
  }));
  return { start: 0, params, body: { ...program, type: 'BlockStatement' } as unknown as BlockStatement };
}
