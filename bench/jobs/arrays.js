// The kinds of job that several suites share. Each holds every contender's way to do it, and a plain loop to check by.
import { lazily } from '../harness/check.js';
import { bytesOf, input, sizeOf } from '../harness/inputs.js';

/** The side of the square matrix that most jobs work on. */
export const sideFor = (scale) => ({ cpu: 4096, gpu: 8192, smoke: 64 })[scale];

/** The job for opyard alone, for rows that compare it with itself. */
export function alone({ inputs, bytes, flops, opyard, expected, tolerance }) {
  return { inputs, bytes, flops, opyard, expected, tolerance };
}

/** Reads an input's flat values by row-major position, whatever its order. */
function reader({ shape: [rows, columns], order }, values) {
  return order === 'F' ? (i) => values[(i % columns) * rows + Math.floor(i / columns)] : (i) => values[i];
}

/** x + 3. */
export function addConstant(x) {
  const add = { uint8: (value) => (value + 3) & 255, int64: (value) => BigInt.asIntN(64, value + 3n) };
  return {
    inputs: [x],
    bytes: 2 * bytesOf(x),
    expected: (a) => lazily(a.length, (i) => (add[x.dtype] ?? ((value) => value + 3))(reader(x, a)(i))),
    tolerance: 1e-6,
    opyard: (rt, a) => rt.call('Add', [a, 3]),
    mlMatrix: (Matrix, a) => Matrix.add(a, 3),
    tfjs: { before: (tf, a) => [a, tf.scalar(3)], run: (tf, a, three) => tf.add(a, three) },
    jax: (_, a) => a.add(3),
    onnx: { op: 'Add', constant: { shape: [], data: Float32Array.of(3) } },
    numpy: 'a + 3',
    torch: 'a + 3',
  };
}

/** What a reduction along one axis, or over everything, has whatever it combines with. */
function reduction(x, axis, op, combine) {
  const length = axis === undefined ? sizeOf(x.shape) : x.shape[axis];
  const inner = axis === undefined ? 1 : sizeOf(x.shape.slice(axis + 1));
  const count = sizeOf(x.shape) / length;
  const fold = (at) => (i) => {
    const first = Math.floor(i / inner) * length * inner + (i % inner);
    let total = at(first);
    for (let k = 1; k < length; k++) total = combine(total, at(first + k * inner));
    return typeof total === 'bigint' ? BigInt.asIntN(64, total) : total;
  };
  const constant = axis === undefined ? undefined : { shape: [1], data: BigInt64Array.of(BigInt(axis)) };
  return {
    inputs: [x],
    bytes: bytesOf(x) + count * (x.dtype === 'float32' ? 4 : 8),
    expected: (a) => lazily(count, fold(reader(x, a))),
    onnx: { op, attributes: { keepdims: 0 }, constant },
  };
}

/** The sum along an axis, or of everything. */
export function sum(x, axis) {
  const config = axis === undefined ? {} : { axis };
  return {
    ...reduction(x, axis, 'ReduceSum', (a, b) => a + b),
    // A thousandth of a typical total, which admits the peers that add in one float32 chain.
    tolerance: x.dtype === 'float32' ? 1e-3 * Math.sqrt(x.shape[axis] ?? sizeOf(x.shape)) : 0,
    opyard: (rt, a) => rt.call('Sum', [a], config),
    mlMatrix: (_, a) => a.sum(['column', 'row'][axis]),
    tfjs: (tf, a) => tf.sum(a, axis),
    jax: ({ numpy }, a) => numpy.sum(a, axis),
    numpy: `a.sum(${axis ?? ''})`,
    torch: `a.sum(${axis ?? ''})`,
  };
}

/** The maximum along an axis. */
export function max(x, axis) {
  return {
    ...reduction(x, axis, 'ReduceMax', Math.max),
    opyard: (rt, a) => rt.call('Max', [a], { axis }),
    tfjs: (tf, a) => tf.max(a, axis),
    jax: ({ numpy }, a) => numpy.max(a, axis),
    numpy: `a.max(${axis})`,
    torch: `a.amax(${axis})`,
  };
}

/** A transposed copy of a matrix. */
export function transpose(x) {
  const [rows, columns] = x.shape;
  return {
    inputs: [x],
    bytes: 2 * bytesOf(x),
    expected: (a) => lazily(a.length, (i) => reader(x, a)((i % rows) * columns + Math.floor(i / rows))),
    tolerance: 1e-6,
    opyard: (rt, a) => rt.call('Transpose', [a]),
    mlMatrix: (_, a) => a.transpose(),
    tfjs: (tf, a) => tf.transpose(a),
    // Its transpose is a view, which only arithmetic turns into a copy.
    jax: { run: (_, a) => a.transpose().add(1), after: (_, y) => y.sub(1) },
    onnx: { op: 'Transpose', attributes: { perm: [1, 0] } },
    numpy: 'a.T.copy()',
    torch: 'a.t().contiguous()',
  };
}

/** Along an axis up to this long, summing each checked prefix afresh is quicker than summing them all. */
const SHORT_AXIS = 2 ** 14;

/** The running sum along an axis. */
export function cumSum(x, axis = 0) {
  const [length, inner] = [x.shape[axis], sizeOf(x.shape.slice(axis + 1))];
  const prefixOf = (a) => (i) => {
    let total = 0;
    for (let back = Math.floor(i / inner) % length; back >= 0; back--) total += a[i - back * inner];
    return total;
  };
  function expected(a) {
    if (length <= SHORT_AXIS) return lazily(a.length, prefixOf(a));
    const totals = new Float64Array(a);
    for (let start = 0; start < a.length; start += length * inner) {
      for (let i = start + inner; i < start + length * inner; i++) totals[i] += totals[i - inner];
    }
    return totals;
  }
  return {
    inputs: [x],
    bytes: 2 * bytesOf(x),
    expected,
    tolerance: 1e-3 * Math.sqrt(length),
    opyard: (rt, a) => rt.call('CumSum', [a], { axis }),
    tfjs: (tf, a) => tf.cumsum(a, axis),
    jax: ({ numpy }, a) => numpy.cumsum(a, axis),
    onnx: { op: 'CumSum', constant: { shape: [], data: Int32Array.of(axis) } },
    numpy: `a.cumsum(${axis})`,
    torch: `a.cumsum(${axis})`,
  };
}

/** The product of [m, k] and [k, n] matrices, or of a batch of them. */
export function matMul(m, k, n, batch) {
  const lead = batch ? [batch] : [];
  const entry = (a, b) => (i) => {
    const row = Math.floor(i / n);
    const column = Math.floor(row / m) * k * n + (i % n);
    let total = 0;
    for (let j = 0; j < k; j++) total += a[row * k + j] * b[column + j * n];
    return total;
  };
  return {
    inputs: [input([...lead, m, k]), input([...lead, k, n])],
    size: `${batch ? `${batch} of ` : ''}${m}x${k}x${n}`,
    flops: 2 * (batch ?? 1) * m * k * n,
    expected: (a, b) => lazily((batch ?? 1) * m * n, entry(a, b)),
    // Tight enough to refuse TF32 or float16 arithmetic.
    tolerance: 2e-5 * Math.sqrt(k),
    opyard: (rt, a, b) => rt.call('MatMul', [a, b]),
    mlMatrix: batch ? undefined : (_, a, b) => a.mmul(b),
    tfjs: (tf, a, b) => tf.matMul(a, b),
    jax: ({ numpy }, a, b) => numpy.matmul(a, b),
    onnx: { op: 'MatMul' },
    numpy: 'a @ b',
    torch: 'a @ b',
  };
}
