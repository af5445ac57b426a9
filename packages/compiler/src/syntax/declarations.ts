// Which declaration each name in a function stands for. A minifier gives one name to many, so the name cannot tell.
import type { AnyNode, Identifier } from 'acorn';
import { childrenOf } from './source.js';

/** One variable: its first declaration, or its name if it comes from outside the function. */
export type Binding = Identifier | string;

type Names = ReadonlyMap<string, Identifier>;

/** The names that a pattern binds, or that an assignment to it changes. */
export function targetsOf(node: AnyNode): Identifier[] {
  if (node.type === 'Identifier') return [node];
  if (node.type === 'MemberExpression') return targetsOf(node.object);
  if (node.type === 'AssignmentExpression') return targetsOf(node.left);
  return node.type === 'Property' ? targetsOf(node.value) : childrenOf(node).flatMap(targetsOf);
}

/** The `var`s of a function, however far in. */
function varsIn(node: AnyNode): Identifier[] {
  if (node.type !== 'VariableDeclaration')
    return node.type.endsWith('Statement') ? childrenOf(node).flatMap(varsIn) : [];
  return node.kind === 'var' ? node.declarations.flatMap(({ id }) => targetsOf(id)) : [];
}

/** What a statement declares for the block or the loop that it stands in. */
function declaredBy(node: AnyNode): Identifier[] {
  if (node.type === 'FunctionDeclaration') return [node.id!];
  const isLocal = node.type === 'VariableDeclaration' && node.kind !== 'var';
  return isLocal ? node.declarations.flatMap(({ id }) => targetsOf(id)) : [];
}

/** The names of a scope, before those around it. */
type Chain = { readonly names: Names; readonly outer: Chain } | undefined;

const within = (outer: Chain, ids: readonly Identifier[]): Chain =>
  ids.length > 0 ? { names: new Map(ids.toReversed().map((id) => [id.name, id])), outer } : outer;

const find = (chain: Chain, name: string): Identifier | undefined =>
  chain && (chain.names.get(name) ?? find(chain.outer, name));

/** For a function, the variable that each of its names stands for. */
export function bindingsIn(params: readonly AnyNode[], body: AnyNode): (id: Identifier) => Binding {
  const found = new Map<Identifier, Identifier | undefined>();
  const visit = (node: AnyNode, outer: Chain): void => {
    if (node.type === 'Identifier') return void found.set(node, find(outer, node.name));
    if ('params' in node) return visitFunction(node.params, node.body, outer);
    const children = childrenOf(node);
    const chain = within(outer, children.flatMap(declaredBy));
    for (const child of children) visit(child, chain);
  };
  const visitFunction = (own: readonly AnyNode[], text: AnyNode, outer: Chain): void => {
    const chain = within(outer, [...own.flatMap(targetsOf), ...varsIn(text)]);
    for (const each of [...own, text]) visit(each, chain);
  };
  visitFunction(params, body, undefined);
  return (id) => found.get(id) ?? id.name;
}
