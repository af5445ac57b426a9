// What a function's text says about its names, before any of it is compiled.
import type { AnyNode, Function as FunctionNode, Identifier, Node } from 'acorn';
import { bindingsIn, targetsOf, type Binding } from './declarations.js';
import { childrenOf } from './source.js';

/** How a function uses its names. */
export interface NameUse {
  /** Whether what is declared here is assigned to anywhere. If not, it is a constant. */
  isAssigned(id: Identifier): boolean;
  /** Whether its fields or items are. */
  isPartlyAssigned(id: Identifier): boolean;
  /** The `var`s that belong to the whole function though they are declared further in, as minifiers write them. */
  readonly hoisted: ReadonlyMap<string, Identifier>;
  /** A change to a part of it that is never read again. */
  unreadChange(id: Identifier): Node | undefined;
}

type BindingOf = (id: Identifier) => Binding;

/** What a node assigns to, if it is an assignment. */
function targetOf(node: AnyNode): AnyNode | false {
  if (node.type === 'AssignmentExpression') return node.left;
  if (node.type !== 'CallExpression') return node.type === 'UpdateExpression' && node.argument;
  // `tile.set(i, value)` changes a part of the tile.
  const { callee } = node;
  return (
    callee.type === 'MemberExpression' && !callee.computed && (callee.property as Identifier).name === 'set' && callee
  );
}

/** All that is assigned to within a node. */
function targetsIn(node: AnyNode, targets: AnyNode[] = []): AnyNode[] {
  const target = targetOf(node);
  if (target) targets.push(target);
  for (const child of childrenOf(node)) targetsIn(child, targets);
  return targets;
}

/** The names that are assigned to within a node. */
export const assignedIn = (node: AnyNode): Set<string> =>
  new Set(
    targetsIn(node)
      .flatMap(targetsOf)
      .map(({ name }) => name),
  );

function hoistedIn(body: AnyNode): Map<string, Identifier> {
  const [hoisted, seen] = [new Map<string, Identifier>(), new Set<string>()];
  const visit = (node: AnyNode, outermost: boolean): void => {
    if (node.type === 'VariableDeclaration' && node.kind === 'var') {
      for (const id of node.declarations.flatMap((each) => targetsOf(each.id))) {
        if (!outermost || seen.has(id.name)) hoisted.set(id.name, id);
        seen.add(id.name);
      }
    } else if (node.type.endsWith('Statement')) {
      for (const child of childrenOf(node)) visit(child, node === body);
    }
  };
  visit(body, false);
  return hoisted;
}

/** The names of which an assignment to `target` changes only a part. */
function partsChanged(target: AnyNode): Identifier[] {
  if (target.type === 'MemberExpression') return targetsOf(target);
  return target.type === 'Identifier' ? [] : childrenOf(target).flatMap(partsChanged);
}

/** Whether a function can pass anything on: by its result, by a call, or through a name that is not its own. */
function hasEffects({ params, body }: FunctionText, assigned: ReadonlySet<string>): boolean {
  const own = new Set(params.flatMap(targetsOf).map(({ name }) => name));
  const acts = (node: AnyNode): boolean => {
    if (node.type === 'VariableDeclarator') for (const { name } of targetsOf(node.id)) own.add(name);
    if (node.type === 'ReturnStatement' && node.argument) return true;
    if (node.type === 'ExpressionStatement' && node.expression.type === 'CallExpression' && !targetOf(node.expression))
      return true;
    return childrenOf(node).some(acts);
  };
  return body.type !== 'BlockStatement' || acts(body) || [...assigned].some((name) => !own.has(name));
}

function unreadChangesIn(fn: FunctionText, bindingOf: BindingOf): Map<Binding, Node> {
  const changes = new Map<Binding, Node>();
  /** For each name, the last place at which a read of it may yet come: in a loop or a closure, that is its end. */
  const lastRead = new Map<Binding, number>();
  const declared = new Map<Binding, number>();
  const visit = (
    node: AnyNode,
    changing: readonly Binding[],
    repeating: readonly Pick<Node, 'start' | 'end'>[],
  ): void => {
    if (node.type === 'VariableDeclarator') for (const id of targetsOf(node.id)) declared.set(bindingOf(id), id.start);
    const read = node.type === 'Identifier' && bindingOf(node);
    if (read && !changing.includes(read)) {
      const again = repeating.filter(({ start }) => start > (declared.get(read) ?? -Infinity)).map(({ end }) => end);
      lastRead.set(read, Math.max(node.start, ...again, lastRead.get(read) ?? 0));
    }
    const target = targetOf(node);
    const changed = target ? partsChanged(target).map(bindingOf) : [];
    for (const name of changed) changes.set(name, node);
    const start = (node.type === 'ForStatement' && node.init?.end) || node.start;
    const own = node.type.includes('Function')
      ? { start, end: Infinity }
      : node.type.startsWith('For')
        ? { start, end: node.end }
        : [];
    for (const child of childrenOf(node)) visit(child, [...changing, ...changed], repeating.concat(own));
  };
  visit(fn.body, [], []);
  const isRead = ([name, change]: [Binding, Node]) => (lastRead.get(name) ?? 0) >= change.end;
  return hasEffects(fn, assignedIn(fn.body)) ? new Map([...changes].filter((entry) => !isRead(entry))) : changes;
}

/** As much of a function as the compiler reads. */
export type FunctionText = Pick<FunctionNode, 'params' | 'body' | 'start'>;

const uses = new WeakMap<Node, NameUse>();

/** How a function uses its names. It is worked out once for each. */
export function nameUseOf(fn: FunctionText): NameUse {
  const { body } = fn;
  if (!uses.has(body)) {
    const [hoisted, targets, bindingOf] = [hoistedIn(body), targetsIn(body), bindingsIn(fn.params, body)];
    const bindingsOf = (nodes: readonly AnyNode[]) => new Set(nodes.flatMap(targetsOf).map(bindingOf));
    const assigned = bindingsOf([...hoisted.values(), ...targets]);
    const partly = bindingsOf(targets.filter(({ type }) => type !== 'Identifier'));
    const unread = partly.size > 0 ? unreadChangesIn(fn, bindingOf) : undefined;
    uses.set(body, {
      hoisted,
      isAssigned: (id) => assigned.has(bindingOf(id)),
      isPartlyAssigned: (id) => partly.has(bindingOf(id)),
      unreadChange: (id) => unread?.get(bindingOf(id)),
    });
  }
  return uses.get(body)!;
}
