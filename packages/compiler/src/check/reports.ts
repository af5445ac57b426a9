// What kernel code tells its author: `print`, `check`, and with `strict`, a read out of range.
import { OpyardError } from '../errors.js';
import { literal, type Known } from '../tree/known.js';
import { shapeText } from '../tree/print.js';
import type { Local } from '../tree/tree.js';
import { apply } from './apply.js';
import type { Builtin } from './builtins.js';
import type { Checker } from './checker.js';
import { localOf, truth } from './conversion.js';
import { indicesOf } from './members.js';
import { sizeOfTile } from './tiles/making.js';
import { elementOf, reshaped, tileMethod } from './tiles/methods.js';
import { NOTHING, computed, mistake, numeric, shapeOf, type Numeric, type Value } from './values.js';

/** Thousands of them keep a shader compiler busy for minutes. */
const MAX_CHECKS = 256;
/** The most numbers in one line, and the most of one tile. */
export const MAX_REPORTED = 8;
const OF_TILE = 4;

/** Stands for a number in a line's text. */
export const HOLE = '\0';

/** Some values as text with holes, whose numbers go to `values`. */
function textOf(checker: Checker, value: Value, values: Local[]): string {
  if (value.kind === 'text') return value.text.replaceAll(HOLE, '');
  if (value.kind === 'group') {
    const items = Array.from(
      value.fields,
      ([name, field]) => (value.list ? '' : `${name}: `) + textOf(checker, field, values),
    );
    return value.list ? `[${items.join(', ')}]` : `{ ${items.join(', ')} }`;
  }
  const shape = shapeOf(value);
  if (value.kind !== 'computed' || shape.length === 0) {
    values.push(localOf(checker, numeric(value)));
    if (values.reduce((parts, { type }) => parts + (type === 'complex128' ? 2 : 1), 0) > MAX_REPORTED)
      throw mistake(`One line shows at most ${MAX_REPORTED} numbers.`);
    return HOLE;
  }
  const size = sizeOfTile(shape);
  const [flat, shown] = [reshaped(checker, value, [size]), Math.min(OF_TILE, Number(size.literal ?? OF_TILE))];
  const first = Array.from({ length: shown }, (_, i) =>
    textOf(checker, elementOf(checker, flat, indicesOf(checker, [literal(i)], 1, 'tile')), values),
  );
  return `tile ${shapeText(shape)} (${first.join(', ')}${shown === size.literal ? '' : ', ...'})`;
}

function count(checker: Checker, message: string): string {
  if (checker.messages.add(message).size <= MAX_CHECKS) return message;
  throw new OpyardError('LIMIT', `Code has at most ${MAX_CHECKS} different checks.`);
}

/** `print(...values)` */
export const print: Builtin = (checker, args) => {
  const values: Local[] = [];
  const message = count(checker, args.map((arg) => textOf(checker, arg, values)).join(' '));
  checker.emit({ op: 'print', message, values });
  return NOTHING;
};

/** `check(condition, 'message', ...values)`. Each value takes the place of a `{}`, or else follows the message. */
export const check: Builtin = (checker, [condition, given, ...more]) => {
  if (!condition || given?.kind !== 'text')
    throw mistake("Write it as check(condition, 'message'), with any values after that.");
  const values: Local[] = [];
  const texts = more.map((arg) => textOf(checker, arg, values));
  const filled = textOf(checker, given, values).replaceAll('{}', (hole) => texts.shift() ?? hole);
  const holds = truth(checker, condition);
  const always = holds.kind === 'computed' && shapeOf(holds).length > 0 ? tileMethod(checker, holds, 'all', []) : holds;
  checker.emit({
    op: 'check',
    condition: localOf(checker, numeric(always)),
    message: count(checker, [filled, ...texts].join(' ')),
    values,
  });
  return NOTHING;
};

/** With `strict`, fails the call unless some indices are inside a shape. */
export function checkInside(checker: Checker, indices: readonly Local[], shape: readonly Known[]): void {
  if (!checker.premises.strict || indices.length === 0) return;
  const tests = indices.flatMap((index, axis): Numeric[] => [
    apply(checker, 'lessEqual', literal(0), computed(index)),
    apply(checker, 'less', computed(index), shape[axis]!),
  ]);
  const shown = 2 * indices.length <= MAX_REPORTED;
  const holes = `[${indices.map(() => HOLE).join(', ')}]`;
  const { message } = checker.place.source.error(
    checker.place,
    shown ? `The index ${holes} is outside the shape ${holes}.` : 'An index is out of range.',
  );
  const values = shown ? [...indices, ...shape.map((length) => localOf(checker, length))] : [];
  checker.emit({
    op: 'check',
    condition: localOf(
      checker,
      tests.reduce((a, b) => apply(checker, 'bitwiseAnd', a, b)),
    ),
    message,
    values,
  });
}
