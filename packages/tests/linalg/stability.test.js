// Factors may multiply back and yet not be orthogonal, so both are measured. Together they prove the values right too.
import test from 'ava';
import { createRuntime } from 'opyard';
import { KINDS, distance, greatest, identity, matrix, product, skew, transposed } from './hard-matrices.js';

const rt = await createRuntime({ devices: ['cpu'] });

const PRECISIONS = {
  float32: { range: 35, round: Math.fround, tolerance: () => 2 ** -21 },
  float64: { range: 300, round: Number, tolerance: (size) => (size + 8) * 2 ** -49 },
};
const SQUARES = [1, 2, 3, 4, 9, 25, 40, 64].map((size) => [size, size]);
const OBLONGS = [1, 3, 30].flatMap((short) => [
  [200, short],
  [short, 70],
]);
const LARGE = new Set(['ones', 'checkerboard', 'rank 3, of small integers', 'graded upwards']);

/** The outputs as matrices, a vector as one row. */
function run(name, inputs, config, dtype = 'float64') {
  return rt.scope(async (scope) => {
    const tensors = inputs.map(({ rows, columns, data }) => scope.tensor(data, { shape: [rows, columns], dtype }));
    const outputs = scope.call(name, tensors, config).map(async (y) => {
      const [rows, columns] = [1, 1, ...y.shape].slice(-2);
      return { rows, columns, data: Float64Array.from(await y.read()) };
    });
    return Promise.all(outputs);
  });
}

const mapped = (a, change) => matrix(a.rows, a.columns, (i, j) => change(a.data[i * a.columns + j], i, j));
const symmetric = (a) => mapped(a, (value, i, j) => (j > i ? a.data[j * a.columns + i] : value));
const diagonal = (values) => matrix(values.length, values.length, (i, j) => (i === j ? values[i] : 0));
const ofRows = (...rows) => matrix(rows.length, rows[0].length, (i, j) => rows[i][j]);
const ascends = (values) => values.every((value, i) => i === 0 || values[i - 1] <= value);

/** Calls `check` with each hard matrix, and a function that asserts that an error is small beside `size`. */
async function forEachMatrix(t, dtype, oblongs, check) {
  const { range, round, tolerance } = PRECISIONS[dtype];
  for (const [kind, make] of Object.entries(KINDS)) {
    for (const [m, n] of [...SQUARES, ...oblongs, ...(LARGE.has(kind) ? [[200, 200]] : [])]) {
      const small = (what, error, size = 1) =>
        t.true(error <= size * tolerance(Math.max(m, n)), `${kind}, ${m} by ${n}: ${what} is ${error / size}`);
      await check(
        mapped(make(m, n, range), (value) => round(value)),
        small,
      );
    }
  }
}

for (const dtype of Object.keys(PRECISIONS)) {
  test.serial(`Qr of hard ${dtype} matrices is orthogonal, and multiplies back`, (t) =>
    forEachMatrix(t, dtype, OBLONGS, async (a, small) => {
      const [q, r] = await run('Qr', [a], { mode: a.columns === 3 ? 'complete' : 'reduced' }, dtype);
      small('the skew of q', skew(q));
      small('the residual', distance(product(q, r), a), greatest(r));
      t.true(r.data.every((value, at) => value === 0 || at % r.columns >= Math.floor(at / r.columns)));
    }),
  );

  test.serial(`Svd of hard ${dtype} matrices ends, is orthogonal, and multiplies back`, (t) =>
    forEachMatrix(t, dtype, OBLONGS, async (a, small) => {
      const fullMatrices = Math.min(a.rows, a.columns) === 3;
      const [u, s, vh] = await run('Svd', [a], { fullMatrices }, dtype);
      small('the skew of u', skew(u));
      small('the skew of v', skew(transposed(vh)));
      const weighted = matrix(u.columns, a.columns, (i, j) =>
        i < s.columns ? s.data[i] * vh.data[i * a.columns + j] : 0,
      );
      small('the residual', distance(product(u, weighted), a), s.data[0]);
      t.true(ascends([0, ...s.data.toReversed()]));
    }),
  );

  test.serial(`Eigh of hard ${dtype} matrices is orthogonal, and multiplies back`, (t) =>
    forEachMatrix(t, dtype, [], async (a, small) => {
      const [values, vectors] = await run('Eigh', [a], {}, dtype);
      small('the skew', skew(vectors));
      const weighted = mapped(vectors, (value, _, j) => value * values.data[j]);
      small('the residual', distance(product(weighted, transposed(vectors)), symmetric(a)), greatest(values));
      t.true(ascends(values.data));
    }),
  );

  test.serial(`Solve and Cholesky of hard ${dtype} matrices, made definite, leave small residuals`, (t) =>
    forEachMatrix(t, dtype, [], async (hard, small) => {
      const lift = 2 * hard.rows * (greatest(hard) || 1);
      const a = mapped(symmetric(hard), (value, i, j) => PRECISIONS[dtype].round(i === j ? value + lift : value));
      const [lower] = await run('Cholesky', [a], {}, dtype);
      small("Cholesky's residual", distance(product(lower, transposed(lower)), a), greatest(a));
      const b = matrix(a.rows, 1, (i) => PRECISIONS[dtype].round(lift / (i + 1)));
      const [x] = await run('Solve', [a, b], {}, dtype);
      small("Solve's residual", distance(product(a, x), b), greatest(b));
    }),
  );
}

test('values of far apart sizes that do not meet are all kept', async (t) => {
  const values = [1e-250, 1, 1e250];
  t.deepEqual([...(await run('Eigh', [diagonal(values)]))[0].data], values);
  t.deepEqual([...(await run('Svd', [diagonal(values)]))[1].data], values.toReversed());
  const triangle = ofRows([1e-300, 1e250], [0, 1e-250]);
  t.deepEqual(await run('Qr', [triangle]), [identity(2), triangle]);
});

test('subnormal matrices have orthogonal factors', async (t) => {
  const a = matrix(12, 12, (i, j) => ((i * j) % 5) * Number.MIN_VALUE);
  const [[q], [u, , vh], [, vectors]] = await Promise.all(['Qr', 'Svd', 'Eigh'].map((name) => run(name, [a])));
  for (const each of [q, u, vh, vectors]) t.true(skew(each) < 1e-14);
});

test('reduced factors need no square workspace, which here would take 320 GB', async (t) => {
  const length = 200_000;
  // Orthogonal columns, of lengths 3, 2 and 1 times the root of `length`.
  const tall = matrix(length, 3, (i, j) => (3 - j) * (i & (1 << j) ? -1 : 1));
  const expected = ofRows([3, 2, 1].map((value) => value * Math.sqrt(length)));
  for (const a of [tall, transposed(tall)]) {
    t.true(distance((await run('Svd', [a], { fullMatrices: false }))[1], expected) < 1e-7);
    t.true(distance(product(...(await run('Qr', [a]))), a) < 1e-9);
  }
});

test('a regular matrix is inverted whichever primes divide its determinant', async (t) => {
  const isPrime = (n) => Array.from({ length: 8190 }, (_, i) => i + 2).every((divisor) => n % divisor !== 0);
  const primes = Array.from({ length: 500 }, (_, i) => 2 ** 26 - 1 - i).filter(isPrime);
  for (const values of [
    [67108859, 0.5],
    [...primes, 0.5],
  ])
    t.deepEqual(await run('Inverse', [diagonal(values)]), [diagonal(values.map((value) => 1 / value))]);
  // The determinant is a prime, and the second pivot is what remains of a cancellation.
  for (const prime of [1048573, 67108859]) {
    const [x] = await run('Solve', [ofRows([1, 2 ** 52], [1, 2 ** 52 + prime]), ofRows([0], [prime])]);
    t.deepEqual([...x.data], [-(2 ** 52), 1]);
  }
});

test('a large regular matrix with small pivots is solved, wherever its zeros are', async (t) => {
  // A band with its columns shuffled, and every other row scaled.
  const size = 101;
  const a = matrix(size, size, (i, j) =>
    j === (37 * i) % size || j === (37 * (i - 1)) % size ? 2 ** (40 * (i % 2)) : 0,
  );
  const x = matrix(size, 1, (i) => i);
  t.is(distance((await run('Solve', [a, product(a, x)]))[0], x), 0);
});

test('large singular matrices are refused', async (t) => {
  for (const kind of ['ones', 'checkerboard', 'diagonal blocks', 'rank 3, of small integers'])
    await t.throwsAsync(run('Inverse', [KINDS[kind](200, 200)]), { message: /singular/ }, kind);
  const digits = KINDS.random(200, 199);
  const whole = mapped(digits, (value) => Math.round(9 * value));
  await t.throwsAsync(run('Inverse', [product(whole, transposed(whole))]), { message: /singular/ });
});

test('Solve and Det hold at the ends of the range', async (t) => {
  for (const unit of [2 ** 1021, Number.MIN_VALUE]) {
    const [a, b] = [ofRows([4, 7], [-3, 7]), ofRows([3], [4])].map((each) => mapped(each, (value) => value * unit));
    t.true(distance((await run('Solve', [a, b]))[0], ofRows([-1 / 7], [25 / 49])) < 1e-15);
  }
  const det = async (a) => (await run('Det', [a]))[0].data[0];
  t.true(Math.abs((await det(diagonal([1e-160, 1e-160, 1e160, 1e160]))) - 1) < 1e-15);
  t.is(await det(ofRows([2 ** 1023, 2 ** 1023, 0], [-(2 ** 1023), 2 ** 1023, 0], [0, 0, 2 ** -1040])), 2 ** 1007);
  t.is(await det(diagonal([-1e300, 1e300])), -Infinity);
});
