import { kernel, type ContextTypes, type KernelContext, type Tensor } from '@opyard/core';
import { fitsBindings, wordUniforms } from '@opyard/gpu';
import { ArgSort, Sort, sortsRowsByKey } from '../sort.js';
import { boundBytes, keysOf, type Keys } from './keys.js';
import { DIGITS, GROUP, TILE, countShader, distributeShader } from './long-rows.js';
import { longestShort, rowsPerWorkgroup, shortRowsShader } from './short-rows.js';

/** Enough to fill a large GPU. More would only give each workgroup more counts to read. */
const MAX_SPANS = GROUP * GROUP;
/** For one element: a round of merging, and a dispatch of the radix sort. */
const WORK = { merge: 48, round: 192 };

type Context = Omit<KernelContext, 'config' | 'plan'> & ContextTypes['gpu'];
type Run = (context: Context, x: Tensor, y: Tensor) => void;

function planShortRows(keys: Keys, argSort: boolean, size: number, length: number, threads: number): Run {
  const share = length * rowsPerWorkgroup(length, threads);
  const workgroups = Math.ceil(size / share);
  const fixed = {
    wgsl: shortRowsShader(keys, argSort, threads),
    types: { x: keys.type, y: argSort ? 'vec2u' : keys.type },
    readOnly: ['x'],
    uniforms: wordUniforms({ bias: keys.bias, size, length, share, workgroups }),
    workgroups: { count: workgroups, work: size * WORK.merge * Math.log2(2 * length) },
  };
  return ({ dispatch }, x, y) => dispatch({ ...fixed, buffers: { x, y } });
}

function planLongRows(keys: Keys, argSort: boolean, size: number, length: number, threads: number): Run {
  const [rows, tiles] = [size / length, Math.ceil(length / TILE)];
  const span = TILE * Math.ceil(tiles / Math.ceil(MAX_SPANS / rows));
  const spans = Math.ceil(length / span);
  const workgroups = { count: rows * spans, work: size * WORK.round };
  const groups = Math.ceil(spans / GROUP);
  const count = {
    wgsl: countShader(keys, threads),
    types: { x: keys.type, groupCounts: 'atomic<u32>' },
    readOnly: ['x'],
  };
  const distribute = {
    wgsl: distributeShader(keys, argSort),
    types: { x: keys.type, y: keys.type, order: 'u32', spanCounts: 'vec2u', groupCounts: 'vec2u' },
    readOnly: ['x', 'order', 'spanCounts', 'groupCounts'],
  };
  const sizes = { bias: keys.bias, length, span, spans, groups, workgroups: rows * spans };
  const rounds = keys.shifts.map((shift, round) => {
    const place = { first: Number(round === 0), last: Number(round === keys.shifts.length - 1) };
    return {
      uniforms: wordUniforms({ ...sizes, ...place, shift, roundStart: round * rows * groups }),
      workgroups,
    };
  });

  return ({ dispatch, empty }, input, output) => {
    // Counts are added to the groups, so each round has its own part of that table, which starts as zeros.
    const tables = {
      spanCounts: empty([rows, spans, DIGITS], 'uint32'),
      groupCounts: empty([rounds.length, rows, groups, DIGITS], 'uint32'),
    };
    // Rounds alternate between two sets of buffers, so that the last lands in the output.
    const values: Tensor[] = argSort ? [] : [output];
    const orders = [output];
    // An ArgSort reads no order in its first round and writes no y in its last, but both must be bound to something.
    let [x, order] = [input, input];
    rounds.forEach((common, round) => {
      const left = rounds.length - 1 - round;
      dispatch({ ...common, ...count, buffers: { x, ...tables } });
      const y = argSort && left === 0 ? empty([1], keys.dtype) : (values[left % 2] ??= empty([size], keys.dtype));
      const indices = argSort ? (orders[left % 2] ??= empty([size], 'uint32')) : order;
      dispatch({ ...common, ...distribute, buffers: { x, y, ...tables, ...(argSort && { order, indices }) } });
      [x, order] = [y, indices];
    });
  };
}

/** Sort and ArgSort: a merge sort within a workgroup for short rows, and a radix sort for long ones. */
export const sorts = [Sort, ArgSort].map((target) =>
  kernel(target, 'gpu', {
    name: 'wgsl',
    handles: { wholeOutput: true },
    accepts([x], config, { gpu }) {
      const sorts = sortsRowsByKey([x], config);
      if (sorts !== true) return sorts;
      if (x.size === 0) return 'there is nothing to sort';
      return fitsBindings(gpu, x.size * boundBytes(x.dtype, target === ArgSort));
    },
    plan(inputs, _, { gpu }) {
      const { dtype, shape, size } = inputs.at(0);
      const [keys, length, argSort] = [keysOf(dtype), shape.at(-1)!, target === ArgSort];
      return {
        dtype: keys.dtype,
        run: (length <= longestShort(gpu.groupSize) ? planShortRows : planLongRows)(
          keys,
          argSort,
          size,
          length,
          gpu.groupSize,
        ),
      };
    },
    calc(inputs, outputs, context) {
      const { plan, call, calc, empty } = context;
      const [x, y] = [inputs.at(0).tensor, outputs.at(0).tensor];
      const widened = x.dtype === plan.dtype ? x : call('Cast', [x], { dtype: plan.dtype })[0];
      if (widened === x || target === ArgSort) return plan.run(context, widened, y);
      const sorted = empty(x.shape, plan.dtype);
      plan.run(context, widened, sorted);
      calc('Cast', [sorted], [y], { dtype: y.dtype });
    },
  }),
);
