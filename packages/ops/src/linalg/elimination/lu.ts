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

/** The most entries of a panel, which keeps one of complex128 within the limit on tiles. */
const PANEL_ENTRIES = 2 ** 21;

// One team factors a panel. Its rows stay where they are until the end, and only `order` is swapped. A column of zeros
// has nothing to clear, so it is divided by 1.
const panelCode = ({ dtype }: Work) => `(a, [z]) => {
  ${sizeIn(dtype)}
  const i = int32(arange(H)), given = ${dtype}(a.tile([z, 0, 0], [H, W]).T);
  const divisor = (pivot) => pivot === 0 ? 1 : pivot;
  let panel = where(isNegated, 0 - given, given);
  let order = i, places = i;
  let column = zeros([H], '${dtype}'), row = zeros([W], '${dtype}');
  for (let k = 0; k < a.shape[2]; k++) {
    column = build([H], (i) => panel.at(k, i));
    // Of equals, the first in the present order.
    const sizes = where(places < k, -1, size(column)), greatest = sizes.max();
    const place = where((places >= k) & !(sizes < greatest), places, H).min();
    const chosen = order.at(place), displaced = order.at(k), pivot = divisor(column.at(chosen));
    order = where(i === k, chosen, where(i === place, displaced, order));
    places = where(i === chosen, k, where(i === displaced, place, places));
    column = where(places > k, column / pivot, 0);
    row = build([W], (j) => j > k ? panel.at(j, chosen) : 0);
    panel -= row.reshape([W, 1]) * column;
  }
  row = build([W], (j) => divisor(panel.at(j, order.at(j))));
  const entry = (i, j) => { const x = panel.at(j, order.at(i)); return i > j ? x / row.at(j) : x; };
  return [build([H, W], entry).reshape([1, H, W]), order.reshape([1, H])];
}`;

// MatMul can add to its output but not subtract, so the rows that it is about to change are negated.
const reorderCode = ({ dtype }: Work) => `(a, order, [z, i, j]) => {
  const x = ${dtype}(a.at(z, order.at(z, i), j));
  return (i >= half) === isNegated ? x : 0 - x;
}`;

const REORDER_BELOW = '(x, order, [z, i, j]) => x.at(z, i < half ? i : half + order.at(z, i - half), j)';

/** Writes the factors of `a`, or of its negative, to `lu`. Returns their order. */
function factorInto(work: Work, a: Tensor, isNegated: boolean, lu: Tensor): Tensor {
  const { call, calc, empty } = work;
  const [count, rows, columns] = sidesOf(a);
  const order = empty([count, rows], 'int32');
  const height = capacityFor(rows);
  const width = Math.max(1, Math.min(work.panel, PANEL_ENTRIES / height, height));
  if (a.size === 0) calc(Generate, [], [order], { shape: order.shape, code: '([z, i]) => i' });
  else if (columns <= Math.min(width, rows) && work.factorPanel) work.factorPanel(a, isNegated, lu, order);
  else if (columns <= Math.min(width, rows)) {
    const [shapes, sizes] = [[a.shape, order.shape], { H: height, W: width }];
    const tiles = [
      [1, height, width],
      [1, height],
    ];
    calc(Tiles, [a], [lu, order], { code: panelCode(work), shapes, tiles, sizes, constants: { isNegated } });
  } else {
    const half = columns > rows ? rows : middleOf(columns, width);
    using left = empty([count, rows, half], work.dtype);
    using first = factorInto(work, part(a, [0], [0, half]), isNegated, left);
    using right = call(Generate, [part(a, [0], [half]), first], {
      shape: [count, rows, columns - half],
      constants: { half, isNegated },
      code: reorderCode(work),
    })[0]!;
    const [top, below] = [part(lu, [0, half], [half]), part(right, [half])];
    solveTriangle(work, { matrix: part(left, [0, half]), lower: true, unit: true }, part(right, [0, half]), top);
    calc(MatMul, [part(left, [half]), top], [new BufferArg(below, 'add')]);
    using second = factorInto(work, below, true, part(lu, [half], [half]));
    const reorder = (x: Tensor, target: Tensor) =>
      calc(Generate, [x, second], [target], { shape: x.shape, constants: { half }, code: REORDER_BELOW });
    reorder(left, part(lu, [0], [0, half]));
    reorder(first.reshape([count, rows, 1]), order.reshape([count, rows, 1]));
  }
  return order;
}

/** Factors matrices of any shape and dtype, and leaves them as they are. */
export function factor(work: Work, a: Tensor): Factors {
  const lu = work.empty(a.shape, work.dtype);
  const order = factorInto(work, a, false, lu);
  return { lu, order, [Symbol.dispose]: () => [lu, order].forEach((each) => each.dispose()) };
}

/** The x of l @ u @ x = b. */
export function solveFactored(work: Work, lu: Tensor, b: Tensor): Tensor {
  using y = solveTriangle(work, { matrix: lu, lower: true, unit: true }, b);
  return solveTriangle(work, { matrix: lu, lower: false, unit: false }, y);
}
