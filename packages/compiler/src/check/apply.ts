import { isWeak, promoteAll, storedType, typeOfScalar, type NumberType } from '../dtype/promotion.js';
import { isHalf, type Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { libraryName } from '../library/index.js';
import { MACHINE_OPERATIONS } from '../lower/machine-operations.js';
import { derived, literal, type Known } from '../tree/known.js';
import { OPERATIONS, familyOf } from '../tree/operations.js';
import { typeName } from '../tree/print.js';
import type { Overflow } from '../tree/tree.js';
import type { Checker } from './checker.js';
import { compare } from './comparisons.js';
import { convert, operate } from './conversion.js';
import { power } from './powers.js';
import type { Computed, Numeric } from './values.js';
import { withWholes } from './wholes.js';
import { onWords } from './words.js';

/** Past this many operations a known value is left to the device, which shares repeated parts. */
const MAX_HOST_COST = 200;

/** Gives the result of an operation where it is not simply done in the promotion of its operands' types. */
export type SpecialCase = (checker: Checker, name: string, args: readonly Numeric[]) => Numeric | undefined;

/** Applies an operator or a maths function, by NumPy's rules for types and the language's for weak values. */
export function apply(checker: Checker, name: string, ...args: Numeric[]): Numeric {
  const result =
    power(checker, name, args) ??
    onWords(checker, name, args) ??
    onHost(name, args) ??
    compare(checker, name, args) ??
    applyPlainly(checker, name, args);
  return withWholes(checker, name, args, result);
}

function typesOf(name: string, args: readonly Numeric[]): { domain: NumberType; result: NumberType } {
  const operation = OPERATIONS.get(name)!;
  const types = args.map((arg) => arg.type);
  const promoted = promoteAll(types);
  const domain = operation.domain?.(promoted, types) ?? promoted;
  return { domain, result: operation.result?.(domain) ?? domain };
}

/** An operation on the device, in the promotion of its operands' types. */
export function applyPlainly(checker: Checker, name: string, args: readonly Numeric[], overflow?: Overflow): Computed {
  const { domain, result } = typesOf(name, args);
  const dtype = isHalf(domain) ? 'float32' : storedType(domain);
  const family = familyOf(dtype);
  if (!MACHINE_OPERATIONS.get(name)?.[family] && !libraryName(name, dtype)) {
    throw new OpyardError('DTYPE_MISMATCH', `'${name}' is not defined for ${typeName(domain)}.${hintFor(family)}`);
  }
  const operands = args.map((arg) => convert(checker, arg, domain, arg.kind === 'known' ? 'fit' : overflow).local);
  return operate(checker, result, name, ...operands);
}

const hintFor = (family: string) =>
  family === 'complex'
    ? ' Take its real or imaginary part.'
    : ` Cast it to ${family === 'int' ? 'a float' : 'an integer'} first.`;

/** The result of an operation on known weak values, if the host can work it out. */
export function onHost(name: string, args: readonly Numeric[]): Known | undefined {
  if (!args.every((arg) => arg.kind === 'known')) return undefined;
  const { domain, result } = typesOf(name, args);
  const { host, exact } = OPERATIONS.get(name)!;
  // As in JavaScript, `2 ** 90` is a float and `2n ** 90n` an integer.
  const floatPower = name === 'pow' && args.every((arg) => typeof arg.literal === 'number');
  const whole = domain === 'weakInt' && !floatPower && exact;
  if (!isWeak(domain) || (!whole && !host) || args.reduce((sum, arg) => sum + arg.cost, 1) > MAX_HOST_COST) {
    return undefined;
  }
  let value = derived(result as Known['type'], name, args, (x, y) => {
    if (whole && isWhole(x) && isWhole(y)) return compact(whole(BigInt(x), BigInt(y)));
    return host ? host(Number(x), Number(y)) : NaN;
  });
  // The literal -0 is read as a negated 0, and must keep its sign.
  if (name === 'negative' && Object.is(Number(args[0]!.literal), 0)) value = literal(-0);
  else if (value.literal !== undefined && result === 'weakInt') value = { ...value, type: typeOfScalar(value.literal) };
  const uncut =
    args.some((arg) => arg.uncut) &&
    onHost(
      name,
      args.map((arg) => arg.uncut ?? arg),
    );
  return uncut ? { ...value, uncut } : value;
}

const isWhole = (value: Scalar) => typeof value !== 'number' || Number.isSafeInteger(value);

/** A bigint only where one is needed. One too large for any dtype goes on as a float, so that squaring stays cheap. */
function compact(value: Scalar): Scalar {
  if (typeof value !== 'bigint') return value;
  const number = Number(value);
  return Number.isSafeInteger(number) || Math.abs(number) > 2 ** 128 ? number : value;
}
