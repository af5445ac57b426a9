// NumPy's arithmetic on single values, written plainly: a bool is a boolean, an integer a bigint, a float a number.

export const DTYPES = 'bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64'.split(' ');

/** `numpy.result_type` of each pair, as a kind and a width in bytes. */
const PROMOTIONS = `b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8
  i1 i1 i2 i4 i8 i2 i4 i8 f8 f2 f4 f8
  i2 i2 i2 i4 i8 i2 i4 i8 f8 f4 f4 f8
  i4 i4 i4 i4 i8 i4 i4 i8 f8 f8 f8 f8
  i8 i8 i8 i8 i8 i8 i8 i8 f8 f8 f8 f8
  u1 i2 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8
  u2 i4 i4 i4 i8 u2 u2 u4 u8 f4 f4 f8
  u4 i8 i8 i8 i8 u4 u4 u4 u8 f8 f8 f8
  u8 f8 f8 f8 f8 u8 u8 u8 u8 f8 f8 f8
  f2 f2 f4 f8 f8 f2 f4 f8 f8 f2 f4 f8
  f4 f4 f4 f8 f8 f4 f4 f8 f8 f4 f4 f8
  f8 f8 f8 f8 f8 f8 f8 f8 f8 f8 f8 f8`.split(/\s+/);

export const promote = (a, b) => DTYPES[PROMOTIONS.indexOf(PROMOTIONS[12 * DTYPES.indexOf(a) + DTYPES.indexOf(b)])];
export const isFloat = (dtype) => dtype.startsWith('float');
export const isInteger = (dtype) => dtype.includes('int');
const bitsOf = (dtype) => Number(dtype.match(/\d+/)[0]);

/** Set when a float32 operation meets a subnormal or an inexact quotient or root, where a GPU may differ. */
export const doubt = { raised: false };

function roundToEven(x) {
  return Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);
}

function rounded(x, dtype) {
  if (dtype === 'float64') return x;
  if (dtype === 'float32') {
    if (x !== 0 && Math.abs(x) < 2 ** -126) doubt.raised = true;
    return Math.fround(x);
  }
  if (Math.abs(x) >= 65520) return x * Infinity;
  const step = 2 ** (Math.max(-14, Math.floor(Math.log2(Math.abs(x)))) - 10);
  return roundToEven(x / step) * step;
}

export function cast(x, dtype) {
  if (dtype === 'bool') return Number(x) !== 0;
  if (isFloat(dtype)) {
    // A bigint that a double cannot hold keeps a sticky bit, so that it is rounded only once.
    const sticky = typeof x === 'bigint' && dtype === 'float32' && Math.abs(Number(x)) > 2 ** 53 && x % 4096n;
    return rounded(Number(sticky ? ((x >> 12n) << 12n) + 2048n : x), dtype);
  }
  const [bits, signed] = [bitsOf(dtype), dtype.startsWith('int')];
  if (typeof x !== 'number') return signed ? BigInt.asIntN(bits, BigInt(x)) : BigInt.asUintN(bits, BigInt(x));
  const [low, high] = signed ? [-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n] : [0n, 2n ** BigInt(bits) - 1n];
  return Number.isNaN(x) ? 0n : x <= low ? low : x >= high ? high : BigInt(Math.trunc(x));
}

function inexact(result, dtype) {
  if (dtype !== 'float64' && Number.isFinite(result) && Math.fround(result) !== result) doubt.raised = true;
  return result;
}

const remainder = (x, y) => (x % y && x % y < 0 !== y < 0 ? (x % y) + y : x % y);
const shiftable = (count, dtype) => count >= 0n && count < bitsOf(dtype);
const both = (compute) => ({ int: compute, float: compute });
const bitwise = (compute) => ({ int: compute, bool: (x, y) => Boolean(compute(Number(x), Number(y))) });
const rounding = (float) => ({ int: (x) => x, float });

/** By source text, with a and b for the operands: what an operation does for each kind of dtype that it takes. */
export const OPERATIONS = {
  'a + b': { ...both((x, y) => x + y), bool: (x, y) => x || y },
  'a - b': both((x, y) => x - y),
  'a * b': { ...both((x, y) => x * y), bool: (x, y) => x && y },
  'a / b': { float: (x, y, dtype) => inexact(x / y, dtype) },
  'a % b': { int: (x, y) => y && x % y, float: (x, y) => x % y },
  'remainder(a, b)': {
    int: (x, y) => y && remainder(x, y),
    float: (x, y) => (x % y === 0 ? (y < 0 ? -0 : 0) : remainder(x, y)),
  },
  'floorDivide(a, b)': { int: (x, y) => y && (x - remainder(x, y)) / y },
  'min(a, b)': { int: (x, y) => (x < y ? x : y), float: (x, y) => Math.min(x, y), bool: (x, y) => x && y },
  'max(a, b)': { int: (x, y) => (x > y ? x : y), float: (x, y) => Math.max(x, y), bool: (x, y) => x || y },
  'a & b': bitwise((x, y) => x & y),
  'a | b': bitwise((x, y) => x | y),
  'a ^ b': bitwise((x, y) => x ^ y),
  'a << b': { int: (x, y, dtype) => (shiftable(y, dtype) ? x << y : 0n) },
  'a >> b': { int: (x, y, dtype) => x >> (shiftable(y, dtype) ? y : 64n) },
  '-a': both((x) => -x),
  '~a': { int: (x) => ~x, bool: (x) => !x },
  'abs(a)': { int: (x) => (x < 0n ? -x : x), float: (x) => Math.abs(x) },
  'sign(a)': { int: (x) => BigInt(Math.sign(Number(x))), float: (x) => Math.sign(x) + 0 },
  'sqrt(a)': { float: (x, _, dtype) => inexact(Math.sqrt(x), dtype) },
  'floor(a)': rounding((x) => Math.floor(x)),
  'ceil(a)': rounding((x) => Math.ceil(x)),
  'trunc(a)': rounding((x) => Math.trunc(x)),
  'round(a)': rounding(roundToEven),
};

/** The function for an operation in a dtype, if it has one. */
export function operation(text, dtype) {
  const compute = OPERATIONS[text][isFloat(dtype) ? 'float' : isInteger(dtype) ? 'int' : 'bool'];
  return compute && ((x, y = x) => cast(compute(cast(x, dtype), cast(y, dtype), dtype), dtype));
}

export const COMPARISONS = {
  '<': (x, y) => x < y,
  '<=': (x, y) => x <= y,
  '>': (x, y) => x > y,
  '>=': (x, y) => x >= y,
  '===': (x, y) => x === y,
  '!==': (x, y) => x !== y,
};

/** Integers compare by value, even where they promote to a float. */
export function comparison(operator, a, b) {
  const dtype = promote(a, b);
  const convert = isFloat(a) || isFloat(b) ? (x) => cast(x, dtype) : BigInt;
  return (x, y) => COMPARISONS[operator](convert(x), convert(y));
}

const FLOAT_EDGES = [0, -0, NaN, Infinity, -Infinity, 0.5, -2.5, 65504, 2 ** 31, -(2 ** 63), 2 ** 64, 1e-7, 1e300];

/** A value of a dtype: often small, sometimes at an edge. */
export function valueOf(dtype, random) {
  const small = random.int(-9, 9);
  if (dtype === 'bool') return small > 0;
  if (isFloat(dtype))
    return cast(random.pick([small, small / 4, small * random() * 99, random.pick(FLOAT_EDGES)]), dtype);
  const any = (BigInt(random.int(0, 2 ** 32)) << 32n) + BigInt(random.int(0, 2 ** 32));
  const edge = (1n << BigInt(random.pick([7, 8, 15, 24, 31, 32, 53, 63]))) + BigInt(random.int(-1, 1));
  return cast(random.pick([BigInt(small), BigInt(small), any, edge]), dtype);
}
