import { OpyardError, defineFunction, kernel, kindOf, normalizeAxis, z } from '@opyard/core';
import type { TensorSpec } from '@opyard/core';
import { axisLast } from '../axis-last.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { wholeAxis } from '../whole-axis.js';
import { mergeSortInto } from './merge-sort.js';

const alongAxis = z.object({ axis: z.int().default(-1).describe('The axis to sort along.') });

function sortedShape({ shape }: TensorSpec, axis: number) {
  if (shape[normalizeAxis(axis, shape.length)]! > 2 ** 30) {
    throw new OpyardError('LIMIT', 'A sorted axis has at most 2^30 elements.');
  }
  return shape;
}

/** A sorted copy. */
export const Sort = defineFunction({
  name: 'Sort',
  doc: 'x in ascending order along an axis. The sort is stable, and NaN comes last.',
  inputs: ['x'],
  outputs: ['y'],
  config: alongAxis,
  infer: ([x], { axis }) => [{ shape: sortedShape(x, axis), dtype: x.dtype }],
  gradient: 'auto',
  chunking: wholeAxis(4),
  examples: [
    { inputs: [[3, 1, 2, 1]], outputs: [[1, 1, 2, 3]] },
    {
      inputs: [{ data: [3, 1, 2, 4], shape: [2, 2] }],
      config: { axis: 0 },
      outputs: [{ data: [2, 1, 3, 4], shape: [2, 2] }],
    },
  ],
});

/** The indices that sort. */
export const ArgSort = defineFunction({
  name: 'ArgSort',
  doc: 'The indices that put x in ascending order along an axis. Equal elements keep their order, and NaN comes last.',
  inputs: ['x'],
  outputs: ['indices'],
  config: alongAxis,
  infer: ([x], { axis }) => [{ shape: sortedShape(x, axis), dtype: 'int64' }],
  chunking: wholeAxis(4),
  examples: [{ inputs: [[3, 1, 2, 1]], outputs: [{ data: [1, 3, 2, 0], dtype: 'int64' }] }],
});

const kernels = [Sort, ArgSort].flatMap((fn) => [
  // Every other kernel sorts the last axis, and gets its rows contiguous from the runtime.
  kernel(fn, 'any', {
    name: 'transpose',
    priority: 1,
    handles: HANDLES_ALL,
    accepts: ([{ shape }], { axis }) =>
      normalizeAxis(axis, shape.length) < shape.length - 1 || 'it is for axes before the last',
    calc: (inputs, outputs, { config: { axis }, calc }) =>
      calc(fn, [axisLast(inputs.at(0), axis)], [axisLast(outputs.at(0), axis)]),
  }),
  kernel(fn, 'any', {
    handles: HANDLES_ALL,
    accepts: sortsRows,
    calc: (inputs, outputs, context) => mergeSortInto(context, inputs.at(0).tensor, outputs.at(0), fn === ArgSort),
  }),
]);

function sortsRows([{ shape }]: [TensorSpec], { axis }: { axis: number }): true | string {
  return normalizeAxis(axis, shape.length) === shape.length - 1 || 'it sorts the last axis';
}

/** The `accepts` of a kernel that sorts the last axis by an integer key for each element. */
export const sortsRowsByKey: typeof sortsRows = ([x], config) =>
  kindOf(x.dtype) === 'complex' ? 'complex numbers have no key' : sortsRows([x], config);

export const sorting = { functions: { Sort, ArgSort }, kernels } satisfies FunctionGroup;
