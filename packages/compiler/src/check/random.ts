// The built-ins for random numbers. Their arguments are seeds and counters, so NumPy's promotion does not apply.
import { isWeak } from '../dtype/promotion.js';
import { isInteger } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { typeName } from '../tree/print.js';
import type { Builtin } from './builtins.js';
import type { Checker } from './checker.js';
import { convert, operate } from './conversion.js';
import { libraryFunction } from './library.js';
import { itemsOf, list, mistake, numeric, type Numeric, type Value } from './values.js';
import { wholeOf } from './wholes.js';
import { lowWord } from './words.js';

function integer(name: string, value: Value): Numeric {
  const number = numeric(value);
  const whole = isWeak(number.type) ? wholeOf(number) : isInteger(number.type) && number;
  if (whole) return whole;
  throw new OpyardError('DTYPE_MISMATCH', `'${name}' takes integers, not ${typeName(number.type)}. Cast it first.`);
}

/** A weak index that meets uint64 here is no reason to compute all the others in 64 bits. */
const asUint64 = (checker: Checker, value: Numeric) =>
  value.type === 'weakInt'
    ? convert(checker, value.kind === 'computed' ? { ...value, exact: true } : value, 'uint64')
    : convert(checker, value, 'uint64', 'wrap');

const draw: Builtin = (checker, args, name) => {
  if (args.length !== 2) throw mistake(`Write it as ${name}(seed, n), where n is a position in the seed's stream.`);
  return operate(checker, 'float32', name, ...args.map((arg) => asUint64(checker, integer(name, arg)).local));
};

/** It is expanded like a helper, since an operation gives only one number. */
const philox: Builtin = (checker, args, name) => {
  const [counter, key] = args.map((arg) => (arg.kind === 'group' && arg.list ? itemsOf(arg) : []));
  if (args.length !== 2 || counter!.length !== 4 || key!.length !== 2)
    throw mistake('Write it as philox([c0, c1, c2, c3], [k0, k1]): a counter and a key, in words of 32 bits.');
  const word = (value: Value) => lowWord(checker, integer(name, value), 'uint32');
  const keyWords = key!.map((value) => (value.kind === 'known' ? integer(name, value) : word(value)));
  return checker.inline(checker, libraryFunction(name), [list(counter!.map(word)), list(keyWords)], name);
};

/** The built-ins for random numbers, by name. */
export const RANDOM_FUNCTIONS = { uniform: draw, normal: draw, philox };
