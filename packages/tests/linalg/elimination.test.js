// The Functions that run on both devices, at sizes that take each of their paths: in registers, one block, and several.
import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';
import { adjoint, digits, distance, greatest, identity, mapped, matrix, noise } from './complex-matrices.js';
import { product, roundingOf, run, times, transposed } from './complex-matrices.js';

/** Each dtype and size is another set of shaders, so the GPU has fewer. */
const SIZES = {
  cpu: { float32: [4], float64: [1, 5, 16, 83], complex128: [2, 67] },
  gpu: { float32: [4, 67], float64: [2], complex64: [2] },
};
const both = (make) => [make(), make()];
const triangle = (a, lower, outside = 0) => mapped(a, (x, i, j) => (i === j || i > j === lower ? x : outside));
const withDiagonal = (a, entry) => mapped(a, (x, i, j) => (i === j ? entry(x, i) : x));

/** How an error of `device` comes: at once from the CPU, and from the GPU with the read. */
const refusal = (device, message) => ({ code: device === 'cpu' ? 'BAD_ARGUMENT' : 'OUT_OF_RANGE', message });

for (const device of DEVICES) {
  /** Declares a test of each dtype and size. `near` asserts that two matrices differ by the rounding of numbers of `scale`. */
  function forEachSize(title, check) {
    test.serial(`${title}, on ${device}`, async (t) => {
      for (const [dtype, sizes] of Object.entries(SIZES[device])) {
        for (const n of sizes) {
          const near = (found, expected, scale = 1) => {
            const error = distance(found, expected) / scale;
            t.true(error <= n * roundingOf(dtype), `${dtype}, ${n} rows: the error is ${error}`);
          };
          await check({ t, n, dtype, near, call: (...args) => run(args[0], args[1], args[2], { device, dtype }) });
        }
      }
    });
  }

  forEachSize('Solve and Inverse leave small residuals', async ({ n, dtype, near, call }) => {
    const [as, bs] = [both(() => noise(n, n, dtype)), both(() => noise(n, 3, dtype))];
    const [[xs], [ys]] = [await call('Solve', [as, bs]), await call('Inverse', [as])];
    as.forEach((a, z) => {
      near(product(a, xs[z]), bs[z], greatest(xs[z]));
      near(product(a, ys[z]), identity(n), greatest(ys[z]));
    });
  });

  forEachSize('Det is that of the triangle whose rows were mixed', async ({ n, dtype, near, call }) => {
    const small = mapped(noise(n, n, dtype), (x) => times(x, [1 / n, 0]));
    const u = withDiagonal(triangle(small, false), ([, im], i) => [i % 3 ? 0.75 : -2, im]);
    const a = product(
      withDiagonal(triangle(small, true), () => 1),
      u,
    );
    const expected = u.reduce((all, row, i) => times(all, row[i]), [1, 0]);
    // Moving the first row to the end takes n - 1 swaps.
    const [[plain, turned]] = await call('Det', [[a, [...a.slice(1), a[0]]]]);
    near(plain, [[expected]], Math.hypot(...expected));
    near(turned, [[times(expected, [(-1) ** (n - 1), 0])]], Math.hypot(...expected));
  });

  forEachSize('Lu gives triangles that multiply back, by the greatest pivots', async ({ t, n, dtype, near, call }) => {
    const oblong =
      device === 'cpu' && n < 60
        ? [
            [n, n + 20],
            [n + 20, n],
          ]
        : [];
    for (const [rows, columns] of [[n, n], ...oblong]) {
      const as = both(() => noise(rows, columns, dtype));
      const [ps, ls, us] = await call('Lu', [as], { pIndices: true });
      as.forEach((a, z) => {
        const [l, u] = [ls[z], us[z]];
        near(
          product(
            ps[z].map(([[row]]) => l[row]),
            u,
          ),
          a,
          greatest(u),
        );
        t.is(
          distance(
            l,
            withDiagonal(triangle(l, true), () => 1),
          ) + distance(u, triangle(u, false)),
          0,
        );
        t.true(greatest(l) <= (dtype.startsWith('complex') ? Math.SQRT2 : 1));
      });
    }
  });

  forEachSize('Cholesky finds the factor from either triangle alone', async ({ n, dtype, near, call }) => {
    const ls = both(() => withDiagonal(triangle(noise(n, n, dtype), true), ([re]) => re + n + 1));
    const as = ls.map((l) =>
      triangle(
        withDiagonal(product(l, adjoint(l)), ([re]) => [re, 7]),
        true,
        NaN,
      ),
    );
    const [[lower], [upper]] = [
      await call('Cholesky', [as]),
      await call('Cholesky', [as.map(adjoint)], { upper: true }),
    ];
    ls.forEach((l, z) => [lower[z], adjoint(upper[z])].forEach((found) => near(found, l, n)));
  });

  forEachSize('SolveTriangular reads one triangle, turned or not', async ({ n, dtype, near, call }) => {
    const turns = { N: (a) => a, T: transposed, C: adjoint };
    const configs = [
      { lower: false, trans: 'N', unitDiagonal: false },
      { lower: true, trans: 'C', unitDiagonal: false },
      { lower: false, trans: 'T', unitDiagonal: true },
    ];
    for (const { lower, trans, unitDiagonal } of configs) {
      const small = mapped(noise(n, n, dtype), (x) => times(x, [0.125, 0]));
      const [a, b] = [withDiagonal(small, ([, im]) => (unitDiagonal ? 1 : [2, im])), noise(n, 3, dtype)];
      const given = withDiagonal(triangle(a, lower, NaN), (x) => (unitDiagonal ? NaN : x));
      const [[x]] = await call('SolveTriangular', [[given], [b]], { lower, trans, unitDiagonal });
      near(product(turns[trans](triangle(a, lower)), x), b, greatest(x));
    }
  });

  forEachSize('a singular matrix is named, even where no pivot rounds to zero', async ({ t, n, dtype, call }) => {
    for (let trial = 0; trial < (n < 20 ? 8 : 1); trial++) {
      const whole = n > 1 ? product(digits(n, n - 1, dtype), digits(n - 1, n, dtype)) : [[[0, 0]]];
      const a = mapped(whole, (x, i, j) => times(x, [2 ** ((i % 3) - (j % 5)), 0]));
      await t.throwsAsync(call('Inverse', [[identity(n), a]]), refusal(device, /Matrix 1 of the batch is singular/));
    }
  });

  forEachSize('a matrix that is nearly singular, or badly scaled, is solved', async ({ t, n, call }) => {
    const last = n - 1;
    // The last row is the first but for 2^-20, and the scale of the rows grows.
    const entry = (i, j) =>
      i === last && n > 1 ? (j === 0 ? 1 : j === last ? 1 + 2 ** -20 : 0) : Number(i === j || j === last);
    const a = matrix(n, n, (i, j) => entry(i, j) * 2 ** (20 * (i % 3)));
    const x = matrix(n, 3, (i, j) => (i === last ? 1 : j));
    const [found] = await call('Solve', [[a, a], both(() => product(a, x))]);
    t.is(distance(found[1], x), 0);
  });

  const float32 = { device, dtype: 'float32' };

  test.serial(`what has no factor or solution is refused, on ${device}`, async (t) => {
    for (const n of [4, 67]) {
      const spoilt = (value) => [identity(n), withDiagonal(identity(n), (x, i) => (i === n - 2 ? value : x))];
      const refused = (name, inputs, message) =>
        t.throwsAsync(run(name, inputs, {}, float32), refusal(device, message));
      await refused('Cholesky', [spoilt(-1)], /Matrix 1 of the batch is not positive definite/);
      await refused('Cholesky', [spoilt(0)], /not positive definite/);
      for (const bad of [NaN, Infinity])
        for (const name of ['Cholesky', 'Lu']) await refused(name, [spoilt(bad)], /Matrix 1 .* NaN or an infinity/);
      await refused('SolveTriangular', [spoilt(0), [noise(n, 3, 'float32')]], /Matrix 1 .* zero on its diagonal/);
      t.deepEqual((await run('Det', [spoilt(0)], {}, float32))[0].flat(3), [1, 0, 0, 0]);
    }
  });

  test.serial(`Det survives a product that overflows on the way, on ${device}`, async (t) => {
    for (const n of [4, 67]) {
      const diagonal = (...values) => withDiagonal(identity(n), (x, i) => values[i] ?? x);
      const [big, tiny] = [2 ** 100, 2 ** -100];
      const as = [
        diagonal(big, -big, tiny, 3 * tiny),
        diagonal(tiny, tiny, big, big),
        diagonal(big, -big),
        diagonal(tiny, tiny),
      ];
      const [dets] = await run('Det', [as], {}, float32);
      t.deepEqual(
        dets.map(([[[real]]]) => real),
        [-3, 1, -Infinity, 0],
      );
    }
  });

  test.serial(`a large matrix with a repeated row is refused, and one without is solved, on ${device}`, async (t) => {
    const n = 259;
    const [a, bs] = [noise(n, n, 'float32'), both(() => noise(n, 3, 'float32'))];
    const [[x]] = await run('Solve', [[a, a], bs], {}, float32);
    t.true(distance(product(a, x), bs[0]) < n * 2 ** -20 * greatest(x));
    // Small rows are the last pivots, so no later step magnifies the rounding that is left of their difference.
    const row = a[17].map((x) => times(x, [2 ** -8, 0]));
    const repeated = run('Solve', [[a, a.with(17, row).with(200, row)], bs], {}, float32);
    await t.throwsAsync(repeated, refusal(device, /Matrix 1 of the batch is singular/));
  });

  test.serial(`a recording, fused or not, solves new systems and refuses singular ones, on ${device}`, async (t) => {
    for (const fuse of [false, true]) {
      const n = 4;
      const scaled = (factor) => identity(n).map((row) => row.map(([x]) => x * factor));
      const [a, b] = [rt.tensor(scaled(1), { device }), rt.tensor(Array(n).fill(8), { device })];
      const recording = rt.record(() => rt.call('Solve', [a, b]), { fuse });
      const replayed = async (factor) => {
        a.write(scaled(factor));
        recording.replay();
        return recording.result[0].toArray();
      };
      await t.throwsAsync(replayed(0), refusal(device, /The matrix is singular/));
      t.deepEqual(await replayed(4), Array(n).fill(2));
      recording.dispose();
    }
  });
}

test('float32 systems that are close to singular keep the digits of float64, on cpu', async (t) => {
  for (const n of [2, 3, 4]) {
    // The inverse of such a matrix has whole numbers, which grow with `step`.
    const as = [1, 3, 9, 30, 99].map((step) => {
      const lower = matrix(n, n, (i, j) => (i === j ? 1 : i === j + 1 ? step : 0));
      return product(
        lower,
        matrix(n, n, (i, j) => Number(j >= i)),
      );
    });
    const [ys] = await run('Inverse', [as], {}, { device: 'cpu', dtype: 'float32' });
    const whole = ys.map((y) => mapped(y, ([real]) => Math.round(real)));
    as.forEach((a, z) => t.is(distance(product(a, whole[z]), identity(n)), 0));
    ys.forEach((y, z) => t.true(distance(y, whole[z]) < 2 ** -28 * greatest(y)));
  }
});

test('many columns are substituted in registers, on cpu', async (t) => {
  for (const [n, lower] of [
    [3, true],
    [37, true],
    [37, false],
  ]) {
    const [a, b] = [withDiagonal(triangle(noise(n, n, 'float64'), lower), () => 3), noise(n, 131, 'float64')];
    const [[x]] = await run('SolveTriangular', [[a], [b]], { lower }, { device: 'cpu', dtype: 'float64' });
    t.true(distance(product(a, x), b) < 1e-13 * greatest(x));
  }
});

test('one matrix serves a batch of right-hand sides, on cpu', async (t) => {
  const [a, bs] = [noise(20, 20, 'float64'), both(() => noise(20, 2, 'float64'))];
  const [xs] = await run('Solve', [[a], bs], {}, { device: 'cpu', dtype: 'float64' });
  bs.forEach((b, z) => t.true(distance(product(a, xs[z]), b) < 1e-11));
});

test("ml-matrix's kernels are there by name, and agree, on cpu", async (t) => {
  const a = noise(20, 20, 'complex128');
  const inputs = { Solve: [[a], [a]], Inverse: [[a]], Cholesky: [[product(a, adjoint(a))]], Det: [[a]] };
  for (const [name, batches] of Object.entries(inputs)) {
    const [[[first]], [[second]]] = await Promise.all(
      ['ml-matrix', 'blocked'].map((kernel) => run(name, batches, {}, { device: 'cpu', dtype: 'complex128', kernel })),
    );
    t.true(distance(first, second) < 1e-10 * greatest(first), name);
  }
});

test('among many small matrices, the singular one is named and a nearly singular one is not, on gpu', async (t) => {
  const count = 10_001;
  const data = Float32Array.from({ length: 9 * count }, (_, at) => Number((at % 9) % 4 === 0));
  const inverted = () => rt.call('Inverse', [rt.tensor(data, { shape: [count, 3, 3], device: 'gpu' })])[0].read();
  data.set([1, 1, 0, 1, 1 + 2 ** -20, 0, 0, 0, 1], 9 * (count - 3));
  t.is((await inverted())[9 * (count - 3) + 4], 2 ** 20);
  data.set([7, 1, 3, 5, 3, 11, 12, 4, 14], 9 * (count - 1));
  await t.throwsAsync(inverted, refusal('gpu', /Matrix 10000 of the batch is singular/));
});

test('tall and wide matrices have the pivots and the factors that the CPU finds in float64, on gpu', async (t) => {
  for (const [rows, columns] of [
    [1031, 70],
    [66, 131],
  ]) {
    const as = [
      noise(rows, columns, 'float32'),
      mapped(digits(rows, columns, 'float32'), (x, i, j) => (j < 2 ? 0 : x)),
    ];
    const on = (device) => run('Lu', [as], { pIndices: true }, { device, dtype: 'float32' });
    const [[ps, ls, us], [places, lowers, uppers]] = [await on('gpu'), await on('cpu')];
    t.deepEqual(ps[0], places[0]);
    t.true(distance(ls[0], lowers[0]) < 1e-3 && distance(us[0], uppers[0]) < 1e-3);
    t.true(
      distance(
        product(
          ps[1].map(([[row]]) => ls[1][row]),
          us[1],
        ),
        as[1],
      ) < 1e-3,
    );
  }
});

test("callAnywhere gives a GPU's tensors the CPU's precision, and its errors at once, on gpu", async (t) => {
  const solve = (rows) =>
    rt.callAnywhere(
      'Solve',
      [rows, [1, 0]].map((data) => rt.tensor(data, { device: 'gpu' })),
    );
  // The determinant is 1, and elimination in float32 loses it.
  const [x] = await solve([
    [4097, 4096],
    [4098, 4097],
  ]);
  t.deepEqual([x.device, await x.toArray()], ['gpu', [4097, -4098]]);
  await t.throwsAsync(
    solve([
      [1, 2],
      [2, 4],
    ]),
    { code: 'BAD_ARGUMENT', message: /singular/ },
  );
});
