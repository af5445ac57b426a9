// The expressions that change a variable, or a part of one.
import type { AnyNode, AssignmentExpression, Pattern, UpdateExpression } from 'acorn';
import { assign, destructure } from './bindings.js';
import { evaluate, keyOf, partOf } from './expressions.js';
import { at, type Frame } from './frame.js';
import { withItem } from './members.js';
import { binary, logical } from './operators.js';
import { describe, group, literal, mistake, numeric, type Value } from './values.js';

/** What is assigned to. As in JavaScript, its indices are evaluated once, and before the value. */
interface Place {
  read(): Value;
  write(value: Value): void;
}

function placeOf(frame: Frame, node: AnyNode): Place {
  if (node.type !== 'MemberExpression') {
    return { read: () => evaluate(frame, node), write: (value) => destructure(frame, node as Pattern, value, assign) };
  }
  const [whole, key] = [placeOf(frame, node.object), keyOf(frame, node)];
  return {
    read: () => partOf(frame, node, whole.read(), key),
    // Records and arrays are values, so assigning to a part assigns a changed copy to the whole.
    write(value) {
      const owner = whole.read();
      if (owner.kind !== 'group') throw mistake(`This is ${describe(owner)}, whose parts cannot be assigned to.`);
      if (key.kind !== 'text') return whole.write(withItem(frame.pass, owner, numeric(key), value));
      // This refuses a field that the record lacks.
      partOf(frame, node, owner, key);
      whole.write(group(false, new Map([...owner.fields, [key.text, value]])));
    },
  };
}

/** `left = right`, `left += right` and the like. */
export function assignment(frame: Frame, { left, operator, right }: AssignmentExpression): Value {
  const place = placeOf(frame, left);
  const written = (value: Value) => {
    place.write(value);
    return value;
  };
  if (operator === '=') return written(evaluate(frame, right));
  const [old, combine] = [numeric(place.read()), operator.slice(0, -1)];
  if (combine === '&&' || combine === '||') {
    return logical(frame.pass, combine, old, () => written(evaluate(frame, right)));
  }
  const operand = at(frame.source, right, () => numeric(evaluate(frame, right)));
  return written(binary(frame.pass, combine, old, operand));
}

/** `++` and `--`. */
export function update(frame: Frame, { argument, operator, prefix }: UpdateExpression): Value {
  const place = placeOf(frame, argument);
  const before = numeric(place.read());
  const after = binary(frame.pass, operator[0]!, before, literal(1));
  place.write(after);
  return prefix ? after : before;
}
