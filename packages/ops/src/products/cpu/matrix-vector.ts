// The product of a matrix whose rows are dense with a vector. Memory limits it, and taking four rows at a time keeps
// more lines in flight than the portable kernel does, which loads the vector anew for each row.
import { bytesOf, kernel, type BufferArg, type ConfigOutput } from '@opyard/core';
import {
  EACH_LANE,
  LANES,
  add,
  addressOf,
  inLocals,
  less,
  loadDense,
  loadSplat,
  min,
  mul,
  multiplyAdd,
} from '@opyard/cpu';
import { op, prepare, scatter, select, sub, transposed, vectorShapeOf, zeros } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Lanes, Local } from '@opyard/cpu';
import { MatMul } from '../functions.js';
import type { Element } from './contraction.js';
import { elementOf } from './summation.js';
import { acceptsFactors } from './widening.js';

/** Cells are summed in blocks of this many, which keeps float sums accurate. */
const BLOCK = 512;
/** The portable kernel is better at short rows, and at sharing out a few long ones. */
const LEAST = { rows: 64, depth: 32 };

function emit(fn: FunctionBuilder, element: Element): void {
  const [bytes, shape] = [bytesOf(element), vectorShapeOf(element)];
  const plus = (a: Lanes, b: Lanes) => a.map((each, i) => op(`${shape}.add`, each, b[i]!));
  const assign = (locals: readonly Local[], value: Lanes) => locals.forEach((local, i) => fn.set(local, value[i]!));
  const perRow = () => EACH_LANE.map(() => inLocals(fn, zeros(element)));
  const end = fn.let(mul(fn.word('depth'), bytes));
  const whole = fn.let(op('i32.and', end, -LANES * bytes));

  fn.for(fn.from, fn.to, 1, (task) => {
    // The rows are far apart, so that each runs on into that of the next task. Past the last, the task's first repeats.
    const indices = EACH_LANE.map((i) => {
      const index = add(task, mul(fn.word('tasks'), i));
      return fn.let(select(less(index, fn.word('rows')), index, task));
    });
    const rows = indices.map((index) => fn.let(add(fn.word('matrix'), mul(index, fn.word('stride')))));

    /** A value for each row: the sum of the products from one byte to another, `cells` at a time. */
    function products(from: Expr, to: Expr, cells: 1 | typeof LANES): Local[][] {
      const sums = perRow();
      const read = (address: Expr) => (cells === 1 ? loadSplat : loadDense)(fn, element, address);
      fn.for(from, to, cells * bytes, (at) => {
        const factor = inLocals(fn, read(add(fn.word('vector'), at)));
        sums.forEach((sum, row) =>
          assign(
            sum,
            read(add(rows[row]!, at)).map((each, i) => multiplyAdd(shape, each, factor[i]!, sum[i]!)),
          ),
        );
      });
      return sums;
    }

    const totals = perRow();
    fn.for(0, whole, BLOCK * bytes, (start) =>
      products(start, add(start, min(BLOCK * bytes, sub(whole, start))), LANES).forEach((sum, row) =>
        assign(totals[row]!, plus(totals[row]!, sum)),
      ),
    );
    const [rest] = transposed(fn, products(whole, end, 1));
    const result = inLocals(fn, [...transposed(fn, totals), rest!].reduce(plus));
    scatter(
      fn,
      element,
      result,
      indices.map((index) => add(fn.word('result'), mul(index, fn.word('step')))),
    );
  });
}

/** Which input is the matrix, and how its rows lie, if the call is such a product. */
function formOf(inputs: readonly BufferArg[], { transposeA, transposeB }: ConfigOutput<typeof MatMul.config>) {
  if (inputs.some(({ shape }) => shape.length > 2)) return undefined;
  const sides = inputs.map(({ shape, strides }, i) => {
    const inner = shape.length === 2 && (i === 0 ? !transposeA : transposeB) ? 1 : 0;
    return {
      rows: shape[1 - inner] ?? 1,
      stride: strides[1 - inner] ?? 0,
      depth: shape[inner]!,
      step: strides[inner]!,
    };
  });
  const matrix = sides[1]!.rows === 1 ? 0 : 1;
  const { rows, stride, depth } = sides[matrix]!;
  const fits = sides[1 - matrix]!.rows === 1 && rows >= LEAST.rows && depth >= LEAST.depth;
  return fits && sides.every(({ step }) => step === 1) ? { matrix, rows, stride, depth } : undefined;
}

/** The kernel of MatMul for a matrix and a vector, on either side. */
export const matrixVector = kernel(MatMul, 'cpu', {
  name: 'wasm-vector',
  handles: { strided: true, wholeOutput: true },
  accepts(inputs, config) {
    if (!formOf(inputs, config) || inputs[0].dtype.startsWith('complex'))
      return 'it needs a real vector, and many dense rows';
    return acceptsFactors(inputs);
  },
  plan(inputs, outputs, { config, device }) {
    const { matrix, rows, stride, depth } = formOf(inputs.all, config)!;
    const { dtype, shape, strides } = outputs.at(0);
    const [element, step, tasks] = [elementOf(dtype), strides[shape.indexOf(rows)]!, Math.ceil(rows / LANES)];
    const run = prepare(device, {
      addresses: ['matrix', 'vector', 'result'],
      words: { rows, depth, tasks, stride: stride * bytesOf(element), step: step * bytesOf(element) },
      tasks,
      work: 2 * rows * depth,
      emit,
      variant: element,
    });
    return { matrix, run };
  },
  calc: (inputs, outputs, { plan: { matrix, run } }) =>
    run(addressOf(inputs.at(matrix).tensor), addressOf(inputs.at(1 - matrix).tensor), addressOf(outputs.at(0).tensor)),
});
