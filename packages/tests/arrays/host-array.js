// Arrays on the host, for plain loops to work on: { dtype, shape, values }, with the values in row-major order.
// A value is a number, a bigint for 64-bit integers, or [real, imaginary].
import { sizeOf } from 'opyard';
import { rt } from '../support/runtime.js';

export const INTEGERS = ['int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'];
export const FLOATS = ['float16', 'float32', 'float64'];
export const REALS = ['bool', ...INTEGERS, ...FLOATS];
export const DTYPES = [...REALS, 'complex64', 'complex128'];

export const isComplex = (dtype) => dtype.startsWith('complex');
export const isInexact = (dtype) => FLOATS.includes(dtype) || isComplex(dtype);
export const totalType = (dtype) => (isInexact(dtype) ? dtype : dtype.startsWith('u') ? 'uint64' : 'int64');
export const less = (a, b) => (Array.isArray(a) ? a[0] < b[0] || (a[0] === b[0] && a[1] < b[1]) : a < b);

/** The axes of a shape in a random order. */
export function shuffledAxes(random, shape) {
  const keys = shape.map(() => random());
  return [...shape.keys()].sort((a, b) => keys[a] - keys[b]);
}

export function flatOf(shape, index) {
  return index.reduce((flat, i, axis) => flat * shape[axis] + i, 0);
}

/** The array whose value at each index is `valueAt(index, flat)`. */
export function tabulate(dtype, shape, valueAt) {
  const index = shape.map(() => 0);
  const values = [];
  for (let flat = 0, size = sizeOf(shape); flat < size; flat++) {
    values.push(valueAt(index, flat));
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) index[axis] = 0;
  }
  return { dtype, shape, values };
}

export const at = ({ shape, values }, index) => values[flatOf(shape, index)];

/** A small whole number as a value of a dtype. */
export function valueOf(dtype, number) {
  if (isComplex(dtype)) return [number, 0];
  return dtype.endsWith('int64') ? BigInt(number) : dtype === 'bool' ? Number(number !== 0) : number;
}

/** Small whole numbers, whose sums are exact in any order. */
export function smallValues(random, dtype, shape, limit = 9) {
  const number = () => random.int(dtype.startsWith('u') ? 0 : -limit, limit);
  if (dtype === 'bool') return tabulate(dtype, shape, () => random.int(0, 1));
  return tabulate(dtype, shape, () => (isComplex(dtype) ? [number(), number()] : valueOf(dtype, number())));
}

/** Values from all of a dtype's range, with its extremes, NaNs and both zeros among them. */
export function wildValues(random, dtype, shape) {
  const float = (fraction, exponent) => () =>
    random() < 0.1
      ? random.pick([NaN, -NaN, Infinity, -Infinity, 0, -0, 0, -0])
      : random.int(-(2 ** fraction), 2 ** fraction) * 2 ** random.int(-exponent, exponent - fraction - 10);
  const floats = { 16: float(10, 24), 32: float(24, 126), 64: float(52, 1000) };
  const bits = Number(/\d+/.exec(dtype)?.[0] ?? 1);
  if (isComplex(dtype)) return tabulate(dtype, shape, () => [random.pick([1, -2, NaN]), floats[bits / 2]()]);
  if (FLOATS.includes(dtype)) return tabulate(dtype, shape, floats[bits]);
  const word = () => BigInt(random.int(0, 2 ** 32 - 1));
  return tabulate(dtype, shape, () => {
    const raw =
      random() < 0.1 ? random.pick([0n, -1n]) ^ random.pick([0n, 1n << BigInt(bits - 1)]) : word() * word() * 3n;
    const value = dtype.startsWith('int') ? BigInt.asIntN(bits, raw) : BigInt.asUintN(bits, raw);
    return bits === 64 ? value : Number(value);
  });
}

/** A row-major tensor with an array's values. */
export function upload({ dtype, shape, values }, device) {
  const Flat = dtype === 'int64' ? BigInt64Array : dtype === 'uint64' ? BigUint64Array : Float64Array;
  return rt.tensor(new Flat(isComplex(dtype) ? values.flat() : values), { dtype, shape, device });
}

/** A view with an array's values, in a larger tensor: its axes lie in any order, with gaps, and some run backwards. */
export function uploadAsView(random, array, device) {
  const { dtype, shape } = array;
  const order = shuffledAxes(random, shape);
  const roomy = shape.length <= 4;
  const steps = shape.map(() => random.pick(roomy ? [1, -1, 2] : [1, -1]));
  const starts = shape.map(() => (roomy ? random.int(0, 1) : 0));
  const stored = order.map((axis) => starts[axis] + shape[axis] * Math.abs(steps[axis]));
  const values = Array(sizeOf(stored)).fill(valueOf(dtype, 77));
  const placeOf = (axis, i) => starts[axis] + (steps[axis] > 0 ? i * steps[axis] : shape[axis] - 1 - i);
  tabulate(dtype, shape, (index, flat) => {
    const place = order.reduce((sum, axis, k) => sum * stored[k] + placeOf(axis, index[axis]), 0);
    values[place] = array.values[flat];
  });
  return upload({ dtype, shape: stored, values }, device)
    .transpose(shape.map((_, axis) => order.indexOf(axis)))
    .slice(...starts.map((start) => [start]))
    .slice(...steps.map((step) => [null, null, step]));
}

export async function download(tensor) {
  const { dtype, shape } = tensor;
  const flat = await tensor.read();
  const complex = isComplex(dtype);
  return tabulate(dtype, [...shape], (_, i) => (complex ? [flat[2 * i], flat[2 * i + 1]] : flat[i]));
}

/** Asserts that a tensor is an array: exactly, or within `tolerance` times the larger of 1 and each value. */
export async function assertHolds(t, tensor, expected, label, tolerance) {
  const actual = await download(tensor);
  t.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape], label);
  const near = (a, b) =>
    Array.isArray(b)
      ? near(a[0], b[0]) && near(a[1], b[1])
      : Object.is(a, b) ||
        (tolerance !== undefined &&
          Math.abs(Number(a) - Number(b)) <= tolerance * Math.max(1, Math.abs(Number(b))) &&
          Number.isFinite(Number(b)));
  const wrong = expected.values.findIndex((value, i) => !near(actual.values[i], value));
  t.is(wrong, -1, `${label}: element ${wrong} is ${actual.values[wrong]}, not ${expected.values[wrong]}`);
}

/** Compiling a shader takes long, so on the GPU a test takes one dtype of each way that elements are stored. */
export const dtypesFor = (device, dtypes, onGpu = ['uint8', 'float32', 'int64']) =>
  device === 'cpu' ? dtypes : dtypes.filter((dtype) => onGpu.includes(dtype));

/** Asserts that a call fails with a code, at once or when its result is read. */
export async function assertRefused(t, code, device, name, inputs, config) {
  await t.throwsAsync(async () => rt.call(name, inputs, config, { device })[0].read(), { code }, `${name} ${code}`);
}
