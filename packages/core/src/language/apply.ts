import { isWeak, promoteAll, type NumberType } from '../dtype/promotion.js';
import { castScalar, fits } from '../dtype/scalars.js';
import { bytesOf, isInteger, kindOf, type DType, type Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import type { Pass } from './compilation.js';
import { convert } from './conversion.js';
import { libraryFunction } from './library/index.js';
import { OPERATIONS, familyOf, type Operation } from './operations.js';
import { machineOf } from './representation.js';
import { computed, formatType, known, literal, numeric, type Computed, type Known, type Numeric } from './values.js';

/** Past this many operations a known value is left to the device, which shares repeated parts. */
const MAX_HOST_COST = 200;

/** Applies an operator or a maths function, by NumPy's rules for types. */
export function apply(pass: Pass, name: string, ...args: Numeric[]): Numeric {
  const operation = OPERATIONS.get(name)!;
  const promoted = promoteAll(args.map((arg) => arg.type));
  const domain = operation.domain?.(promoted) ?? promoted;
  const result = operation.result?.(domain) ?? domain;
  const special = onHost(operation, args, domain, result) ?? SPECIAL_CASES.get(name)?.(pass, name, args[0]!, args[1]!);
  if (special) return special;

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
  return computed(result, ...convert(pass, value, stored).parts);
}

const hintFor = (family: string) =>
  family === 'complex'
    ? ' Take its real or imaginary part.'
    : ` Cast it to ${family === 'int' ? 'a float' : 'an integer'} first.`;

function onHost(
  { host, exact }: Operation,
  args: Numeric[],
  domain: NumberType,
  result: NumberType,
): Known | undefined {
  if (!args.every((arg) => arg.kind === 'known') || !isWeak(domain)) return undefined;
  const whole = domain === 'weakInt' && exact;
  const cost = args.reduce((sum, arg) => sum + arg.cost, 1);
  if ((!whole && !host) || cost > MAX_HOST_COST) return undefined;
  const compute = (x: Scalar, y: Scalar): Scalar => {
    // A whole number too large for any dtype goes on as a float, so that repeated squaring stays cheap.
    if (!whole || !isWhole(x) || !isWhole(y)) return host ? host(Number(x), Number(y)) : NaN;
    const value = whole(BigInt(x), BigInt(y));
    return typeof value === 'bigint' && (Number.isSafeInteger(Number(value)) || Math.abs(Number(value)) > 2 ** 128)
      ? Number(value)
      : value;
  };
  const [x, y] = [args[0]!, args.at(-1)!];
  if (x.literal === undefined || y.literal === undefined) {
    return { ...known(result as Known['type'], (call) => compute(x.evaluate(call), y.evaluate(call))), cost };
  }
  // The literal -0 is read as a negated 0, and must keep its sign.
  const negatedZero = args.length === 1 && host && Object.is(host(Number(x.literal), 0), -0);
  const value = literal(negatedZero ? -0 : compute(x.literal, y.literal));
  return result === 'weakFloat' ? { ...value, type: result } : value;
}

const isWhole = (value: Scalar) => typeof value !== 'number' || Number.isSafeInteger(value);

type SpecialCase = (pass: Pass, name: string, x: Numeric, y: Numeric) => Numeric | undefined;

/** Integers compare by value, as in NumPy 2, even where no dtype holds both. */
const compareIntegers: SpecialCase = (pass, name, x, y) => {
  const dtypes = [x, y].map(({ type }) => (!isWeak(type) && isInteger(type) ? type : undefined));
  const side = [x, y].findIndex((arg, i) => arg.type === 'weakInt' && dtypes[1 - i]);
  const b = pass.builder;
  const bool = (value: Numeric) => convert(pass, value, 'bool').parts[0]!;
  const outcome = (xIsLess: boolean) => name !== 'equal' && xIsLess;

  if (side < 0) {
    const signed = dtypes.findIndex((dtype, i) => dtype && kindOf(dtype) === 'int' && dtypes[1 - i] === 'uint64');
    if (signed < 0) return undefined;
    const negative = bool(apply(pass, 'less', [x, y][signed]!, literal(0)));
    const unsigned = bool(apply(pass, name, convert(pass, x, 'uint64'), convert(pass, y, 'uint64')));
    return computed('bool', b.select(negative, bool(literal(outcome(signed === 0))), unsigned));
  }

  const [weak, dtype] = [[x, y][side]!, dtypes[1 - side] as DType];
  if (weak.kind === 'computed') {
    const roomy = bytesOf(dtype) < 4 || dtype === 'int32' ? pass.carrier('weakInt') : 'int64';
    const widen = (arg: Numeric) => (arg.type === 'uint64' ? arg : convert(pass, arg, roomy));
    return apply(pass, name, widen(x), widen(y));
  }
  const inRange = (value: Scalar) => fits(value as number, dtype);
  const beyond = (value: Scalar) => outcome(Number(value) < 0 === (side === 0));
  if (weak.literal !== undefined)
    return inRange(weak.literal) ? undefined : convert(pass, literal(beyond(weak.literal)), 'bool');
  const held = computed(
    dtype,
    pass.parameter(weak, `within ${dtype}`, machineOf(dtype), (value) => castScalar(value, dtype)),
  );
  const compared = bool(side === 0 ? apply(pass, name, held, y) : apply(pass, name, x, held));
  const fitting = pass.parameter(weak, `fits ${dtype}`, 'bool', inRange);
  return computed('bool', b.select(fitting, compared, pass.parameter(weak, `beyond ${name} ${side}`, 'bool', beyond)));
};

/** Small whole powers are products. Rounding those of float16 twice would cost too much of its precision. */
const smallPower: SpecialCase = (pass, _, x, y) => {
  const power = y.kind === 'known' && y.type === 'weakInt' && x.type !== 'bool' ? y.literal : undefined;
  if (power !== 2 && (x.type === 'float16' || (power !== 3 && power !== 4))) return undefined;
  const square = apply(pass, 'multiply', x, x);
  return power === 2 ? square : apply(pass, 'multiply', square, power === 3 ? x : square);
};

const divideIndices: SpecialCase = (pass, _, x, y) => {
  if (x.type !== 'weakInt' || y.type !== 'weakInt') return undefined;
  const operands = [x, y].map((arg) => computed(pass.carrier('weakFloat'), ...convert(pass, arg, 'weakFloat').parts));
  const quotient = pass.inline(pass, libraryFunction('divideWhole')!, operands, 'divideWhole') as Computed;
  return computed('weakFloat', ...quotient.parts);
};

const SPECIAL_CASES = new Map<string, SpecialCase>([
  ['equal', compareIntegers],
  ['less', compareIntegers],
  ['lessEqual', compareIntegers],
  ['pow', smallPower],
  ['divide', divideIndices],
]);
