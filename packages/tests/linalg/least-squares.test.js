import test from 'ava';
import { rt } from '../support/runtime.js';
import { adjoint, digits, distance, greatest, mapped, matrix, noise, product, run, times } from './complex-matrices.js';

const lstsq = (as, bs, dtype, config) => run('Lstsq', [as, bs], config, { device: 'cpu', dtype });
const minus = (a, b) => mapped(a, ([re, im], i, j) => [re - b[i][j][0], im - b[i][j][1]]);
const realsOf = (column) => column.map(([[real]]) => real);

for (const dtype of ['float64', 'complex128']) {
  test(`Lstsq of ${dtype} gives the shortest of the nearest solutions, and the rank, on cpu`, async (t) => {
    for (const [rows, columns, rank] of [
      [30, 6, 6],
      [30, 6, 4],
      [6, 30, 6],
      [6, 30, 3],
      [8, 8, 7],
    ]) {
      const a = product(noise(rows, rank, dtype), digits(rank, columns, dtype));
      // A solution in the span of a's rows is the shortest, and what is added here is beyond the reach of a.
      const x = product(adjoint(a), noise(rows, 2, dtype));
      const b = noise(rows, 2, dtype);
      const [[exact, nearest], [, residuals], ranks] = await lstsq([a], [product(a, x), b], dtype);
      const missed = minus(b, product(a, nearest));
      t.true(distance(exact, x) < 1e-10 * greatest(x));
      t.true(greatest(product(adjoint(a), missed)) < 1e-10);
      t.deepEqual(ranks.flatMap(realsOf), [rank, rank]);
      const squares = product(adjoint(missed), missed).map((row, j) => [row[j]]);
      t.true(rows > columns ? distance(residuals, squares) < 1e-10 : residuals.length === 0);
    }
  });
}

test('Lstsq drops the singular values that rcond says, at any scale, on cpu', async (t) => {
  for (const unit of [1, 2 ** 1000, 2 ** -1040]) {
    const a = mapped(
      matrix(3, 2, (i, j) => (i === j ? [8, 1][i] : 0)),
      (x) => times(x, [unit, 0]),
    );
    const b = matrix(3, 1, () => 8 * unit);
    const solved = async (rcond) => (await lstsq([a], [b], 'float64', { rcond })).map(([each]) => realsOf(each));
    const [[x, , rank, s], [cutX, , cutRank]] = [await solved(0.1), await solved(0.125)];
    t.deepEqual([x, rank, s, cutX, cutRank], [[1, 8], [2], [8 * unit, unit], [1, 0], [1]]);
  }
});

test('Lstsq and Lu take empty matrices, and Lstsq refuses what is not finite or does not fit, on cpu', async (t) => {
  const results = (name, ...inputs) => Promise.all(rt.call(name, inputs).map((y) => y.toArray()));
  t.deepEqual(await results('Lstsq', rt.zeros([0, 2]), rt.zeros([0])), [[0, 0], [], 0, []]);
  t.deepEqual(await results('Lstsq', rt.zeros([2, 0]), rt.tensor([3, 4])), [[], [25], 0, []]);
  t.deepEqual(await results('Lu', rt.zeros([1, 0])), [[[1]], [[]], []]);
  const [one, bad] = [rt.tensor([[1]]), rt.tensor([[NaN]])];
  for (const inputs of [
    [one, bad],
    [bad, one],
  ])
    t.throws(() => rt.call('Lstsq', inputs), { code: 'BAD_ARGUMENT', message: /NaN or an infinity/ });
  t.throws(() => rt.call('Lstsq', [one, rt.zeros([2])]), { code: 'SHAPE_MISMATCH' });
});
