import { normalizeAxes, type AnyFunction, type Kernel } from '@opyard/core';
import { Matrix, type AbstractMatrix } from 'ml-matrix';
import { matrixOf, mlMatrixKernel } from '../../ml-matrix-kernel.js';
import { Max, Mean, Min, Sum } from '../functions.js';

function reduction(fn: AnyFunction, method: 'sum' | 'mean' | 'min' | 'max'): Kernel {
  return mlMatrixKernel(fn, (inputs, { axis }) => {
    const { tensor, shape } = inputs.at(0);
    const matrix = matrixOf(tensor);
    const axes = normalizeAxes(axis, shape.length);
    if (axes.length === 0) return matrix;
    const by = axes.length === shape.length ? undefined : axes[0] === 0 ? 'column' : 'row';
    const along = (source: AbstractMatrix, name: typeof method) => (by ? source[name](by) : [source[name]()]);
    if (method === 'sum' || method === 'mean') return along(matrix, method);
    // ml-matrix passes over a NaN, but here it wins.
    const missing = along(new Matrix(matrix).apply(markNaN), 'sum');
    return along(matrix, method).map((value, i) => (missing[i] ? NaN : value));
  });
}

function markNaN(this: AbstractMatrix, row: number, column: number): void {
  this.set(row, column, Number(Number.isNaN(this.get(row, column))));
}

export default [
  reduction(Sum, 'sum'),
  reduction(Mean, 'mean'),
  reduction(Min, 'min'),
  reduction(Max, 'max'),
] satisfies Kernel[];
