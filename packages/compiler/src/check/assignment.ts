// The expressions that change a variable, or a part of one.
import type { AnyNode, AssignmentExpression, Pattern, UpdateExpression } from 'acorn';
import { literal } from '../tree/known.js';
import { assign, assignPart, destructure } from './bindings.js';
import { evaluate, keyOf, partOf } from './expressions.js';
import { at, type Frame } from './frame.js';
import { withItem } from './members.js';
import { binary, logical } from './operators.js';
import { describe, group, mistake, numeric, type Value } from './values.js';

/** What is assigned to. As in JavaScript, its indices are evaluated once, and before the value. */
interface Target {
  read(): Value;
  write(value: Value): void;
}

function targetOf(frame: Frame, node: AnyNode, bind = assign): Target {
  // Minifiers join `r = s; r.x = 1` to `(r = s).x = 1`.
  if (node.type === 'AssignmentExpression') {
    evaluate(frame, node);
    return targetOf(frame, node.left, bind);
  }
  if (node.type !== 'MemberExpression') {
    return { read: () => evaluate(frame, node), write: (value) => destructure(frame, node as Pattern, value, bind) };
  }
  const [whole, key] = [targetOf(frame, node.object, assignPart), keyOf(frame, node)];
  return {
    read: () => partOf(frame, node, whole.read(), key),
    // Records and arrays are values, so assigning to a part assigns a changed copy to the whole.
    write(value) {
      const owner = whole.read();
      if (owner.kind !== 'group') throw mistake(`This is ${describe(owner)}, whose parts cannot be assigned to.`);
      if (key.kind !== 'text') return whole.write(withItem(frame.checker, owner, numeric(key), value));
      // This refuses a field that the record lacks.
      partOf(frame, node, owner, key);
      whole.write(group(false, new Map([...owner.fields, [key.text, value]])));
    },
  };
}

/** `left = right`, `left += right` and the like. */
export function assignment(frame: Frame, { left, operator, right }: AssignmentExpression): Value {
  const target = targetOf(frame, left);
  const written = (value: Value) => {
    target.write(value);
    return value;
  };
  if (operator === '=') return written(evaluate(frame, right));
  const [old, combine] = [numeric(target.read()), operator.slice(0, -1)];
  if (combine === '&&' || combine === '||') {
    return logical(frame.checker, combine, old, () => written(evaluate(frame, right)));
  }
  const operand = at(frame, right, () => numeric(evaluate(frame, right)));
  return written(binary(frame.checker, combine, old, operand));
}

/** `++` and `--`. */
export function update(frame: Frame, { argument, operator, prefix }: UpdateExpression): Value {
  const target = targetOf(frame, argument);
  const before = numeric(target.read());
  const after = binary(frame.checker, operator[0]!, before, literal(1));
  target.write(after);
  return prefix ? after : before;
}
