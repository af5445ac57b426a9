import type { AnyNode, CallExpression, MemberExpression, ObjectExpression } from 'acorn';
import { isDType } from '../dtype/table.js';
import { unbundled } from '../syntax/bundlers.js';
import { literal } from '../tree/known.js';
import { apply } from './apply.js';
import { assignment, update } from './assignment.js';
import { lookUp, unknownName } from './bindings.js';
import { branch, select } from './branches.js';
import { FUNCTIONS } from './builtins.js';
import { not, conditionOf } from './conversion.js';
import { at, type Frame } from './frame.js';
import { item, method, property } from './members.js';
import { binary, logical } from './operators.js';
import { setElement } from './tiles/setting.js';
import {
  NOTHING,
  describe,
  group,
  itemsOf,
  list,
  literalOf,
  mistake,
  numeric,
  type Numeric,
  type Value,
} from './values.js';

/** Checks an expression. */
export function evaluate(frame: Frame, node: AnyNode): Value {
  const value = at(frame, node, () => evaluateHere(frame, node));
  const { checker } = frame;
  checker.spend(value.kind === 'group' ? 1 + value.size / 8 : 1);
  if (checker.watched.has(node)) checker.watched.set(node, value);
  return value;
}

/** Checks an expression whose value is not used. Minifiers write `if` so, and then its sides need no common type. */
export function perform(frame: Frame, node: AnyNode): Value {
  const side = (each: AnyNode | false) => () => (each ? perform(frame, each) : NOTHING);
  const either = (test: AnyNode, yes: AnyNode | false, no: AnyNode | false) =>
    at(frame, test, () =>
      branch(frame.checker, conditionOf(frame.checker, evaluate(frame, test)), side(yes), side(no)),
    );
  if (node.type === 'SequenceExpression') for (const each of node.expressions) perform(frame, each);
  else if (node.type === 'ConditionalExpression') either(node.test, node.consequent, node.alternate);
  else if (node.type !== 'LogicalExpression' || node.operator === '??') evaluate(frame, node);
  else either(node.left, node.operator === '&&' && node.right, node.operator === '||' && node.right);
  return NOTHING;
}

function evaluateHere(frame: Frame, node: AnyNode): Value {
  const { checker } = frame;
  const number = (operand: AnyNode) => at(frame, operand, () => numeric(evaluate(frame, operand)));
  switch (node.type) {
    case 'Literal':
      if (typeof node.value === 'string') return { kind: 'text', text: node.value };
      if (typeof node.value === 'object' || node.value === undefined) break;
      return literal(node.value);
    case 'TemplateLiteral':
      if (node.expressions.length > 0) break;
      return { kind: 'text', text: node.quasis[0]!.value.cooked! };
    case 'Identifier':
      return lookUp(frame, node.name);
    case 'ThisExpression':
      return lookUp(frame, 'this');
    case 'ArrayExpression':
      return list(evaluateAll(frame, node.elements));
    case 'ObjectExpression':
      return record(frame, node);
    case 'MemberExpression':
      return member(frame, node);
    case 'CallExpression':
      return call(frame, node);
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      if (node.async || node.generator) break;
      return { kind: 'function', name: 'function', node, source: frame.source, scope: frame.scope };
    case 'SequenceExpression':
      for (const each of node.expressions.slice(0, -1)) perform(frame, each);
      return evaluate(frame, node.expressions.at(-1)!);
    case 'UnaryExpression':
      if (node.operator === '+') return asNumber(frame, number(node.argument));
      if (node.operator === 'void') return perform(frame, node.argument);
      if (node.operator === '!') return not(checker, number(node.argument));
      if (node.operator !== '-' && node.operator !== '~') throw mistake(`Kernel code has no '${node.operator}'.`);
      return apply(checker, node.operator === '-' ? 'negative' : 'invert', number(node.argument));
    case 'BinaryExpression': {
      const left = evaluate(frame, node.left);
      const right = left.kind === 'text' && /^[=!]==?$/.test(node.operator) && evaluate(frame, node.right);
      if (right && right.kind === 'text') return literal((left.text === right.text) === node.operator.startsWith('='));
      return binary(
        checker,
        node.operator,
        at(frame, node.left, () => numeric(left)),
        number(node.right),
      );
    }
    case 'LogicalExpression':
      return logical(checker, node.operator, number(node.left), () => evaluate(frame, node.right));
    case 'ConditionalExpression': {
      const [yes, no] = [() => evaluate(frame, node.consequent), () => evaluate(frame, node.alternate)];
      return branch(checker, conditionOf(checker, number(node.test)), yes, no);
    }
    case 'AssignmentExpression':
      return assignment(frame, node);
    case 'UpdateExpression':
      return update(frame, node);
  }
  throw unsupported(node);
}

/** `+x`. Minifiers write `test ? 1 : 0` as `+test`. */
function asNumber({ checker }: Frame, x: Numeric): Value {
  if (x.type !== 'bool') return x;
  return literalOf(x) === undefined ? select(checker, x, literal(1), literal(0)) : literal(Number(literalOf(x)));
}

/** The error for syntax that the language lacks. */
export function unsupported(node: AnyNode) {
  const name = node.type.replace(/(?<=.)[A-Z]/g, ' $&').toLowerCase();
  const hint = /while|^for/.test(name) ? ' Use a counted loop: for (let k = 0; k < n; k++), with break.' : '';
  return mistake(`Kernel code cannot have this ${name}.${hint}`);
}

function evaluateAll(frame: Frame, nodes: readonly (AnyNode | null)[]): Value[] {
  return nodes.flatMap((node) => {
    if (!node) throw mistake('An array cannot have holes.');
    return node.type === 'SpreadElement' ? itemsOf(evaluate(frame, node.argument)) : evaluate(frame, node);
  });
}

function record(frame: Frame, node: ObjectExpression): Value {
  const fields = node.properties.flatMap((field): [string, Value][] => {
    if (field.type === 'SpreadElement') {
      const other = evaluate(frame, field.argument);
      if (other.kind !== 'group') throw mistake(`Only a record can be spread here, not ${describe(other)}.`);
      return [...other.fields];
    }
    const name =
      field.key.type === 'Identifier' ? field.key.name : field.key.type === 'Literal' && String(field.key.value);
    if (field.computed || field.kind !== 'init' || name === false) throw mistake('Write each field as name: value.');
    return [[name, evaluate(frame, field.value)]];
  });
  return group(false, new Map(fields));
}

/** `Math.exp` and the like are single names. */
function qualifiedName(frame: Frame, node: AnyNode): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type !== 'MemberExpression' || node.computed || node.object.type !== 'Identifier') return undefined;
  const { name } = node.object;
  return (name === 'Math' || name === 'Number') && !frame.scope.find(name)
    ? `${name}.${propertyName(node)}`
    : undefined;
}

const propertyName = (node: MemberExpression) => (node.property as { name: string }).name;

/** The name of a member as a string, or the value of its index. */
export function keyOf(frame: Frame, node: MemberExpression): Value {
  return node.computed ? evaluate(frame, node.property) : { kind: 'text', text: propertyName(node) };
}

/** The part of `owner` that `node` stands for, given its key. */
export function partOf(frame: Frame, node: MemberExpression, owner: Value, key: Value): Value {
  if (key.kind !== 'text') return item(frame.checker, owner, numeric(key));
  return at(frame, node.property, () => property(frame.checker, owner, key.text));
}

function member(frame: Frame, node: MemberExpression): Value {
  const name = qualifiedName(frame, node);
  if (name) return lookUp(frame, name);
  const path = [node];
  for (let inner = node.object; inner.type === 'MemberExpression'; inner = inner.object) path.unshift(inner);
  const root = path[0]!.object;
  const variable = root.type === 'Identifier' ? frame.scope.find(root.name) : undefined;
  if (variable?.kind !== 'variable') return partOf(frame, node, evaluate(frame, node.object), keyOf(frame, node));

  // JavaScript takes the array first and its item last, so a change that an index makes to an item is seen.
  const [before, { whole, part }] = [evaluate(frame, root), { ...variable.changes }];
  const keys = path.map((each) => keyOf(frame, each));
  const changed = variable.changes.part > part;
  if (changed && variable.changes.whole > whole) throw mistake('This index changes its own array. Compute it first.');
  return path.reduce(
    (owner, each, i) => partOf(frame, each, owner, keys[i]!),
    changed ? evaluate(frame, root) : before,
  );
}

/** Whose function a name calls, if any. */
function callable({ scope }: Frame, name: string): 'own' | 'built-in' | undefined {
  const kind = scope.find(name)?.kind;
  if (kind === 'function' || kind === 'text' || kind === 'built-in') return 'own';
  return kind === 'intrinsic' || FUNCTIONS.has(name) ? 'built-in' : undefined;
}

function call(frame: Frame, node: CallExpression): Value {
  const written = unbundled(node, (each) => callable(frame, each));
  if (written) return evaluate(frame, written);
  const [{ checker, scope }, { callee, arguments: nodes, end }] = [frame, node];
  const name = qualifiedName(frame, callee);
  if (name && callable(frame, name) !== 'own') {
    const meaning = scope.find(name);
    const builtin = meaning?.kind === 'intrinsic' ? meaning.call : FUNCTIONS.get(name);
    if (builtin) return builtin(checker, evaluateAll(frame, nodes), name);
    if (!meaning) throw unknownName(name, [...scope.names(), ...FUNCTIONS.keys()]);
  }
  let fn: Value;
  if (callee.type === 'MemberExpression' && !callee.computed) {
    const key = propertyName(callee);
    if (key === 'set') return setElement(frame, callee.object, () => evaluateAll(frame, nodes));
    const owner = evaluate(frame, callee.object);
    if (key !== 'dtype' && owner.kind !== 'context') return method(checker, owner, key, evaluateAll(frame, nodes));
    fn = partOf(frame, callee, owner, keyOf(frame, callee));
  } else fn = evaluate(frame, callee);
  if (fn.kind === 'built-in') return FUNCTIONS.get(fn.name)!(checker, evaluateAll(frame, nodes), fn.name);
  if (fn.kind === 'text' && isDType(fn.text))
    return FUNCTIONS.get(fn.text)!(checker, evaluateAll(frame, nodes), fn.text);
  if (fn.kind !== 'function') throw mistake(`This is ${describe(fn)}, which cannot be called.`);
  return checker.inline(checker, fn, evaluateAll(frame, nodes), String(end));
}
