import test from 'ava';
import { agree } from '../support/agree.js';
import { seeded } from '../support/random.js';
import { rt } from '../support/runtime.js';

const random = seeded(11);
const matrix = (rows, columns, entry = () => random() * 2 - 1) =>
  Array.from({ length: rows }, (_, i) => Array.from({ length: columns }, (_, j) => entry(i, j)));
const diagonal = (values, rows = values.length, columns = rows) =>
  matrix(rows, columns, (i, j) => (i === j ? values[i] : 0));
const identity = (size) => matrix(size, size, (i, j) => Number(i === j));
const transposed = (a) => matrix(a[0].length, a.length, (i, j) => a[j][i]);
const product = (...factors) =>
  factors.reduce((a, b) =>
    matrix(a.length, b[0].length, (i, j) => a[i].reduce((sum, value, k) => sum + value * b[k][j], 0)),
  );
const scaled = (a, factor) => a.map((row) => row.map((value) => value * factor));
const counting = matrix(3, 3, (i, j) => 3 * i + j + 1);

const tensor = (data) => rt.tensor(data, { dtype: 'float64' });
const run = (name, inputs, config) => Promise.all(rt.call(name, inputs.map(tensor), config).map((y) => y.toArray()));

const near = (t, found, expected, tolerance = 1e-11) =>
  agree(t, [found].flat(Infinity), [expected].flat(Infinity), JSON.stringify(found), tolerance);

/** Matrices of every proportion: full rank, rank one, zero, and with repeated singular values. */
const SAMPLES = [
  [1, 1],
  [1, 4],
  [4, 1],
  [3, 3],
  [7, 4],
  [4, 7],
  [12, 12],
].flatMap(([rows, columns]) => [
  matrix(rows, columns),
  product(matrix(rows, 1), matrix(1, columns)),
  matrix(rows, columns, () => 0),
  matrix(rows, columns, (i, j) => (i === (j + 1) % rows ? (-1) ** i : 0)),
]);

test('Solve takes a vector, matrices, and batches that broadcast', async (t) => {
  const as = [matrix(5, 5), matrix(5, 5)];
  const bs = [matrix(5, 2), matrix(5, 2), matrix(5, 2)];
  const vector = [1, 2, 3, 4, 5];
  const [vectors] = await run('Solve', [as, vector]);
  as.forEach((a, i) => near(t, product(a, transposed([vectors[i]])), vector));
  const [xs] = await run('Solve', [as.map((a) => [a]), bs]);
  as.forEach((a, i) => bs.forEach((b, j) => near(t, product(a, xs[i][j]), b)));
});

test('Inverse inverts, however badly rows are scaled', async (t) => {
  const a = matrix(9, 9);
  near(t, product(a, ...(await run('Inverse', [a]))), identity(9));
  t.deepEqual(await run('Inverse', [diagonal([2 ** 900, 2 ** -900])]), [diagonal([2 ** -900, 2 ** 900])]);
  const hilbert = matrix(10, 10, (i, j) => 1 / (i + j + 1));
  near(t, (await run('Inverse', [hilbert]))[0][0][0], 100, 0.1);
});

test('Det has the sign of the row swaps, and survives a product that overflows on the way', async (t) => {
  near(
    t,
    await run('Det', [
      [
        [
          [0, 2],
          [3, 1],
        ],
        [
          [4, 1],
          [2, 3],
        ],
      ],
    ]),
    [-6, 10],
  );
  t.deepEqual(
    await run('Det', [
      [
        [1, 2],
        [2, 4],
      ],
    ]),
    [0],
  );
  near(t, await run('Det', [diagonal([1e200, -1e200, 1e-200, 3e-200])]), -3);
  near(t, await run('Det', [diagonal([1e-200, -1e-200, 1e200, 3e200])]), -3);
});

test('Cholesky reads one triangle', async (t) => {
  const lower = matrix(6, 6, (i, j) => (j > i ? 0 : random() + Number(i === j)));
  const a = product(lower, transposed(lower)).map((row, i) => row.fill(NaN, i + 1));
  near(t, await run('Cholesky', [a]), lower);
  near(t, await run('Cholesky', [transposed(a)], { upper: true }), transposed(lower));
});

for (const mode of ['reduced', 'complete']) {
  test(`Qr, ${mode}, gives orthonormal columns and a triangle`, async (t) => {
    for (const a of SAMPLES) {
      const [q, r] = await run('Qr', [a], { mode });
      t.is(r.length, mode === 'complete' ? a.length : Math.min(a.length, a[0].length));
      near(t, product(q, r), a);
      near(t, product(transposed(q), q), identity(r.length));
      t.true(r.every((row, i) => row.slice(0, i).every((value) => value === 0)));
    }
  });
}

test("Qr has NumPy's signs", async (t) => {
  near(
    t,
    await run('Qr', [
      [
        [3, 5, 0],
        [4, 10, 5],
      ],
    ]),
    [
      [-0.6, -0.8, -0.8, 0.6],
      [-5, -11, -4, 0, 2, 3],
    ],
  );
  const triangle = [
    [2, 1],
    [0, -3],
  ];
  near(t, await run('Qr', [triangle]), [identity(2), triangle]);
});

for (const fullMatrices of [true, false]) {
  test(`Svd with fullMatrices ${fullMatrices} gives orthonormal vectors and descending values`, async (t) => {
    for (const a of SAMPLES) {
      const [u, s, vh] = await run('Svd', [a], { fullMatrices });
      t.deepEqual([u[0].length, vh.length], fullMatrices ? [a.length, a[0].length] : [s.length, s.length]);
      near(t, product(u, diagonal(s, u[0].length, vh.length), vh), a);
      near(t, product(transposed(u), u), identity(u[0].length));
      near(t, product(vh, transposed(vh)), identity(vh.length));
      t.true(s.every((value, i) => value >= (s[i + 1] ?? 0)));
    }
  });
}

test('Eigh gives ascending values and orthonormal vectors, from one triangle', async (t) => {
  for (const a of SAMPLES.filter((each) => each.length === each[0].length)) {
    for (const upper of [false, true]) {
      const [values, vectors] = await run('Eigh', [a], { upper });
      const symmetric = matrix(a.length, a.length, (i, j) => (i < j === upper ? a[i][j] : a[j][i]));
      near(t, product(vectors, diagonal(values), transposed(vectors)), symmetric);
      near(t, product(transposed(vectors), vectors), identity(a.length));
      t.true(values.every((value, i) => value <= (values[i + 1] ?? Infinity)));
      t.true(transposed(vectors).every((vector) => Math.max(...vector) >= -Math.min(...vector)));
    }
  }
});

test('decompositions hold at the ends of the range', async (t) => {
  const a = [
    [34, 12],
    [12, 41],
  ];
  for (const factor of [1e-305, 1e305]) {
    near(t, scaled([(await run('Svd', [scaled(a, factor)]))[1]], 1 / factor), [50, 25]);
    near(t, scaled([(await run('Eigh', [scaled(a, factor)]))[0]], 1 / factor), [25, 50]);
  }
});

test('dtypes and empty matrices follow NumPy', async (t) => {
  const typed = (dtype) => rt.tensor(identity(2), { dtype });
  t.is(rt.call('Inverse', [typed('float32')])[0].dtype, 'float32');
  t.is(rt.call('Inverse', [typed('int64')])[0].dtype, 'float64');
  t.is(rt.call('Solve', [typed('float32'), typed('int8')])[0].dtype, 'float64');
  t.throws(() => rt.call('Solve', [typed('float32'), typed('float16')]), { code: 'DTYPE_MISMATCH' });
  t.deepEqual(await rt.call('Det', [rt.zeros([2, 0, 0])])[0].toArray(), [1, 1]);
  t.deepEqual(rt.call('Eigh', [rt.zeros([0, 3, 3])])[0].shape, [0, 3]);
  t.deepEqual(await rt.call('Svd', [rt.zeros([2, 0])])[0].toArray(), identity(2));
  t.deepEqual(await rt.call('Qr', [rt.zeros([2, 0])], { mode: 'complete' })[0].toArray(), identity(2));
});

test('an unsuitable matrix is named, and no output changes', async (t) => {
  const before = [matrix(3, 3), matrix(3, 3)];
  const output = tensor(before);
  const refused = (name, a, message) =>
    t.throws(() => rt.calc(name, [tensor([identity(3), a])], [output]), { code: 'BAD_ARGUMENT', message });
  refused('Inverse', counting, /Matrix 1 of the batch is singular/);
  refused('Inverse', diagonal([1, 0, 1]), /singular/);
  refused('Cholesky', diagonal([1, -1, 1]), /not positive definite/);
  t.deepEqual(await output.toArray(), before);
  t.throws(() => run('Solve', [counting, [1, 2, 3]]), { message: /The matrix is singular/ });
  for (const name of ['Cholesky', 'Qr', 'Svd', 'Eigh']) {
    for (const bad of [NaN, Infinity])
      t.throws(() => run(name, [diagonal([1, bad])]), { message: /NaN or an infinity/ });
  }
});

test('a singular matrix is refused even where rounding leaves no pivot at zero', (t) => {
  for (let trial = 0; trial < 200; trial++) {
    const size = random.int(2, 12);
    const digit = () => random.int(-9, 9);
    const a = product(matrix(size, size - 1, digit), matrix(size - 1, size, digit));
    t.throws(() => run('Inverse', [a]), { message: /singular/ });
  }
});

test('a matrix that is only nearly singular is solved, as in NumPy', async (t) => {
  const close = matrix(2, 2, (i, j) => 1 + i * j * Number.EPSILON);
  t.deepEqual(await run('Solve', [close, [0, Number.EPSILON]]), [[-1, 1]]);
  const hilbert = matrix(15, 15, (i, j) => 1 / (i + j + 1));
  const b = product(hilbert, matrix(15, 1));
  near(t, product(hilbert, ...(await run('Solve', [hilbert, b]))), b);
});

test("Solve, Inverse, Det and Cholesky give NumPy's values for complex matrices", async (t) => {
  const complex = (shape, parts, dtype = 'complex128') => rt.tensor(Float64Array.from(parts), { shape, dtype });
  const parts = async (name, inputs, config) => [...(await rt.call(name, inputs, config)[0].read())];
  const a = complex([3, 3], [0, 0, 1, 2, 3, 0, 0, 1, 2, 0, -1, 1, 4, -1, 0, 3, 1, 0]);
  near(t, await parts('Det', [a]), [-44, 4]);
  near(
    t,
    await parts('Solve', [a, rt.tensor([1, 2, 3])]),
    [0.569672131, -0.266393443, 0.647540984, -0.37295082, -0.131147541, -0.307377049],
    1e-8,
  );
  near(
    t,
    await parts('MatMul', [a, ...rt.call('Inverse', [a])]),
    identity(3)
      .flat()
      .flatMap((real) => [real, 0]),
  );

  const hermitian = complex([2, 2], [4, 9, 6, 8, 2, -4, 14, 0]);
  near(t, await parts('Cholesky', [hermitian]), [2, 0, 0, 0, 1, -2, 3, 0]);
  near(t, await parts('Cholesky', [hermitian.T], { upper: true }), [2, 0, 1, -2, 0, 0, 3, 0]);

  const singular = complex([2, 2], [1, 2, 3, -1, 5, 0, 1, -7], 'complex64');
  t.throws(() => rt.call('Inverse', [singular]), { message: /singular/ });
  t.is(rt.call('Solve', [rt.tensor(identity(2)), singular])[0].dtype, 'complex64');
  for (const name of ['Qr', 'Svd', 'Eigh'])
    t.throws(() => rt.call(name, [a]), { code: 'NO_KERNEL', message: /opyard\/native/ });
});

test('shapes that do not fit are refused', (t) => {
  for (const name of ['Inverse', 'Det', 'Cholesky', 'Eigh'])
    t.throws(() => run(name, [matrix(2, 3)]), { code: 'SHAPE_MISMATCH' });
  t.throws(() => run('Svd', [[1, 2]]), { code: 'SHAPE_MISMATCH' });
  t.throws(() => run('Solve', [identity(2), [1, 2, 3]]), { code: 'SHAPE_MISMATCH' });
});
