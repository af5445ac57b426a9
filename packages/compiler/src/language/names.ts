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
}

/** The names that a pattern binds, or that an assignment to it changes. */
function targetsOf(node: AnyNode): Identifier[] {
  if (node.type === 'Identifier') return [node];
  if (node.type === 'MemberExpression') return targetsOf(node.object);
  return node.type === 'Property' ? targetsOf(node.value) : childrenOf(node).flatMap(targetsOf);
}

/** The names that are assigned to within a node. */
export function assignedIn(node: AnyNode, names = new Set<string>(), partly = new Set<string>()): Set<string> {
  const target = node.type === 'AssignmentExpression' ? node.left : node.type === 'UpdateExpression' && node.argument;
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

const uses = new WeakMap<Node, NameUse>();

/** How a function uses its names. It is worked out once for each. */
export function nameUseOf({ body }: Pick<FunctionNode, 'body'>): NameUse {
  if (!uses.has(body)) {
    const [hoisted, partlyAssigned] = [hoistedIn(body), new Set<string>()];
    uses.set(body, { hoisted, partlyAssigned, assigned: assignedIn(body, new Set(hoisted.keys()), partlyAssigned) });
  }
  return uses.get(body)!;
}
