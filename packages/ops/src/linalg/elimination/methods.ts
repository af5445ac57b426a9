// How each Function is computed, on any device. What becomes of a matrix with a bad verdict is up to the kernel.
import { broadcastShapes, kindOf, sizeOf } from '@opyard/core';
import type { AnyFunction, BufferArgs, ConfigOutput, DType, Shape, Tensor } from '@opyard/core';
import { Accumulate, Generate, Map, Vectorize } from '../../primitives/functions.js';
import { Cholesky, Det, Inverse, Lu, Solve, SolveTriangular } from '../functions.js';
import { realResultDType } from '../matrices.js';
import { upperFactor } from './cholesky.js';
import { determinantOf } from './determinant.js';
import { factor, solveFactored } from './lu.js';
import { solveTriangle } from './substitution.js';
import { unrolled } from './unrolled.js';
import { byColumn, judgeFactors, unless } from './verdicts.js';
import { sidesOf, transposed, type Work } from './work.js';

/** A result for each output, with one batch axis, and a verdict for each matrix. */
export interface Outcome {
  readonly results: readonly Tensor[];
  readonly verdicts: Tensor;
}

type Systems = readonly [a: Tensor, b: Tensor];

/** A way to compute a Function. `dtype` is that of its last output, which its results may have already. */
export interface Method<Config = never> {
  readonly fn: AnyFunction;
  /** Completes the sentence "The matrix ..." for one that has failed. Without it, none fails. */
  readonly fault?: string;
  /** Whether a suspect matrix fails too, if it proves to be singular. */
  readonly needsRegular?: boolean;
  readonly compute: (work: Work, systems: Systems, config: Config, dtype: DType) => Outcome;
}

const method = <Fn extends AnyFunction>(fn: Fn, rest: Omit<Method<ConfigOutput<Fn['config']>>, 'fn'>): Method => ({
  fn,
  ...rest,
});

/** The inputs with one batch axis, and the shape that it stands for. A vector counts as a column. */
export function flattened(inputs: BufferArgs): { batch: Shape; systems: Systems } {
  const batch = broadcastShapes(...inputs.all.map(({ shape }) => shape.slice(0, -2)));
  const systems = inputs.all.map(({ tensor }) => {
    const [rows = 1, columns = 1] = tensor.shape.slice(-2);
    const matrices = tensor.shape.length === 1 ? tensor.reshape([rows, 1]) : tensor;
    return matrices.broadcastTo([...batch, rows, columns]).reshape([sizeOf(batch), rows, columns]);
  });
  return { batch, systems: systems as unknown as Systems };
}

/** Matrices in the dtype of the work, row after row. */
function converted({ calc, empty, dtype }: Work, x: Tensor, code = `(x) => ${dtype}(x)`): Tensor {
  const copy = empty(x.shape, dtype);
  calc(Map, [x], [copy], { code });
  return copy;
}

/** One matrix of a batch that only repeats it, and otherwise all. */
const distinct = (a: Tensor) => (a.strides[0] === 0 ? a.slice([0, 1]) : a);

const isSmall = (work: Work, a: Tensor) => sidesOf(a)[1] <= work.unrolled;

function inRegisters(work: Work, name: 'inverse' | 'determinant', a: Tensor, dtype: DType): Outcome {
  const [result, verdicts] = work.call(Vectorize, [a], unrolled(name, sidesOf(a)[1], work.dtype, dtype));
  return { results: [result!], verdicts: verdicts! };
}

/** How Solve and Inverse fail. */
export const SINGULAR = { fault: 'is singular: its rows are linearly dependent', needsRegular: true };

const solve = method(Solve, {
  ...SINGULAR,
  compute(work, [a, b], _, dtype) {
    const [count, size, sides] = sidesOf(b);
    if (isSmall(work, a)) {
      const [x, verdicts] = [work.empty(b.shape, dtype), work.empty([count, sides], 'int32')];
      const inputs = [a.reshape([count, 1, size, size]), transposed(b)];
      work.calc(Vectorize, inputs, [transposed(x), verdicts], unrolled('solve', size, work.dtype, dtype));
      return { results: [x], verdicts: verdicts.slice(null, 0) };
    }
    using factors = factor(work, distinct(a));
    const code = `(b, order, [z, i, j]) => ${work.dtype}(b.at(z, order.at(z, i), j))`;
    using reordered = work.call(Generate, [b, factors.order.broadcastTo([count, size])], { shape: b.shape, code })[0]!;
    const x = solveFactored(work, factors.lu.broadcastTo(a.shape), reordered);
    return { results: [x], verdicts: judgeFactors(work, factors.lu).broadcastTo([count]) };
  },
});

const inverse = method(Inverse, {
  ...SINGULAR,
  compute(work, [a], _, dtype) {
    if (isSmall(work, a)) return inRegisters(work, 'inverse', a, dtype);
    using factors = factor(work, a);
    const code = `(order, [z, i, j]) => ${work.dtype}(order.at(z, i) === j)`;
    using identity = work.call(Generate, [factors.order], { shape: a.shape, code })[0]!;
    return { results: [solveFactored(work, factors.lu, identity)], verdicts: judgeFactors(work, factors.lu) };
  },
});

const det = method(Det, {
  compute(work, [a], _, dtype) {
    const [count, size] = sidesOf(a);
    if (size === 0) {
      const ones = work.call(Generate, [], { shape: [count], code: `([z]) => ${dtype}(1)` });
      return { results: ones, verdicts: work.empty([count], 'int32') };
    }
    if (isSmall(work, a)) return inRegisters(work, 'determinant', a, dtype);
    using factors = factor(work, a);
    return { results: [determinantOf(work, factors)], verdicts: judgeFactors(work, factors.lu) };
  },
});

const solveTriangular = method(SolveTriangular, {
  fault: 'is singular: it has a zero on its diagonal',
  compute(work, [a, b], { lower, trans, unitDiagonal }) {
    const conjugates = trans === 'C' && kindOf(a.dtype) === 'complex';
    const code = conjugates ? `(x) => conj(${work.dtype}(x))` : undefined;
    const t = a.dtype === work.dtype && !code ? a : converted(work, distinct(a), code).broadcastTo(a.shape);
    const triangle = trans === 'N' ? { matrix: t, lower } : { matrix: transposed(t), lower: !lower };
    const x = solveTriangle(work, { ...triangle, unit: unitDiagonal }, b.dtype === work.dtype ? b : converted(work, b));
    if (unitDiagonal) return { results: [x], verdicts: work.empty([sidesOf(a)[0]], 'int32') };
    return { results: [x], verdicts: byColumn(work, t, `return ${unless('a.at(z, k, k) !== 0')};`) };
  },
});

// The lower factor of a matrix is the transpose of the upper factor of its transpose.
const cholesky = method(Cholesky, {
  fault: 'is not positive definite, or holds NaN or an infinity',
  compute(work, [given], { upper }, dtype) {
    const turned = (x: Tensor) => (upper ? x : transposed(x));
    const [count, size] = sidesOf(given);
    if (isSmall(work, given)) {
      const [y, verdicts] = [work.empty(given.shape, dtype), work.empty([count], 'int32')];
      work.calc(Vectorize, [turned(given)], [turned(y), verdicts], unrolled('cholesky', size, work.dtype, dtype));
      return { results: [y], verdicts };
    }
    using a = converted(work, turned(given));
    const u = upperFactor(work, a);
    const body = `const root = real(a.at(z, k, k)); return ${unless('root > 0 && root < Infinity')};`;
    return { results: [turned(u)], verdicts: byColumn(work, u, body) };
  },
});

const ALL_FINITE = `let isAll = true;
  for (let i = 0; i < a.shape[1]; i++) isAll = isAll && isFinite(a.at(z, i, k));
  return ${unless('isAll')};`;

/** For each row of a matrix, which row of its factors' product it is. */
function placesOf({ call }: Work, order: Tensor): Tensor {
  const { shape } = order;
  const indices = call(Generate, [], { shape, code: '([z, i]) => [z, i]' });
  const code = '(row, z, i) => ({ at: [z, row], value: i })';
  return call(Accumulate, [order, ...indices], { shape, code, combine: 'max' })[0];
}

const lu = method(Lu, {
  fault: 'holds NaN or an infinity',
  compute(work, [a], { pIndices }, dtype) {
    const [count, rows, columns] = sidesOf(a);
    const inner = Math.min(rows, columns);
    using factors = factor(work, a);
    const generated = (from: Tensor, shape: Shape, code: string) =>
      work.call(Generate, [from], { shape: [count, ...shape], code })[0]!;
    const p = pIndices
      ? placesOf(work, factors.order)
      : generated(factors.order, [rows, rows], `(order, [z, i, j]) => ${realResultDType(a)}(order.at(z, j) === i)`);
    const l = generated(
      factors.lu,
      [rows, inner],
      `(lu, [z, i, j]) => ${dtype}(i > j ? lu.at(z, i, j) : i === j ? 1 : 0)`,
    );
    const u = generated(factors.lu, [inner, columns], `(lu, [z, i, j]) => ${dtype}(i <= j ? lu.at(z, i, j) : 0)`);
    return { results: [p, l, u], verdicts: byColumn(work, a, ALL_FINITE) };
  },
});

/** Those that factor by LU. */
export const LU_METHODS: readonly Method[] = [solve, inverse, det, lu];

/** The Functions that rest on elimination. */
export const METHODS: readonly Method[] = [...LU_METHODS, solveTriangular, cholesky];
