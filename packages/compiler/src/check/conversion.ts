import { isWeak, type NumberType } from '../dtype/promotion.js';
import { fitScalar } from '../dtype/scalars.js';
import { isInteger, kindOf } from '../dtype/table.js';
import type { OpyardError } from '../errors.js';
import { derived, literal, type Known } from '../tree/known.js';
import type { Local, Overflow } from '../tree/tree.js';
import type { Checker } from './checker.js';
import { computed, describe, group, leavesOf, mapFields, mistake, numeric, shapeOf } from './values.js';
import type { Computed, Group, Leaf, Numeric, Value, ValueType } from './values.js';

/** Converts a number to a type. */
export function convert(checker: Checker, value: Numeric, type: NumberType, overflow: Overflow = 'fit'): Computed {
  if (value.kind === 'known') return materialize(checker, (!isWeak(type) && value.uncut) || value, type, overflow);
  if (value.type === type) return value;
  const from = (overflow === 'fit' && type.endsWith('int64') && value.uncut) || value;
  return checker.compute(type, (to) => ({ op: 'cast', to, from: from.local, overflow, exact: from.exact === true }));
}

function materialize(checker: Checker, value: Known, type: NumberType, overflow: Overflow): Computed {
  if (overflow === 'fit' && value.literal !== undefined && !isWeak(type) && isInteger(type)) {
    try {
      fitScalar(value.literal, type);
    } catch (error) {
      const { source, ...node } = checker.place;
      checker.pendingError ??= source.error(node, (error as OpyardError).reason, 'OUT_OF_RANGE');
    }
  }
  return checker.compute(type, (to) => ({ op: 'known', to, value, overflow }));
}

/** The local that holds a number, in its own type. */
export const localOf = (checker: Checker, value: Numeric): Local => convert(checker, value, value.type).local;

/** As {@link convert}. Whether a weak integer may wrap to become a word depends on its use, so it is judged later. */
export function convertTo(checker: Checker, value: Numeric, { type, word }: Pick<Leaf, 'type' | 'word'>): Computed {
  return convert(checker, word && value.type === 'weakInt' ? convert(checker, value, 'weakInt') : value, type);
}

/** An operation on locals that have the types that it needs. */
export function operate(checker: Checker, type: NumberType, name: string, ...args: Local[]): Computed {
  return checker.compute(type, (to) => ({ op: 'apply', to, name, args }));
}

/** Whether a value counts as true in a condition. As in JavaScript, zero and NaN do not. */
export function truth(checker: Checker, value: Value): Numeric {
  const number = numeric(value);
  if (number.kind === 'known') return derived('bool', 'isTrue', [number], Boolean);
  const { type, local } = number;
  const isFloat = isWeak(type) ? type === 'weakFloat' : kindOf(type) === 'float';
  return isFloat ? operate(checker, 'bool', 'isTrue', local) : convert(checker, number, 'bool');
}

/** What decides a branch or a loop, which takes one way for a whole tile. */
export function conditionOf(checker: Checker, value: Value): Numeric {
  if (shapeOf(value).length === 0) return truth(checker, value);
  throw mistake(
    `A condition is one value, not ${describe(value)}. Use where(condition, a, b), & and |, or any() or all().`,
  );
}

/** `!value` */
export function not(checker: Checker, value: Numeric): Numeric {
  const condition = truth(checker, value);
  if (condition.kind === 'known' && condition.literal !== undefined) return literal(!condition.literal);
  return operate(checker, 'bool', 'invert', localOf(checker, condition));
}

/** Sets a variable of type bool. */
export function raise(checker: Checker, flag: Local): void {
  checker.emit({ op: 'assign', to: flag, from: localOf(checker, literal(true)) });
}

/** The locals of a value, converted to a type that it has been joined into. */
export function flatten(checker: Checker, value: Value, type: ValueType): Local[] {
  if (!('fields' in type)) return [convertTo(checker, numeric(value), type).local];
  return [...type.fields].flatMap(([name, field]) => flatten(checker, (value as Group).fields.get(name)!, field));
}

/** The value that locals make up: the reverse of {@link flatten}. */
export function assemble(type: ValueType, locals: readonly Local[]): Value {
  let next = 0;
  const take = (each: ValueType): Value =>
    'fields' in each
      ? group(each.list, mapFields(each.fields, take))
      : { ...computed(locals[next++]!), word: each.word && !isWeak(each.type) };
  return take(type);
}

/** New locals for a value of a type. */
export const localsFor = (checker: Checker, type: ValueType): Local[] =>
  leavesOf(type).map((each) => checker.local(each.type, each.shape));

/** Declares the variables that hold a value of a type. */
export const variablesFor = (checker: Checker, type: ValueType): Local[] =>
  leavesOf(type).map((each) => checker.variable(each.type, each.shape));

/** The present value of the variables that {@link variablesFor} gave for `type`. */
export function getAll(checker: Checker, variables: readonly Local[], type: ValueType): Value {
  return assemble(
    type,
    variables.map((variable) => checker.get(variable).local),
  );
}

/** Assigns a value to the variables that {@link variablesFor} gave for `type`. */
export function assignAll(checker: Checker, variables: readonly Local[], value: Value, type: ValueType): void {
  flatten(checker, value, type).forEach((from, i) => checker.emit({ op: 'assign', to: variables[i]!, from }));
}
