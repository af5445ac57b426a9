// LU with partial pivoting, by halves of the columns (Toledo's recursion). The pivots are those that LAPACK chooses.
import { BufferArg, type Tensor } from '@opyard/core';
import { Generate, Tiles } from '../../primitives/functions.js';
import { MatMul } from '../../products/functions.js';
import { solveTriangle } from './substitution.js';
import { capacityFor, middleOf, part, sidesOf, sizeIn, type Work } from './work.js';

/** Row i of l @ u is row `order[i]` of the matrix. `lu` has u, and below the diagonal l. */
export interface Factors extends Disposable {
  readonly lu: Tensor;
  readonly order: Tensor;
}

const factorsOf = ([lu, order]: readonly Tensor[]): Factors => ({
  lu: lu!,
  order: order!,
  [Symbol.dispose]: () => [lu!, order!].forEach((each) => each.dispose()),
});

/** The most entries of a panel, which keeps one of complex128 within the limit on tiles. */
const PANEL_ENTRIES = 2 ** 21;

// One team factors a panel. Its rows stay where they are until the end, and only `order` is swapped. A column of zeros
// has nothing to clear, so it is divided by 1.
const panelCode = ({ dtype }: Work) => `(a, [z]) => {
  ${sizeIn(dtype)}
  const rows = a.shape[1], i = int32(arange(H));
  const divisor = (pivot) => pivot === 0 ? 1 : pivot;
  let panel = ${dtype}(a.tile([z, 0, 0], [H, W]).T);
  let order = i, open = i < rows;
  let multiples = zeros([H], '${dtype}'), pivotRow = zeros([W], '${dtype}');
  for (let k = 0; k < a.shape[2]; k++) {
    const place = build([H], (i) => i < k ? -1 : size(panel.at(k, order.at(i)))).argMax();
    const chosen = order.at(place), displaced = order.at(k), pivot = divisor(panel.at(k, chosen));
    order = where(i === k, chosen, where(i === place, displaced, order));
    open = open & (i !== chosen);
    multiples = where(open, build([H], (i) => panel.at(k, i)) / pivot, 0);
    pivotRow = build([W], (j) => j > k ? panel.at(j, chosen) : 0);
    panel -= pivotRow.reshape([W, 1]) * multiples;
  }
  pivotRow = build([W], (j) => divisor(panel.at(j, order.at(j))));
  const entry = (i, j) => i > j ? panel.at(j, order.at(i)) / pivotRow.at(j) : panel.at(j, order.at(i));
  return [build([H, W], entry).reshape([1, H, W]), order.reshape([1, H])];
}`;

// The rows of u are kept negated while MatMul needs them, since it can only add to its output.
const reorderCode = ({ dtype }: Work) => `(a, order, [z, i, j]) => {
  const x = ${dtype}(a.at(z, order.at(z, i), j));
  return i < half ? 0 - x : x;
}`;

const JOIN = `(left, top, rest, order, [z, i, j]) => {
  if (j < half) return left.at(z, i < half ? i : half + order.at(z, i - half), j);
  return i < half ? 0 - top.at(z, i, j - half) : rest.at(z, i - half, j - half);
}`;

const COMPOSE = '(first, second, [z, i]) => first.at(z, i < half ? i : half + second.at(z, i - half))';

function factorPanel(work: Work, a: Tensor, width: number): Factors {
  const [count, rows] = sidesOf(a);
  const height = capacityFor(rows);
  const sizes = { H: height, W: Math.min(width, height) };
  const tiles = [
    [1, height, sizes.W],
    [1, height],
  ];
  return factorsOf(work.call(Tiles, [a], { code: panelCode(work), shapes: [a.shape, [count, rows]], tiles, sizes }));
}

/** Factors matrices of any shape and dtype, and leaves them as they are. */
export function factor(work: Work, a: Tensor): Factors {
  const { call, calc } = work;
  const [count, rows, columns] = sidesOf(a);
  if (a.size === 0) {
    const order = call(Generate, [], { shape: [count, rows], code: '([z, i]) => i' });
    return factorsOf([work.empty(a.shape, work.dtype), ...order]);
  }
  const width = Math.max(1, Math.min(work.blocks.panel, PANEL_ENTRIES / capacityFor(rows)));
  if (columns <= Math.min(width, rows)) return factorPanel(work, a, width);

  const half = columns > rows ? rows : middleOf(columns, width);
  const constants = { half };
  using left = factor(work, part(a, [0], [0, half]));
  const shape = [count, rows, columns - half];
  using right = call(Generate, [part(a, [0], [half]), left.order], { shape, constants, code: reorderCode(work) })[0]!;
  const triangle = { matrix: part(left.lu, [0, half]), lower: true, unit: true };
  using top = solveTriangle(work, triangle, part(right, [0, half]));
  const below = part(right, [half]);
  calc(MatMul, [part(left.lu, [half]), top], [new BufferArg(below, 'add')]);
  using rest = factor(work, below);
  return factorsOf([
    ...call(Generate, [left.lu, top, rest.lu, rest.order], { shape: a.shape, constants, code: JOIN }),
    ...call(Generate, [left.order, rest.order], { shape: [count, rows], constants, code: COMPOSE }),
  ]);
}

/** The x of l @ u @ x = b. */
export function solveFactored(work: Work, lu: Tensor, b: Tensor): Tensor {
  using y = solveTriangle(work, { matrix: lu, lower: true, unit: true }, b);
  return solveTriangle(work, { matrix: lu, lower: false, unit: false }, y);
}
