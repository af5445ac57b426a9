// JavaScript's operators, as the language's operations.
import { apply } from './apply.js';
import { branch } from './branches.js';
import type { Checker } from './checker.js';
import { not, conditionOf } from './conversion.js';
import { mistake, type Numeric, type Value } from './values.js';
import { unsignedShift } from './words.js';

const OPERATORS = new Map(
  Object.entries({
    '+': 'add',
    '-': 'subtract',
    '*': 'multiply',
    '/': 'divide',
    '%': 'fmod',
    '**': 'pow',
    '&': 'bitwiseAnd',
    '|': 'bitwiseOr',
    '^': 'bitwiseXor',
    '<<': 'leftShift',
    '>>': 'rightShift',
    '===': 'equal',
    '==': 'equal',
    '<': 'less',
    '<=': 'lessEqual',
  }),
);

/** `x + y` and the other operators that evaluate both sides. */
export function binary(checker: Checker, operator: string, x: Numeric, y: Numeric): Numeric {
  if (operator === '>' || operator === '>=') return binary(checker, operator.replace('>', '<'), y, x);
  if (operator === '!==' || operator === '!=') return not(checker, binary(checker, '==', x, y));
  if (operator === '>>>') return unsignedShift(checker, x, y);
  if (!OPERATORS.has(operator)) throw mistake(`Kernel code has no '${operator}'.`);
  return apply(checker, OPERATORS.get(operator)!, x, y);
}

/** `left && right()` or `left || right()`. */
export function logical(checker: Checker, operator: string, left: Numeric, right: () => Value): Value {
  if (operator === '??') throw mistake("Kernel code has no '??'.");
  const condition = conditionOf(checker, left);
  return operator === '&&'
    ? branch(checker, condition, right, () => left)
    : branch(checker, condition, () => left, right);
}
