import type { AnyNode } from 'acorn';
import type { Local } from '../../tree/tree.js';
import { changing } from '../bindings.js';
import { convertTo } from '../conversion.js';
import { evaluate, keyOf } from '../expressions.js';
import type { Frame } from '../frame.js';
import { indicesOf } from '../members.js';
import { NOTHING, describe, leavesOf, literalOf, mapFields, mistake, shapeOf, typeOf } from '../values.js';
import type { Leaf, Value, ValueType } from '../values.js';
import { scalarOf } from './making.js';

/** The name of the variable that holds a tile, and the fields that lead from it to the tile. */
function pathTo(frame: Frame, node: AnyNode): [name: string, ...fields: string[]] {
  if (node.type === 'Identifier') return [node.name];
  // Minifiers join `t = u; t.set(...)` to `(t = u).set(...)`.
  if (node.type === 'AssignmentExpression') return pathTo(frame, node.left);
  const key = node.type === 'MemberExpression' && keyOf(frame, node);
  const field = key && (key.kind === 'text' ? key.text : literalOf(key)?.toString());
  if (!field)
    throw mistake(
      "'set' changes a tile that has a name, or a fixed place in a record or an array. Name this one first.",
    );
  return [...pathTo(frame, (node as AnyNode & { object: AnyNode }).object), field];
}

/** The type and the variable at the end of a path. */
function follow(type: ValueType, locals: readonly Local[], [field, ...rest]: readonly string[]): [Leaf, Local] {
  if (!('fields' in type)) return [type, locals[0]!];
  const fields = [...type.fields];
  const before = fields
    .slice(
      0,
      fields.findIndex(([name]) => name === field),
    )
    .flatMap(([, each]) => leavesOf(each));
  return follow(type.fields.get(field!)!, locals.slice(before.length), rest);
}

function replaced(type: ValueType, [field, ...rest]: readonly string[], by: Leaf): ValueType {
  if (!('fields' in type)) return by;
  return {
    ...type,
    fields: mapFields(type.fields, (each, name) => (name === field ? replaced(each, rest, by) : each)),
  };
}

/** `tile.set(i, j, value)` */
export function setElement(frame: Frame, owner: AnyNode, args: () => Value[]): Value {
  const { checker } = frame;
  const tile = evaluate(frame, owner);
  const shape = shapeOf(tile);
  if (shape.length === 0) throw mistake(`This is ${describe(tile)}, but only a tile has 'set'.`);
  if (owner.type === 'MemberExpression' && !owner.computed && (owner.property as { name: string }).name === 'T') {
    throw mistake("'set' would change only the transposed copy. Name it first, or swap the indices.");
  }
  const [name, ...fields] = pathTo(frame, owner);
  const given = args();
  if (given.length < 2) throw mistake("'set' takes the indices and then the value, as in t.set(i, 1).");
  const value = scalarOf(given.pop()!, "The value of 'set'");
  const indices = indicesOf(checker, given, shape.length, 'tile');
  const { site, type, locals } = changing(frame, name, 'part');
  if (!checker.holds(site, type, replaced(type, fields, { ...(typeOf(value) as Leaf), shape }))) return NOTHING;
  const [held, to] = follow(type, locals, fields);
  checker.emit({ op: 'set', to, indices, from: convertTo(checker, value, held).local });
  return NOTHING;
}
