// JavaScript's operators, as the language's operations.
import { bytesOf, dtypeWith, isInteger } from '../dtype/table.js';
import { apply } from './apply.js';
import { branch } from './branches.js';
import type { Pass } from './compilation.js';
import { convert, truth } from './conversion.js';
import { computed, literal, mistake, type Numeric, type Value } from './values.js';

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

/** `!value` */
export function not(pass: Pass, value: Numeric): Numeric {
  const term = truth(pass, value);
  return term.kind === 'constant' ? literal(!term.value) : computed('bool', pass.builder.op('not', term));
}

/** `x + y` and the other operators that evaluate both sides. */
export function binary(pass: Pass, operator: string, x: Numeric, y: Numeric): Numeric {
  if (operator === '>' || operator === '>=') return binary(pass, operator.replace('>', '<'), y, x);
  if (operator === '!==' || operator === '!=') return not(pass, binary(pass, '==', x, y));
  if (operator === '>>>') {
    const dtype = pass.carrier(x.type);
    const unsigned = x.type === 'weakInt' ? 'uint32' : isInteger(dtype) ? dtypeWith('uint', bytesOf(dtype))! : dtype;
    return apply(pass, 'rightShift', convert(pass, x, unsigned, true), convert(pass, y, unsigned, true));
  }
  if (!OPERATORS.has(operator)) throw mistake(`Kernel code has no '${operator}'.`);
  return apply(pass, OPERATORS.get(operator)!, x, y);
}

/** `left && right()` or `left || right()`. */
export function logical(pass: Pass, operator: string, left: Numeric, right: () => Value): Value {
  if (operator === '??') throw mistake("Kernel code has no '??'.");
  const condition = truth(pass, left);
  return operator === '&&' ? branch(pass, condition, right, () => left) : branch(pass, condition, () => left, right);
}
