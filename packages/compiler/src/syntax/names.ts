// What a function's text says about its names, before any of it is compiled.
import type { AnyNode, Function as FunctionNode, Identifier, Node } from 'acorn';
import { childrenOf } from './source.js';

/** How a function uses its names. */
export interface NameUse {
  /** The names that are assigned to anywhere in the function. All its other names are constants. */
  readonly assigned: ReadonlySet<string>;
  /** Those of them whose fields or items are assigned to. */
  readonly partlyAssigned: ReadonlySet<string>;
  /** The `var`s that belong to the whole function though they are declared further in, as minifiers write them. */
  readonly hoisted: ReadonlyMap<string, Identifier>;
  /** For each name of which a part is changed and never read again, that change. */
  readonly unreadChanges: ReadonlyMap<string, Node>;
}

/** The names that a pattern binds, or that an assignment to it changes. */
function targetsOf(node: AnyNode): Identifier[] {
  if (node.type === 'Identifier') return [node];
  if (node.type === 'MemberExpression') return targetsOf(node.object);
  return node.type === 'Property' ? targetsOf(node.value) : childrenOf(node).flatMap(targetsOf);
}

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

/** The names that are assigned to within a node. */
export function assignedIn(node: AnyNode, names = new Set<string>(), partly = new Set<string>()): Set<string> {
  const target = targetOf(node);
  for (const { name } of target ? targetsOf(target) : []) {
    names.add(name);
    if (target && target.type !== 'Identifier') partly.add(name);
  }
  for (const child of childrenOf(node)) assignedIn(child, names, partly);
  return names;
}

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

function unreadChangesIn(fn: FunctionText, assigned: ReadonlySet<string>): Map<string, Node> {
  const changes = new Map<string, Node>();
  /** For each name, the last place at which a read of it may yet come: in a loop or a closure, that is its end. */
  const lastRead = new Map<string, number>();
  const declared = new Map<string, number>();
  const visit = (
    node: AnyNode,
    changing: readonly string[],
    repeating: readonly Pick<Node, 'start' | 'end'>[],
  ): void => {
    if (node.type === 'VariableDeclarator') for (const { name, start } of targetsOf(node.id)) declared.set(name, start);
    if (node.type === 'Identifier' && !changing.includes(node.name)) {
      const again = repeating
        .filter(({ start }) => start > (declared.get(node.name) ?? -Infinity))
        .map(({ end }) => end);
      lastRead.set(node.name, Math.max(node.start, ...again, lastRead.get(node.name) ?? 0));
    }
    const target = targetOf(node);
    const changed = target ? partsChanged(target).map(({ name }) => name) : [];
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
  const isRead = ([name, change]: [string, Node]) => (lastRead.get(name) ?? 0) >= change.end;
  return hasEffects(fn, assigned) ? new Map([...changes].filter((entry) => !isRead(entry))) : changes;
}

/** As much of a function as the compiler reads. */
export type FunctionText = Pick<FunctionNode, 'params' | 'body' | 'start'>;

const uses = new WeakMap<Node, NameUse>();

/** How a function uses its names. It is worked out once for each. */
export function nameUseOf(fn: FunctionText): NameUse {
  const { body } = fn;
  if (!uses.has(body)) {
    const [hoisted, partlyAssigned] = [hoistedIn(body), new Set<string>()];
    const assigned = assignedIn(body, new Set(hoisted.keys()), partlyAssigned);
    const unreadChanges = partlyAssigned.size > 0 ? unreadChangesIn(fn, assigned) : new Map<string, Node>();
    uses.set(body, { hoisted, partlyAssigned, assigned, unreadChanges });
  }
  return uses.get(body)!;
}
