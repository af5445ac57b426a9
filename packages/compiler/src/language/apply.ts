import { isWeak, promoteAll, type NumberType } from '../dtype/promotion.js';
import type { Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import type { Pass } from './compilation.js';
import { convert } from './conversion.js';
import { libraryFunction } from './library/index.js';
import { OPERATIONS, familyOf } from './operations.js';
import { specialCase, withWhole } from './special-cases.js';
import { computed, formatType, known, literal, numeric, type Known, type Numeric } from './values.js';

/** Past this many operations a known value is left to the device, which shares repeated parts. */
const MAX_HOST_COST = 200;

/** Applies an operator or a maths function, by NumPy's rules for types. */
export function apply(pass: Pass, name: string, ...args: Numeric[]): Numeric {
  const operation = OPERATIONS.get(name)!;
  const types = args.map((arg) => arg.type);
  const promoted = promoteAll(types);
  const domain = operation.domain?.(promoted, types) ?? promoted;
  const result = operation.result?.(domain) ?? domain;
  const special = onHost(name, args, domain, result) ?? specialCase(pass, name, args[0]!, args.at(-1)!);
  if (special) return withWhole(pass, name, args, special);

  const dtype = pass.carrier(domain);
  const working = dtype === 'float16' ? 'float32' : dtype;
  const operands = args.map((arg) => computed(working, ...convert(pass, arg, domain).parts));
  const family = familyOf(working);
  const emit = family === 'complex' ? undefined : operation.emit?.[family];
  let value: Numeric;
  if (emit) {
    const term = emit(pass.builder, working, operands[0]!.parts[0]!, operands.at(-1)!.parts[0]!);
    value = computed(result === 'bool' ? 'bool' : working, term);
  } else {
    const fn = libraryFunction(`${name}_${working}`) ?? libraryFunction(`${name}_${family}`);
    if (!fn)
      throw new OpyardError('DTYPE_MISMATCH', `'${name}' is not defined for ${formatType(domain)}.${hintFor(family)}`);
    value = numeric(pass.inline(pass, fn, operands, `${name} ${working}`));
  }
  const stored = result === 'float16' && operation.lossless ? 'float32' : pass.carrier(result);
  return withWhole(pass, name, args, computed(result, ...convert(pass, value, stored).parts));
}

const hintFor = (family: string) =>
  family === 'complex'
    ? ' Take its real or imaginary part.'
    : ` Cast it to ${family === 'int' ? 'a float' : 'an integer'} first.`;

/** The result of an operation on known weak values, if the host can work it out. */
function onHost(name: string, args: Numeric[], domain: NumberType, result: NumberType): Known | undefined {
  if (!args.every((arg) => arg.kind === 'known') || !isWeak(domain)) return undefined;
  const { host, exact } = OPERATIONS.get(name)!;
  // As in JavaScript, `2 ** 90` is a float and `2n ** 90n` an integer.
  const floatPower = name === 'pow' && args.every((arg) => typeof arg.literal === 'number');
  const whole = domain === 'weakInt' && !floatPower && exact;
  const cost = args.reduce((sum, arg) => sum + arg.cost, 1);
  if ((!whole && !host) || cost > MAX_HOST_COST) return undefined;
  const compute = (x: Scalar, y: Scalar): Scalar => {
    if (whole && isWhole(x) && isWhole(y)) return compact(whole(BigInt(x), BigInt(y)));
    return host ? host(Number(x), Number(y)) : NaN;
  };
  const [x, y] = [args[0]!, args.at(-1)!];
  if (x.literal === undefined || y.literal === undefined) {
    return { ...known(result as Known['type'], (call) => compute(x.evaluate(call), y.evaluate(call))), cost };
  }
  // The literal -0 is read as a negated 0, and must keep its sign.
  const value = literal(name === 'negative' && Object.is(Number(x.literal), 0) ? -0 : compute(x.literal, y.literal));
  return result === 'weakFloat' ? { ...value, type: result } : value;
}

const isWhole = (value: Scalar) => typeof value !== 'number' || Number.isSafeInteger(value);

/** A bigint only where one is needed. One too large for any dtype goes on as a float, so that squaring stays cheap. */
function compact(value: Scalar): Scalar {
  if (typeof value !== 'bigint') return value;
  const number = Number(value);
  return Number.isSafeInteger(number) || Math.abs(number) > 2 ** 128 ? number : value;
}
