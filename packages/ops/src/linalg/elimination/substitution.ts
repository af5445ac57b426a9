// Triangular systems. Halving them leaves nearly all the work to MatMul.
import { BufferArg, type Tensor } from '@opyard/core';
import { Tiles, Vectorize } from '../../primitives/functions.js';
import { MatMul } from '../../products/functions.js';
import { middleOf, part, remembered, sidesOf, transposed, type Work } from './work.js';

/** The entries of a matrix that are read. With `unit`, its diagonal counts as ones. */
export interface Triangle {
  readonly matrix: Tensor;
  readonly lower: boolean;
  readonly unit: boolean;
}

/** The most rows that one launch solves. */
const BLOCK = 64;

// One thread solves one column, so neighbours read the same entry of the triangle together.
const SUBSTITUTION = `(t, b, known, [z, top, column]) => {
  const n = t.shape[1];
  let x = zeros([N], t.dtype);
  for (let step = 0; step < n; step++) {
    const i = lower ? step : n - 1 - step, first = lower ? 0 : i + 1;
    let rest = b.at(z, i, column) - known.at(z, i, column);
    for (let j = 0; j < step; j++) rest -= t.at(z, i, first + j) * x.at(first + j);
    x.set(i, unit ? rest : rest / t.at(z, i, i));
  }
  return x.reshape([1, N, 1]);
}`;

// A team solves some columns. Each step finishes a row, and takes it from those that are left.
const SHARED_SUBSTITUTION = `(t, b, known, [z, top, left]) => {
  const n = t.shape[1], i = arange(N).reshape([N, 1]);
  let triangle = t.tile([z, 0, 0], [N, N]).T;
  let x = b.tile([z, 0, left], [N, C]) - known.tile([z, 0, left], [N, C]);
  for (let step = 0; step < n; step++) {
    const k = lower ? step : n - 1 - step;
    const row = build([C], (j) => unit ? x.at(k, j) : x.at(k, j) / triangle.at(k, k));
    x = where(i === k, row, where((i > k) === lower, x - build([N, 1], (i) => triangle.at(k, i)) * row, x));
  }
  return x.reshape([1, N, C]);
}`;

/** The columns of such a team, and the most in all for which threads that work alone would leave a GPU idle. */
const SHARED = { columns: 16, most: 2 ** 14 };

/** One thread's substitution for one size, with x in registers. */
const unrolledSubstitution = remembered((size: number, lower: boolean, unit: boolean) => {
  const rows = [...Array(size).keys()];
  const order = lower ? rows : rows.toReversed();
  const lines = order.map((i, step) => {
    const terms = order.slice(0, step).map((j) => ` - t.at(${i}, ${j}) * x${j}`);
    return `const x${i} = (b.at(${i}) - known.at(${i})${terms.join('')})${unit ? '' : ` / t.at(${i}, ${i})`};`;
  });
  const code = `(t, b, known) => { ${lines.join('\n')} return build([n], (i) => [${rows.map((i) => `x${i}`).join(', ')}][i]); }`;
  return { signature: '(n,n),(n),(n)->(n)', code };
});

/** With this many columns in all, code that is written out repays its compiling. */
const MANY_COLUMNS = 128;

type Operands = readonly [b: Tensor, known: Tensor, x: Tensor];

function solveRolled({ calc, sharesRows }: Work, { matrix, lower, unit }: Triangle, [b, known, x]: Operands): void {
  const [count, size, columns] = sidesOf(x);
  const shares = sharesRows && size > BLOCK / 4 && count * Math.max(columns, SHARED.columns) <= SHARED.most;
  const [code, C] = shares ? [SHARED_SUBSTITUTION, SHARED.columns] : [SUBSTITUTION, 1];
  const config = { code, shape: x.shape, tile: [1, BLOCK, C], sizes: { N: BLOCK, C } };
  calc(Tiles, [matrix, b, known], [x], { ...config, constants: { lower, unit } });
}

function solveUnrolled({ calc }: Work, { matrix, lower, unit }: Triangle, [b, known, x]: Operands): void {
  const [count, size] = sidesOf(x);
  const inputs = [matrix.reshape([count, 1, size, size]), transposed(b), transposed(known)];
  calc(Vectorize, inputs, [transposed(x)], unrolledSubstitution(size, lower, unit));
}

/** Writes the `x` of t @ x = b - known. MatMul can only add, so the products with solved rows gather in `known`. */
export function substitute(work: Work, triangle: Triangle, operands: Operands): void {
  const { matrix, lower } = triangle;
  const [, known, x] = operands;
  const [count, size, columns] = sidesOf(x);
  const unrolls = count * columns >= MANY_COLUMNS && (size <= work.unrolled || work.unrolledRows > 0);
  const block = unrolls ? Math.min(size, work.unrolledRows || size) : BLOCK;
  function solveRows(start: number, stop: number): void {
    if (stop - start <= block) {
      const rows = [start, stop] as const;
      const own = { ...triangle, matrix: part(matrix, rows, rows) };
      const parts = operands.map((each) => part(each, rows)) as unknown as Operands;
      return unrolls && stop - start === block ? solveUnrolled(work, own, parts) : solveRolled(work, own, parts);
    }
    const middle = start + middleOf(stop - start, block);
    const [top, bottom] = [[start, middle] as const, [middle, stop] as const];
    const [first, second] = lower ? [top, bottom] : [bottom, top];
    solveRows(...first);
    work.calc(MatMul, [part(matrix, second, first), part(x, first)], [new BufferArg(part(known, second), 'add')]);
    solveRows(...second);
  }
  solveRows(0, size);
}

/** The x of t @ x = b, which is not empty. */
export function solveTriangle(work: Work, triangle: Triangle, b: Tensor, x = work.empty(b.shape, work.dtype)): Tensor {
  using known = work.empty(b.shape, work.dtype);
  substitute(work, triangle, [b, known, x]);
  return x;
}
