// ml-matrix has no complex numbers. A complex matrix becomes its real form, with the block [[a, -b], [b, a]] for each
// entry a + bi: products, inverses and Cholesky factors of real forms are the real forms of the complex ones.
import { BufferArg, OpyardError, kernel, kindOf, sizeOf } from '@opyard/core';
import type { AnyFunction, ConfigOutput, Kernel, KernelContext } from '@opyard/core';
import type { AbstractMatrix } from 'ml-matrix';
import { flattened } from '../elimination/methods.js';
import { sidesOf } from '../elimination/work.js';
import { ColumnMatrix } from './column-matrix.js';
import { magnitude } from './scaling.js';
import { Cast } from '../../elementwise/functions.js';

/** Why a matrix has no result. It completes the sentence "The matrix ...". */
export class Unsuitable extends Error {}

/** `a`, which is refused if it is not finite. */
export function finite(a: ColumnMatrix): ColumnMatrix {
  if (!Number.isFinite(magnitude(a.cells))) throw new Unsuitable('holds NaN or an infinity');
  return a;
}

function realMatrix(rows: number, columns: number, values: Float64Array, start: number): ColumnMatrix {
  const matrix = new ColumnMatrix(rows, columns);
  for (let i = 0, at = start; i < rows; i++) for (let j = 0; j < columns; j++) matrix.set(i, j, values[at++]!);
  return matrix;
}

function realForm(rows: number, columns: number, parts: Float64Array, start: number): ColumnMatrix {
  const form = new ColumnMatrix(2 * rows, 2 * columns);
  for (let i = 0, at = start; i < form.rows; i += 2) {
    for (let j = 0; j < form.columns; j += 2, at += 2) {
      const [real, imaginary] = [parts[at]!, parts[at + 1]!];
      form.set(i, j, real).set(i, j + 1, -imaginary);
      form.set(i + 1, j, imaginary).set(i + 1, j + 1, real);
    }
  }
  return form;
}

/** A matrix, or a list of values in an output's own order. */
export type Result = AbstractMatrix | Float64Array | number[];

/** The inputs' matrices at one place of a batch, as copies in float64. */
export type Matrices = [a: ColumnMatrix, b: ColumnMatrix];

/** Writes a result in row-major order from `start` on. A real form has both parts of an entry in one column. */
export function store(result: Result, complex: boolean, target: Float64Array, start: number): void {
  if (!('rows' in result)) return target.set(result, start);
  const step = complex ? 2 : 1;
  for (let i = 0, at = start; i < result.rows; i += step) {
    for (let j = 0; j < result.columns; j += step) {
      target[at++] = result.get(i, j);
      if (complex) target[at++] = result.get(i + 1, j);
    }
  }
}

/** Gives a function that has `visit` look at one place of the batch, and names the matrix if that finds it unsuitable. */
export function visitorOf(
  { batch, systems }: ReturnType<typeof flattened>,
  complex: boolean,
  call: KernelContext['call'],
): (index: number, visit: (matrices: Matrices) => void) => void {
  const sources = systems.map((matrices) => {
    const [count, rows, columns] = sidesOf(matrices);
    const [wide] = call(Cast, [matrices], { dtype: complex ? 'complex128' : 'float64' });
    const values = new BufferArg(wide).array('cpu') as Float64Array;
    const each = values.length / count;
    return (index: number) => (complex ? realForm : realMatrix)(rows, columns, values, index * each);
  });
  return (index, visit) => {
    try {
      visit(sources.map((source) => source(index)) as Matrices);
    } catch (error) {
      if (!(error instanceof Unsuitable)) throw error;
      const which = batch.length ? `Matrix ${index} of the batch` : 'The matrix';
      throw new OpyardError('BAD_ARGUMENT', `${which} ${error.message}.`);
    }
  };
}

/**
 * A kernel that computes, in float64, one matrix or list for each output from each matrix of a batch.
 * Nothing is written until the whole batch has succeeded.
 */
export function overBatch<Fn extends AnyFunction>(
  fn: Fn,
  compute: (matrices: Matrices, config: ConfigOutput<Fn['config']>, complex: boolean) => Result[],
  accepts?: Kernel['accepts'],
): Kernel {
  return kernel(fn as AnyFunction, 'cpu', {
    // Programs pin kernels by name, so Svd and Eigh go by it too, though their iterations are not ml-matrix's.
    name: 'ml-matrix',
    priority: -1,
    accepts,
    handles: { wholeOutput: true },
    calc(inputs, outputs, { config, call }) {
      if (outputs.all.every(({ size }) => size === 0)) return;
      const complex = kindOf(outputs.at(0).dtype) === 'complex';
      const flat = flattened(inputs);
      const [count, visit] = [sizeOf(flat.batch), visitorOf(flat, complex, call)];
      const targets = outputs.all.map((output) => output.array('cpu') as Float64Array);
      const results = targets.map(({ length }) => new Float64Array(length));
      for (let index = 0; index < count; index++) {
        visit(index, (matrices) =>
          compute(matrices, config as never, complex).forEach((result, i) => {
            store(result, complex, results[i]!, index * (results[i]!.length / count));
          }),
        );
      }
      targets.forEach((target, i) => target.set(results[i]!));
    },
  });
}
