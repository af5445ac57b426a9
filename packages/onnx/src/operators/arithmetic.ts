import { OpyardError, bytesOf, castScalar, isInteger, kindOf, sizeOf } from '@opyard/core';
import type { AnyFunction, DType, Tensor } from '@opyard/core';
import * as ops from '@opyard/ops';
import type { Call, Operators, Recordable } from '../run/operator.js';
import { known } from '../run/value.js';
import { mapped } from './host.js';
import { inFloat32 } from './precision.js';

/** A built-in Function or kernel code, and for what shapes are computed with, the same on the host. */
type Row = readonly [onDevice: AnyFunction | string, onHost?: (...numbers: number[]) => number | boolean];

/** An input beside `x`. One known float is passed as a scalar, so that it takes none of the tensors of a fused launch. */
export function beside(call: Call, input: number, x = call.value(0)): Tensor | number {
  const { dtype, shape, elements } = call.value(input);
  const isScalar = elements?.length === 1 && shape.length <= x.shape.length && !Object.is(elements[0], -0);
  return isScalar && kindOf(dtype) === 'float' && dtype === x.dtype ? Number(elements[0]) : call.tensor(input);
}

/** The inputs, of which the largest stays a tensor. */
function operands(call: Call): (Tensor | number)[] {
  const values = call.values.map((_, input) => call.value(input));
  const largest = values.reduce((best, each) =>
    each.shape.length > best.shape.length || (best.elements && !each.elements) ? each : best,
  );
  return values.map((value, input) => (value === largest ? call.tensor(input) : beside(call, input, largest)));
}

function apply(call: Call, [onDevice, onHost]: Row, dtype = call.value(0).dtype) {
  const folded =
    onHost &&
    mapped(
      call.values.map((_, input) => call.value(input)),
      dtype,
      onHost,
    );
  if (folded) return folded;
  const inputs = operands(call);
  if (typeof onDevice === 'string') return call.one(ops.Map, inputs, { code: onDevice, dtype });
  return call.cast(call.one(onDevice, inputs), dtype);
}

const SAME_DTYPE: Readonly<Record<string, Row>> = {
  Abs: [ops.Abs, Math.abs],
  Acos: [ops.Acos],
  Acosh: ['(x) => acosh(x)'],
  Add: [ops.Add, (a, b) => a + b],
  Asin: [ops.Asin],
  Asinh: ['(x) => asinh(x)'],
  Atan: [ops.Atan],
  Atanh: ['(x) => atanh(x)'],
  BitwiseAnd: [ops.BitwiseAnd],
  BitwiseNot: [ops.Invert],
  BitwiseOr: [ops.BitwiseOr],
  BitwiseXor: [ops.BitwiseXor],
  Ceil: [ops.Ceil, Math.ceil],
  Cos: [ops.Cos],
  Cosh: [ops.Cosh],
  Erf: [ops.Erf],
  Exp: [ops.Exp],
  Floor: [ops.Floor, Math.floor],
  Log: [ops.Log],
  Mul: [ops.Multiply, (a, b) => a * b],
  Neg: [ops.Negative, (x) => -x],
  Reciprocal: ['(x) => 1 / x', (x) => 1 / x],
  Round: [ops.Round],
  Sign: [ops.Sign],
  Sin: [ops.Sin],
  Sinh: [ops.Sinh],
  Sqrt: [ops.Sqrt, Math.sqrt],
  Sub: [ops.Subtract, (a, b) => a - b],
  Tan: [ops.Tan],
};

const TESTS: Readonly<Record<string, Row>> = {
  And: [ops.LogicalAnd, (a, b) => a && b],
  Equal: [ops.Equal, (a, b) => a === b],
  Greater: [ops.Greater, (a, b) => a > b],
  GreaterOrEqual: [ops.GreaterEqual, (a, b) => a >= b],
  IsNaN: [ops.IsNan],
  Less: [ops.Less, (a, b) => a < b],
  LessOrEqual: [ops.LessEqual, (a, b) => a <= b],
  Not: [ops.LogicalNot, (x) => !x],
  Or: [ops.LogicalOr, (a, b) => a || b],
  Xor: [ops.LogicalXor, (a, b) => a !== b],
};

const fromRows = (rows: Readonly<Record<string, Row>>, dtype?: DType): Operators =>
  Object.fromEntries(Object.entries(rows).map(([type, row]) => [type, (call: Call) => apply(call, row, dtype)]));

const combined = (call: Call, fn: AnyFunction) => call.tensors.reduce((a, b) => call.one(fn, [a, b]));

/** An operator of any number of inputs. */
const variadic =
  (fn: AnyFunction, onHost: (...numbers: number[]) => number): Recordable =>
  (call) =>
    mapped(
      call.values.map((_, input) => call.value(input)),
      call.value(0).dtype,
      onHost,
    ) ?? combined(call, fn);

function cast(call: Call, dtype: DType) {
  const { elements, shape, dtype: from } = call.value(0);
  if (!elements || kindOf(dtype) === 'complex') return call.cast(call.tensor(0), dtype);
  return known(
    dtype,
    shape,
    elements.map((each) => castScalar(isInteger(from) ? BigInt(each) : each, dtype)),
  );
}

/** Whole exponents that are cheaper, and no less exact, as products. */
const POWERS: Readonly<Record<number, string>> = { 2: '(x) => x * x', 3: '(x) => x * x * x' };

function power(call: Call) {
  const [base, exponent] = [call.value(0), call.value(1)];
  const isOne = exponent.elements && sizeOf(exponent.shape) === 1 && exponent.shape.length <= base.shape.length;
  const product = isOne && !base.elements && POWERS[call.number(1)];
  if (product) return call.map(product, [call.tensor(0)]);
  const isWhole = isInteger(base.dtype) || isInteger(exponent.dtype);
  return apply(call, [isWhole ? ops.Power : '(a, b) => pow(a, b)', Math.pow]);
}

const GREATEST_FLOAT32 = (2 - 2 ** -23) * 2 ** 127;

/** Elementwise arithmetic, comparisons and casts. */
export const ARITHMETIC: Operators = {
  ...fromRows(SAME_DTYPE),
  ...fromRows(TESTS, 'bool'),
  Div: (call) =>
    apply(
      call,
      isInteger(call.value(0).dtype)
        ? ['(a, b) => truncDivide(a, b)', (a, b) => (a - (a % b)) / b]
        : [ops.Divide, (a, b) => a / b],
    ),
  Mod: (call) =>
    apply(
      call,
      call.flag('fmod')
        ? ['(a, b) => fmod(a, b)', (a, b) => a % b]
        : [ops.Remainder, (a, b) => (a % b) + ((a % b) * b < 0 ? b : 0)],
    ),
  Pow: power,
  BitShift: (call) =>
    apply(call, [call.choice<AnyFunction>('direction', { LEFT: ops.LeftShift, RIGHT: ops.RightShift })]),
  IsInf(call) {
    const constants = { positive: call.flag('detect_positive', true), negative: call.flag('detect_negative', true) };
    return call.map(
      '(x) => (positive && x === Infinity) || (negative && x === -Infinity)',
      [call.tensor(0)],
      constants,
      'bool',
    );
  },
  Where: (call) => apply(call, [ops.Where, (test, a, b) => (test ? a : b)], call.value(1).dtype),
  Max: variadic(ops.Maximum, Math.max),
  Min: variadic(ops.Minimum, Math.min),
  Sum: variadic(ops.Add, (...terms) => terms.reduce((a, b) => a + b)),
  Mean: inFloat32((call) => call.map('(sum) => sum / count', [combined(call, ops.Add)], { count: call.values.length })),
  Clip(call) {
    const limited = (x: Tensor, code: string, name: string, input: number) => {
      // Before opset 11 the limits were attributes, and by default the greatest float32.
      const isStated = call.node.attributes.has(name) || (call.opset < 11 && !isInteger(x.dtype));
      const stated = isStated && call.float(name, name === 'min' ? -GREATEST_FLOAT32 : GREATEST_FLOAT32);
      const limit = call.has(input) ? beside(call, input) : stated;
      return limit === false ? x : call.map(code, [x, limit]);
    };
    // WebAssembly's own maximum and minimum take several times as long as a comparison.
    return limited(
      limited(call.tensor(0), '(x, low) => x < low ? low : x', 'min', 1),
      '(x, high) => high < x ? high : x',
      'max',
      2,
    );
  },
  Cast: (call) => cast(call, call.dtype('to')),
  CastLike: (call) => cast(call, call.value(1).dtype),
  BitCast(call) {
    const [x, dtype] = [call.tensor(0), call.dtype('to')];
    if (bytesOf(dtype) !== bytesOf(x.dtype))
      throw new OpyardError('DTYPE_MISMATCH', `${x.dtype} and ${dtype} differ in width.`);
    const bits = x.copy().view({ dtype: dtype === 'bool' ? 'uint8' : dtype, shape: x.shape });
    return call.cast(bits, dtype);
  },
};
