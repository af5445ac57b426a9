import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';

const [MIN, MAX] = [-(2n ** 63n), 2n ** 63n - 1n];
const of = (dtype, ...data) => ({ dtype, data });
const [float32, int32, int8, uint8] = ['float32', 'int32', 'int8', 'uint8'].map((dtype) => of.bind(null, dtype));
const bool = (...data) => of('bool', ...data.map(Boolean));

/** What each case shows, the Function, its inputs, and NumPy's result, or the rule's where NumPy has none. */
const CASES = [
  ['integers do not pass through floats', 'Multiply', [int32(912345677), 2], int32(1824691354)],
  ['a carry crosses the words', 'Add', [of('int64', 2n ** 32n - 1n, MAX), 1], of('int64', 2n ** 32n, MIN)],
  [
    'overflow wraps, and zero gives zero',
    'FloorDivide',
    [int32(-(2 ** 31), 7, -7), int32(-1, 0, 2)],
    int32(-(2 ** 31), 0, -4),
  ],
  ['overflow wraps in every width', 'FloorDivide', [int8(-128, 127), int8(-1, -128)], int8(-128, -1)],
  ['overflow wraps in two words', 'FloorDivide', [of('int64', MIN, MIN), of('int64', -1n, MAX)], of('int64', MIN, -2n)],
  ['the sign is that of the divisor', 'Remainder', [int8(-128, 7, -7, 5), int8(-1, -3, 3, 0)], int8(0, -2, 2, 0)],
  [
    'the quotient is not rounded first',
    'FloorDivide',
    [float32(1, -1, 1, 0, -3), float32(0.1, Infinity, 0, -2, -5)],
    float32(9, -1, Infinity, -0, 0),
  ],
  [
    'zeros and infinities',
    'Remainder',
    [float32(4, -1, 1, Infinity, 2 ** 100), float32(-2, Infinity, 0, 1, 3)],
    float32(-0, Infinity, NaN, NaN, 1),
  ],
  [
    'negative bases and a base of one',
    'Power',
    [float32(-1.5, -2, 1, -8, -0), float32(1, 3, NaN, 0.5, -1)],
    float32(-1.5, -8, 1, NaN, -Infinity),
  ],
  ['integers wrap and truncate', 'Power', [int8(3, 2, -1, 1, 0), int8(5, -1, -3, -2, 0)], int8(-13, 0, -1, 1, 1)],
  ['a subnormal rest still counts', 'Remainder', [float32(9 * 2 ** -127), -(2 ** -124)], float32(-7 * 2 ** -127)],
  ['it saturates', 'Tanh', [float32(1000, -1000, 45, Infinity, -0)], float32(1, -1, 1, 1, -0)],
  ['a NaN wins', 'Maximum', [float32(NaN, 1, -Infinity), float32(1, NaN, -Infinity)], float32(NaN, NaN, -Infinity)],
  ['a NaN differs from itself', 'NotEqual', [float32(NaN, 0), float32(NaN, -0)], bool(1, 0)],
  ['subnormals compare', 'Greater', [float32(1e-40, -1e-40), 0], bool(1, 0)],
  ['signed meets unsigned by value', 'Less', [of('int64', -1n, MAX), of('uint64', 0n, MAX + 1n)], bool(1, 1)],
  ['a scalar may be out of range', 'Greater', [uint8(0, 255), -1], bool(1, 1)],
  ['a bound may be out of range', 'Clip', [uint8(0, 255), -5, 300], uint8(0, 255)],
  ['a NaN is true', 'Where', [float32(NaN, 0, -0), int8(1), 7], int8(1, 7, 7)],
  ['any count shifts', 'LeftShift', [int8(1, 1, 1, 1), int8(7, 8, 32, -1)], int8(-128, 0, 0, 0)],
  ['the sign stays', 'RightShift', [int32(-8, -8, 8), int32(1, 40, 32)], int32(-4, -1, 0)],
  ['ties go to even', 'Round', [float32(0.5, -0.5, 2.5, 8388609)], float32(0, -0, 2, 8388609)],
  ['small integers give float16', 'Sqrt', [uint8(2)], of('float16', 1.4140625)],
  ['each operand need only fit the float', 'Hypot', [int8(-3), uint8(4)], of('float16', 5)],
  ['bools add as or', 'Add', [bool(0, 1, 1), bool(0, 0, 1)], bool(0, 1, 1)],
];

const REFUSED = [
  ['Add', [uint8(1), 256], 'OUT_OF_RANGE', /256 does not fit uint8/],
  ['Subtract', [bool(1), bool(1)], 'DTYPE_MISMATCH', /not defined for bool/],
  ['BitwiseAnd', [of('int64', 1n), of('uint64', 1n)], 'DTYPE_MISMATCH', /not defined for float64/],
  ['Floor', [of('complex64', [1, 2])], 'DTYPE_MISMATCH', /not defined for complex64/],
];

for (const device of DEVICES) {
  const call = (name, inputs) =>
    rt.call(
      name,
      inputs.map((x) => (x.data ? rt.tensor(x.data, { dtype: x.dtype, device }) : x)),
    );

  for (const [note, name, inputs, expected] of CASES) {
    test(`${name}: ${note} on ${device}`, async (t) => {
      const [y] = call(name, inputs);
      t.deepEqual({ dtype: y.dtype, data: await y.toArray() }, expected);
    });
  }

  for (const [name, inputs, code, message] of REFUSED) {
    test(`${name} refuses ${inputs[0].dtype} with ${code} on ${device}`, (t) => {
      t.throws(() => call(name, inputs), { code, message });
    });
  }

  test(`programs that differ in one digit differ on ${device}`, async (t) => {
    const x = rt.tensor([1], { device });
    const results = [2000013, 2000023].map((n) => rt.call('Map', [x], { code: `(x) => x + ${n}` })[0].toArray());
    t.deepEqual(await Promise.all(results), [[2000014], [2000024]]);
  });
}
