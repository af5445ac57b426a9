// The names that all kernel code can use without declaring them.
import { inexactOf, isWeak, promote, promoteAll, storedType } from '../dtype/promotion.js';
import { DTYPES, bytesOf, dtypeWith, isInteger, kindOf, rangeOf, realOf, type DType } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { apply } from './apply.js';
import { choose } from './branches.js';
import { constant } from './builder.js';
import type { Pass } from './compilation.js';
import { convert, truth } from './conversion.js';
import { OPERATIONS } from './operations.js';
import { decode, encode, machineOf } from './representation.js';
import { integerOf } from './special-cases.js';
import { NOTHING, computed, literal, mistake, numeric, type Numeric, type Value } from './values.js';

/** Compiles a call of one of the compiler's own functions, made by the name `name`. */
export type Builtin = (pass: Pass, args: readonly Value[], name: string) => Value;

function numbers(arity: number, compute: (pass: Pass, x: Numeric, y: Numeric, z: Numeric) => Value): Builtin {
  return (pass, args, name) => {
    if (args.length !== arity)
      throw mistake(`'${name}' takes ${arity} argument${arity > 1 ? 's' : ''}, not ${args.length}.`);
    return compute(pass, ...(args.map(numeric) as [Numeric, Numeric, Numeric]));
  };
}

function operation(name: string): Builtin {
  const { arity } = OPERATIONS.get(name)!;
  return numbers(arity, (pass, x, y) => (arity === 1 ? apply(pass, name, x) : apply(pass, name, x, y)));
}

function variadic(name: string): Builtin {
  return (pass, args) => {
    if (args.length === 0) throw mistake(`'${name}' needs an argument.`);
    const operands = name === 'hypot' && args.length === 1 ? [literal(0), ...args] : args;
    pass.spend(args.length);
    return operands.map(numeric).reduce((x, y) => apply(pass, name, x, y));
  };
}

const cast = (dtype: DType) =>
  numbers(1, (pass, x) => convert(pass, dtype === 'int32' || dtype === 'int64' ? integerOf(pass, x) : x, dtype, true));

const part = (which: 0 | 1) =>
  numbers(1, (pass, x) => {
    if (isWeak(x.type) || x.kind === 'known') return which ? literal(0) : x;
    return computed(realOf(x.type), x.parts[which] ?? constant(machineOf(pass.carrier(x.type)), 0));
  });

const complex = numbers(2, (pass, re, im) => {
  const dtype = promote(inexactOf(storedType(promoteAll([re.type, im.type, 'weakFloat']))), 'complex64') as DType;
  return computed(dtype, ...[re, im].map((each) => convert(pass, each, realOf(dtype)).parts[0]!));
});

/** As in NumPy, a plain number beyond an integer dtype's range is no bound at all. */
const clip = numbers(3, (pass, x, low, high) => {
  const type = promoteAll([x.type, low.type, high.type]);
  const bound = (value: Numeric, name: string, end: 0 | 1) =>
    value.kind === 'known' && value.type === 'weakInt' && !isWeak(type) && isInteger(type)
      ? apply(pass, name, value, literal(rangeOf(type)[end]))
      : value;
  const raised = apply(pass, 'max', isWeak(type) ? x : convert(pass, x, type), bound(low, 'max', 0));
  return apply(pass, 'min', raised, bound(high, 'min', 1));
});

const toBits = numbers(1, (pass, x) => {
  const dtype = storedType(x.type);
  if (kindOf(dtype) !== 'float') throw new OpyardError('DTYPE_MISMATCH', `'toBits' takes a float, not ${dtype}.`);
  const bits = dtypeWith('uint', bytesOf(dtype))!;
  return computed(
    bits,
    pass.builder.bitcast(encode(pass.builder, convert(pass, x, dtype).parts[0]!, dtype), machineOf(bits)),
  );
});

const fromBits = numbers(1, (pass, x) => {
  const dtype = storedType(x.type);
  if (!isInteger(dtype) || bytesOf(dtype) < 2) {
    throw new OpyardError('DTYPE_MISMATCH', `'fromBits' takes an integer of 16, 32 or 64 bits, not ${dtype}.`);
  }
  const float = dtypeWith('float', bytesOf(dtype))!;
  const bits = convert(pass, x, dtypeWith('uint', bytesOf(dtype))!, true).parts[0]!;
  return computed(
    float,
    float === 'float16' ? decode(pass.builder, bits, float) : pass.builder.bitcast(bits, machineOf(float)),
  );
});

/** Thousands of them keep a shader compiler busy for minutes. */
const MAX_CHECKS = 256;

const check: Builtin = (pass, [condition, message, ...more]) => {
  if (!condition || message?.kind !== 'text' || more.length) throw mistake("Write it as check(condition, 'message').");
  if (!pass.checks.includes(message.text) && pass.checks.push(message.text) > MAX_CHECKS)
    throw new OpyardError('LIMIT', `Code has at most ${MAX_CHECKS} different checks.`);
  pass.builder.emit({ op: 'check', condition: truth(pass, condition), message: pass.checks.indexOf(message.text) });
  return NOTHING;
};

const square = numbers(1, (pass, x) =>
  apply(pass, 'pow', x.type === 'bool' ? convert(pass, x, 'int8') : x, literal(2)),
);
const nonzero = (pass: Pass, x: Numeric) => convert(pass, x, 'bool');
const logical = (name: string) => numbers(2, (pass, x, y) => apply(pass, name, nonzero(pass, x), nonzero(pass, y)));

/** These go by their bare names and as members of Math. Every elementwise Function is among them. */
const MATHS = Object.entries({
  ...Object.fromEntries(
    [...OPERATIONS.keys()].filter((name) => name !== 'roundHalfUp').map((name) => [name, operation(name)]),
  ),
  min: variadic('min'),
  max: variadic('max'),
  hypot: variadic('hypot'),
  power: operation('pow'),
  minimum: variadic('min'),
  maximum: variadic('max'),
  isNan: operation('isNaN'),
  notEqual: numbers(2, (pass, x, y) => apply(pass, 'invert', apply(pass, 'equal', x, y))),
  greater: numbers(2, (pass, x, y) => apply(pass, 'less', y, x)),
  greaterEqual: numbers(2, (pass, x, y) => apply(pass, 'lessEqual', y, x)),
  logicalAnd: logical('bitwiseAnd'),
  logicalOr: logical('bitwiseOr'),
  logicalXor: logical('bitwiseXor'),
  logicalNot: numbers(1, (pass, x) => apply(pass, 'invert', nonzero(pass, x))),
  where: numbers(3, (pass, condition, x, y) => choose(pass, nonzero(pass, condition).parts[0]!, x, y)),
  square,
  clip,
  real: part(0),
  imag: part(1),
});

const NUMBERS = ['PI', 'E', 'LN2', 'LN10', 'LOG2E', 'LOG10E', 'SQRT2', 'SQRT1_2'] as const;
const LIMITS = [
  'EPSILON',
  'MAX_SAFE_INTEGER',
  'MIN_SAFE_INTEGER',
  'POSITIVE_INFINITY',
  'NEGATIVE_INFINITY',
  'NaN',
] as const;

/** The built-in functions, by the names that code calls them by. */
export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map([
  ...MATHS,
  ...MATHS.map(([name, builtin]): [string, Builtin] => [`Math.${name}`, builtin]),
  ...DTYPES.map((dtype): [string, Builtin] => [dtype, cast(dtype)]),
  ...Object.entries({
    castLike: numbers(2, (pass, model, x) => convert(pass, x, model.type, true)),
    complex,
    toBits,
    fromBits,
    check,
    // A real function must mean here what it means to JavaScript.
    'Math.round': operation('roundHalfUp'),
    'Math.fround': cast('float32'),
    'Math.clz32': numbers(1, (pass, x) => convert(pass, apply(pass, 'clz', convert(pass, x, 'uint32', true)), 'int32')),
    'Math.imul': numbers(2, (pass, x, y) =>
      apply(pass, 'multiply', convert(pass, x, 'int32', true), convert(pass, y, 'int32', true)),
    ),
    'Number.isNaN': operation('isNaN'),
    'Number.isFinite': operation('isFinite'),
  }),
]);

/** The built-in constants. */
export const CONSTANTS: ReadonlyMap<string, number> = new Map([
  ['Infinity', Infinity],
  ['NaN', NaN],
  ['PI', Math.PI],
  ...NUMBERS.map((name) => [`Math.${name}`, Math[name]] as const),
  ...LIMITS.map((name) => [`Number.${name}`, Number[name]] as const),
]);
