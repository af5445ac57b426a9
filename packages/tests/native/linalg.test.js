import test from 'ava';
import { partsOf } from 'opyard';
import { KINDS } from '../linalg/hard-matrices.js';
import { agree } from '../support/agree.js';
import { PINNED, noise, rt, valuesOf, whole } from './runtime.js';

const native = (name, inputs, config) => rt.call(name, inputs, config, PINNED);
const call = (name, inputs, config) => rt.call(name, inputs, config)[0];
const map = (code, ...inputs) => call('Map', inputs, { code });
const float64 = (data) => rt.tensor(data, { dtype: 'float64' });
const turned = (a) => a.transpose([...a.shape.slice(2).keys(), -1, -2]);
const adjoint = (a) => (partsOf(a.dtype) === 2 ? map('(a) => conj(a)', turned(a)) : turned(a));

/** A product by the portable kernel, which shares nothing with the library. */
const times = (...factors) => factors.reduce((a, b) => rt.call('MatMul', [a, b], {}, { kernel: 'portable' })[0]);
const pattern = (rows, columns, has) =>
  float64(Array.from({ length: rows }, (_, i) => Array.from({ length: columns }, (_, j) => Number(has(i, j)))));
const masked = (a, has) => a.multiply(pattern(...a.shape.slice(-2), has));
const identity = (size) => pattern(size, size, (i, j) => i === j);

async function near(t, found, expected, what, tolerance = 1e-11) {
  const errors = await map('(a, b) => float64(abs(a - b))', found, expected).read();
  agree(t, errors, new Float64Array(errors.length), what, tolerance);
}

const hasOrthonormalColumns = (t, q, what) => near(t, times(adjoint(q), q), identity(q.shape.at(-1)), what);

/** The entry of greatest magnitude in each column is real and positive. */
async function pointsForward(t, vectors) {
  const [values, parts] = [await turned(vectors).read(), partsOf(vectors.dtype)];
  const length = vectors.shape.at(-2);
  for (let start = 0; start < values.length; start += length * parts) {
    const entries = Array.from({ length }, (_, i) => values.slice(start + i * parts, start + (i + 1) * parts));
    const [real, imaginary = 0] = entries.reduce((a, b) => (Math.hypot(...b) > Math.hypot(...a) ? b : a));
    t.true(real > 0 && imaginary === 0, `${real} + ${imaginary}i`);
  }
}

const OBLONGS = [
  [1, 1],
  [2, 5, 5],
  [2, 9, 4],
  [4, 9],
  [70, 40],
  [30, 90],
];

for (const dtype of ['float64', 'complex128']) {
  test.serial(`Solve, Inverse and Det of ${dtype} hold for batches that broadcast`, async (t) => {
    for (const n of [1, 4, 130]) {
      const [a, b, vector] = [noise([2, 1, n, n], dtype), noise([3, n, 2]), noise([n], dtype)];
      await near(t, times(a, ...native('Solve', [a, b])), b, 'matrices', 1e-9);
      const [few, many] = [noise([3, 1, n, n], dtype), noise([2, 1, 2, n, 1])];
      await near(t, times(few, ...native('Solve', [few, many])), many, 'shared matrices', 1e-9);
      await near(
        t,
        times(a, native('Solve', [a, vector])[0].reshape([2, 1, n, 1])),
        vector.reshape([n, 1]),
        'a vector',
        1e-9,
      );
      await near(t, times(a, ...native('Inverse', [a])), identity(n), 'the inverse', 1e-9);
      const [expected] = rt.call('Det', [a], {}, { kernel: 'ml-matrix' });
      await near(t, native('Det', [a])[0].divide(expected), 1, 'the determinant', 1e-9);
    }
  });

  test.serial(`Lu of ${dtype} has triangular factors that multiply back`, async (t) => {
    for (const shape of OBLONGS) {
      const a = noise(shape, dtype);
      const [p, l, u] = native('Lu', [a]);
      await near(t, times(p, l, u), a, 'p l u');
      await near(
        t,
        masked(l, (i, j) => j >= i),
        pattern(...l.shape.slice(-2), (i, j) => i === j),
        'l',
        0,
      );
      await near(
        t,
        masked(u, (i, j) => j < i),
        0,
        'u',
        0,
      );
      await near(t, native('Lu', [a], { pIndices: true })[0], call('ArgMax', [p], { axis: -1 }), 'indices', 0);
    }
  });

  test.serial(`SolveTriangular of ${dtype} reads one triangle, in each form`, async (t) => {
    const [a, b] = [noise([2, 6, 6], dtype).add(identity(6).multiply(3)), noise([6, 4], dtype)];
    for (const lower of [false, true]) {
      for (const [trans, form] of Object.entries({ N: (x) => x, T: turned, C: adjoint })) {
        for (const unitDiagonal of [false, true]) {
          const isRead = (i, j) => (i === j ? !unitDiagonal : lower === j < i);
          const spoilt = map('(a, read) => read > 0 ? a : a * NaN', a, pattern(6, 6, isRead));
          const triangle = masked(a, isRead).add(identity(6).multiply(Number(unitDiagonal)));
          const [x] = native('SolveTriangular', [spoilt, b], { lower, trans, unitDiagonal });
          await near(t, times(form(triangle), x), b, `${lower} ${trans} ${unitDiagonal}`);
        }
      }
    }
  });

  test.serial(`Cholesky and Eigh of ${dtype} read one triangle`, async (t) => {
    for (const n of [1, 5, 80]) {
      const root = noise([2, n, n], dtype);
      const a = times(root, adjoint(root)).add(identity(n));
      for (const upper of [false, true]) {
        const isRead = (i, j) => (upper ? j >= i : j <= i);
        const spoilt = map('(a, read) => read > 0 ? a : a * NaN', a, pattern(n, n, isRead));
        const [y] = native('Cholesky', [spoilt], { upper });
        await near(t, upper ? times(adjoint(y), y) : times(y, adjoint(y)), a, 'the factor');
        await near(t, masked(y, isRead), y, 'its zeros', 0);
        const [values, vectors] = native('Eigh', [spoilt], { upper });
        await near(t, times(vectors.multiply(values.reshape([2, 1, n])), adjoint(vectors)), a, 'the eigenvectors');
        await near(t, values, call('Sort', [values]), 'the order', 0);
        await hasOrthonormalColumns(t, vectors, 'the eigenvectors');
        await pointsForward(t, vectors);
      }
    }
  });

  test.serial(`Qr and Svd of ${dtype} have orthonormal factors that multiply back`, async (t) => {
    for (const shape of OBLONGS) {
      for (const fullMatrices of [false, true]) {
        const [a, count] = [noise(shape, dtype), Math.min(...shape.slice(-2))];
        const [q, r] = native('Qr', [a], { mode: fullMatrices ? 'complete' : 'reduced' });
        await near(
          t,
          times(
            q,
            masked(r, (i, j) => j >= i),
          ),
          a,
          'q r',
        );
        await near(
          t,
          masked(r, (i, j) => j < i),
          0,
          'r',
          0,
        );
        const [u, s, vh] = native('Svd', [a], { fullMatrices });
        const [left, right] = [u, turned(vh)].map((each) => each.slice(...shape.slice(1).map(() => null), [0, count]));
        await near(t, times(left.multiply(s.reshape(s.shape.toSpliced(-1, 0, 1))), turned(right)), a, 'u s vh');
        for (const each of [q, u, adjoint(vh)]) await hasOrthonormalColumns(t, each, shape.join());
        await pointsForward(t, u);
      }
    }
  });

  test.serial(`Lstsq of ${dtype} gives the shortest solution, its residuals and the rank`, async (t) => {
    for (const [m, n, rank] of [
      [9, 4, 4],
      [4, 9, 4],
      [80, 60, 7],
      [40, 90, 30],
      [5, 5, 5],
    ]) {
      const span = noise([2, rank, n], dtype);
      const [a, b] = [times(noise([m, rank], dtype), span), noise([m, 3], dtype)];
      const [x, residuals, ranks, s] = native('Lstsq', [a, b], { rcond: 1e-10 });
      const errors = times(a, x).subtract(b);
      await near(t, times(adjoint(a), errors), 0, 'the normal equations', 1e-8);
      const [basis] = native('Qr', [adjoint(span)]);
      await near(t, times(basis, adjoint(basis), x), x, 'the part in the null space', 1e-8);
      if (m > n) await near(t, residuals, map('(e) => abs(e) ** 2', errors).sum({ axis: -2 }), 'the residuals');
      await near(t, s, native('Svd', [a])[1], 'the singular values');
      t.deepEqual(await ranks.toArray(), [rank, rank]);
    }
  });
}

test.serial("Lstsq's rcond is taken as it is given", async (t) => {
  const inputs = [
    float64([
      [1, 0],
      [0, 2 ** -70],
      [0, 0],
    ]),
    float64([1, 1, 1]),
  ];
  const solve = (rcond) =>
    Promise.all(
      native('Lstsq', inputs, { rcond })
        .slice(0, 3)
        .map((each) => each.toArray()),
    );
  t.deepEqual(await solve(undefined), [[1, 0], [2], 1]);
  t.deepEqual(await solve(0), [[1, 2 ** 70], [1], 2]);
  t.deepEqual(await solve(1), [[0, 0], [3], 0]);
});

test.serial("complex Qr has NumPy's signs", async (t) => {
  const a = rt.tensor([1, 2, 3, -1, 0, 2, 4, 1], { shape: [2, 2], dtype: 'complex64' });
  agree(t, await native('Qr', [a])[1].read(), [-3.0, 0.0, -1.0, 5.0, 0.0, 0.0, -1.0, 0.0], 'r', 1e-6);
});

test.serial('signs, dtypes and empty matrices are those of the built-in kernels', async (t) => {
  const inputs = [
    noise([2, 7, 4], 'float32'),
    noise([6, 6]).T,
    whole([1, 5], 'int16'),
    noise([3, 0]),
    noise([0, 2, 2]),
  ];
  for (const a of inputs) {
    for (const [name, config] of [
      ['Qr', { mode: 'complete' }],
      ['Svd', { fullMatrices: a.size === 0 }],
      ['Eigh', {}],
    ]) {
      if (name === 'Eigh' && a.shape.at(-1) !== a.shape.at(-2)) continue;
      const [found, expected] = [native(name, [a], config), rt.call(name, [a], config, { kernel: 'ml-matrix' })];
      for (const [i, each] of found.entries())
        agree(t, await each.read(), await expected[i].read(), `${name} ${a}`, 1e-6);
    }
  }
});

test.serial('hard matrices have orthonormal factors that multiply back', async (t) => {
  for (const [kind, make] of Object.entries(KINDS)) {
    const { data } = make(40, 40, 300);
    const a = rt.tensor(data, { shape: [40, 40] });
    const symmetric = masked(a, (i, j) => j <= i).add(masked(a.T, (i, j) => j > i));
    const [[q, r], [u, s, vh], [values, vectors]] = ['Qr', 'Svd', 'Eigh'].map((name) => native(name, [a]));
    const tolerance = 1e-12 * Math.max(...data.map(Math.abs));
    await near(t, times(q, r), a, `Qr of ${kind}`, tolerance);
    await near(t, times(u.multiply(s), vh), a, `Svd of ${kind}`, tolerance);
    await near(t, times(vectors.multiply(values), vectors.T), symmetric, `Eigh of ${kind}`, tolerance);
    for (const each of [q, u, vh, vectors]) await hasOrthonormalColumns(t, each, kind);
  }
});

test.serial('results hold at the ends of the range', async (t) => {
  for (const unit of [2 ** 1021, Number.MIN_VALUE]) {
    const [a, b] = [
      [
        [4, 7],
        [-3, 7],
      ],
      [3, 4],
    ].map((each) => float64(each).multiply(unit));
    await near(t, native('Solve', [a, b])[0], float64([-1 / 7, 25 / 49]), 'the solution');
    await near(
      t,
      native('Qr', [a])[0],
      float64([
        [-0.8, 0.6],
        [0.6, 0.8],
      ]),
      'q',
    );
  }
  const sizes = float64(Array.from({ length: 400 }, (_, i) => (i < 200 ? 2 ** 10 : -(2 ** -10))));
  t.is(await native('Det', [identity(400).multiply(sizes)])[0].toArray(), 1);
  t.is(await native('Det', [identity(9).multiply(-(2 ** 300))])[0].toArray(), -Infinity);
});

test.serial('an unsuitable matrix is named, and no output changes', async (t) => {
  const second = (rows) =>
    float64([
      [
        [2, 0, 0],
        [0, 2, 0],
        [0, 0, 2],
      ],
      rows,
    ]);
  // Rounding leaves no pivot of the first at zero.
  const singular = second([
    [1, 2, 3],
    [4, 5, 6],
    [7, 8, 9],
  ]);
  const [infinite, b] = [
    second([
      [1, 0, 0],
      [Infinity, 1, 0],
      [0, 0, NaN],
    ]),
    float64([1, 2, 3]),
  ];
  for (const [name, inputs, reason] of [
    ['Solve', [singular, b], 'is singular'],
    ['Inverse', [singular], 'is singular'],
    [
      'SolveTriangular',
      [
        second([
          [1, 2, 3],
          [4, 0, 6],
          [7, 8, 9],
        ]),
        b,
      ],
      'is singular',
    ],
    ['Cholesky', [singular], 'is not positive definite'],
    ...['Cholesky', 'Qr', 'Svd', 'Eigh'].map((each) => [each, [infinite], 'holds NaN or an infinity']),
    [
      'Svd',
      [
        second([
          [1, 0, 0],
          [NaN, 1, 0],
          [0, 0, 1],
        ]),
      ],
      'holds NaN or an infinity',
    ],
    ['Lstsq', [infinite, b], 'holds NaN or an infinity'],
  ]) {
    const outputs = rt.infer(name, inputs).map(({ shape, dtype }) => whole(shape, dtype));
    const before = await Promise.all(outputs.map(valuesOf));
    const message = new RegExp(`Matrix 1 of the batch ${reason}`);
    t.throws(() => rt.calc(name, inputs, outputs, {}, PINNED), { code: 'BAD_ARGUMENT', message }, name);
    t.deepEqual(await Promise.all(outputs.map(valuesOf)), before, name);
  }
  t.true((await native('Solve', [identity(3).add(NaN), b])[0].read()).every(Number.isNaN));
});
