import test from 'ava';
import { Matrix } from 'ml-matrix';
import { BufferArgs } from 'opyard';
import { fromMatrix } from 'opyard/cpu';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import '../support/steady-memory.js';

// Small whole numbers, so that every sum is exact in any order.
const integers = (rows, columns, random) => Matrix.randInt(rows, columns, { min: -4, max: 5, random });

/** A random matrix in a sparse format, with unsorted and repeated entries, and the same as a dense Matrix. */
function randomSparse(format, shape, random, lengthOf = () => random.int(0, 6)) {
  const [lines, across] = format === 'csr' ? shape : shape.toReversed();
  const [indptr, indices, values, places, dense] = [[0], [], [], [], new Matrix(...shape)];
  for (let line = 0; line < lines; line++) {
    for (let left = lengthOf(line); left > 0; left--) {
      const [index, value] = [random.int(0, across - 1), random.int(-4, 4)];
      const place = format === 'csr' ? [line, index] : [index, line];
      dense.set(...place, dense.get(...place) + value);
      indices.push(index);
      values.push(value);
      places.push(place);
    }
    indptr.push(indices.length);
  }
  return { parts: { format, shape, indptr, indices, values }, places, dense };
}

const SMALL = { format: 'csr', shape: [2, 3], indptr: [0, 2, 3], indices: [0, 2, 1], values: [1, 2, 3] };
const oriented = (matrix, swap) => (swap ? matrix.transpose() : matrix);
const flat = async (tensor) => Array.from(await tensor.read(), (value) => Number(value) + 0);
const cells = (matrix) => matrix.to1DArray().map((value) => value + 0);
const FLAGS = [
  [false, false],
  [false, true],
  [true, false],
  [true, true],
];

for (const device of DEVICES) {
  const tensor = (data, dtype) => rt.tensor(data, { device, dtype });
  const small = (options) => rt.sparse({ ...SMALL, ...options, device });

  // On the CPU the floats have tuned kernels, and int32 takes the portable ones.
  const dtypes = device === 'cpu' ? ['float32', 'float64', 'int32'] : ['float32'];
  for (const [format, dtype] of ['csr', 'csc'].flatMap((each) => dtypes.map((type) => [each, type]))) {
    const dense = (matrix) => fromMatrix(rt, matrix, { dtype, device });
    const STRUCTURES = {
      'short lines': [[13, 21], 5],
      'one dense column': [[150, 40], 1, (line) => line % 70],
      'a wide dense factor': [[9, 6], 95],
      'lines of many blocks': [[5, 3], 2, (line) => [3, 3000, 0, 512, 1300][line]],
    };
    for (const [title, [shape, width, lengthOf]] of Object.entries(STRUCTURES)) {
      test(`${format} ${dtype} with ${title} multiplies from either side, transposed or not, on ${device}`, async (t) => {
        const random = seeded(width);
        const made = randomSparse(format, shape, random, lengthOf);
        const sparse = rt.sparse({ ...made.parts, dtype, device });
        for (const [transposeA, transposeB] of FLAGS) {
          const [left, right] = [oriented(made.dense, transposeA), oriented(made.dense, transposeB)];
          const [b, a] = [integers(left.columns, width, random), integers(width, right.rows, random)];
          const [first] = rt.call('MatMul', [sparse, dense(oriented(b, transposeB))], { transposeA, transposeB });
          const [second] = rt.call('MatMul', [dense(oriented(a, transposeA)), sparse], { transposeA, transposeB });
          t.deepEqual([first.shape, await flat(first)], [[left.rows, width], cells(left.mmul(b))]);
          t.deepEqual([second.shape, await flat(second)], [[width, right.columns], cells(a.mmul(right))]);
        }
      });
    }

    test(`SampledMatMul gives the product's entries at a ${format} pattern in ${dtype} on ${device}`, async (t) => {
      const random = seeded(3);
      const { parts, places } = randomSparse(format, [11, 17], random);
      const pattern = rt.sparse({ ...parts, device });
      for (const [i, [transposeA, transposeB]] of FLAGS.entries()) {
        const inner = [20, 23, 256, 4200][i];
        const [a, b] = [integers(11, inner, random), integers(inner, 17, random)];
        const inputs = [dense(oriented(a, transposeA)), dense(oriented(b, transposeB)), pattern];
        const [y] = rt.call('SampledMatMul', inputs, { transposeA, transposeB });
        const product = a.mmul(b);
        t.deepEqual(
          await flat(y),
          places.map((place) => product.get(...place) + 0),
        );
      }
    });
  }

  test(`the dense factor may be a vector or a batch, and the output accumulated, on ${device}`, async (t) => {
    const sparse = small();
    const product = (a, b) => rt.call('MatMul', [a, b])[0].toArray();
    t.deepEqual(await product(sparse, tensor([1, 10, 100])), [201, 30]);
    t.deepEqual(await product(tensor([1, 10]), sparse), [1, 30, 2]);
    t.deepEqual(await product(sparse.T, tensor([1, 10])), [1, 30, 2]);
    t.deepEqual(
      await product(
        sparse,
        tensor([
          [[1], [10], [100]],
          [[2], [0], [0]],
        ]),
      ),
      [
        [[201], [30]],
        [[2], [0]],
      ],
    );
    t.deepEqual(await product(tensor([[[1, 10]], [[0, 1]]]), sparse), [[[1, 30, 2]], [[0, 3, 0]]]);
    const x = tensor([1, 10, 100]);
    rt.calc('MatMul', [sparse, x], new BufferArgs().addArg(x.slice([0, 2]), 'add'));
    t.deepEqual(await x.toArray(), [202, 40, 100]);
  });

  test(`dtypes promote as for dense factors, and entries without values are 1, on ${device}`, async (t) => {
    const cases = [
      [{ values: undefined }, 'int32', 'int32', [101, 10]],
      [{ values: undefined }, 'float32', 'float32', [101, 10]],
      [{ values: Float64Array.of(1, 2, 3) }, 'float32', 'float64', [201, 30]],
      [{ dtype: 'float16' }, 'float16', 'float16', [201, 30]],
      [{ values: [1n, 2n, 3n] }, 'uint8', 'int64', [201, 30]],
      [{ values: [0, 1, 2, 0, 3, 0], dtype: 'complex64' }, 'float32', 'complex64', [200, 1, 30, 0]],
      [{ values: [true, true, false] }, 'bool', 'bool', [1, 0]],
    ];
    for (const [options, denseDType, dtype, expected] of cases) {
      const [y] = rt.call('MatMul', [small(options), tensor([1, 10, 100], denseDType)]);
      t.deepEqual([y.dtype, await flat(y)], [dtype, expected]);
    }
  });

  test(`an entry that is absent ignores a NaN, and empty matrices give zeros, on ${device}`, async (t) => {
    const product = (options, x) => rt.call('MatMul', [small(options), x])[0].toArray();
    t.deepEqual(await product({}, tensor([1, NaN, 100])), [201, NaN]);
    const none = { indptr: [0, 0, 0], indices: [], values: [] };
    t.deepEqual(await product(none, tensor([1, 2, 3])), [0, 0]);
    t.deepEqual(await product({ ...none, shape: [2, 0] }, tensor([])), [0, 0]);
    t.deepEqual(await product({ ...none, shape: [0, 3], indptr: [0] }, tensor([1, 2, 3])), []);
  });

  test.serial(`values can be replaced, a matrix moved, and all of it freed on ${device}`, async (t) => {
    const before = rt.memory();
    const kept = await rt.scope(async (s) => {
      const sparse = s.sparse({ ...SMALL, device });
      const x = s.tensor([1, 10], { device });
      const step = rt.record(() => s.call('MatMul', [x, sparse])[0]);
      sparse.values.write([4, 5, 6]);
      step.replay();
      t.deepEqual(await step.result.toArray(), [4, 60, 5]);
      step.dispose();
      const reversed = sparse.withValues(sparse.values.slice([null, null, -1]));
      t.deepEqual(await s.call('MatMul', [x, reversed])[0].toArray(), [6, 40, 5]);
      const [home] = await rt.callAnywhere('MatMul', [s.tensor([1, 10]), sparse]);
      t.deepEqual([home.device, await home.toArray()], ['cpu', [4, 60, 5]]);
      home.dispose();
      return sparse;
    });
    const x = tensor([1, 1, 1]);
    const [y] = rt.call('MatMul', [kept, x]);
    t.deepEqual(await y.toArray(), [9, 6]);
    kept.dispose();
    t.throws(() => rt.call('MatMul', [kept, x]), { code: 'DISPOSED' });
    for (const each of [x, y]) each.dispose();
    t.deepEqual(rt.memory(), before);
  });

  test.serial(`a bad structure is refused, naming the place, on ${device}`, (t) => {
    const before = rt.memory();
    const cases = [
      [{ format: 'coo' }, 'BAD_ARGUMENT', /'csr' or 'csc'/],
      [{ shape: [6] }, 'SHAPE_MISMATCH', /2 axes/],
      [{ shape: [2, 2 ** 31] }, 'LIMIT', /2\^30/],
      [{ format: 'csc' }, 'SHAPE_MISMATCH', /4 numbers, one more than the columns/],
      [{ indptr: [1, 2, 3] }, 'OUT_OF_RANGE', /indptr\[0\] is 1/],
      [{ indptr: [0, 4, 3] }, 'OUT_OF_RANGE', /indptr\[1\] is 4/],
      [{ indptr: [0, 2, 2] }, 'OUT_OF_RANGE', /indptr\[2\] is 2/],
      [{ indices: [0, 3, 1] }, 'OUT_OF_RANGE', /indices\[1\] is 3/],
      [{ indices: BigInt64Array.of(0n, 2n ** 32n, 1n) }, 'OUT_OF_RANGE', /indices\[1\]/],
      [{ indices: [0, -1, 1] }, 'OUT_OF_RANGE', /indices\[1\] is -1/],
      [{ indices: [0, 1.5, 1] }, 'BAD_ARGUMENT', /indices\[1\] is 1.5/],
      [{ indices: undefined }, 'BAD_ARGUMENT', /'indices'/],
      [{ values: [1, 2] }, 'SHAPE_MISMATCH', /3 indices/],
      [{ data: [1, 2, 3] }, 'BAD_ARGUMENT', /'data'.*values/],
    ];
    for (const [options, code, message] of cases) t.throws(() => small(options), { code, message });
    t.deepEqual(rt.memory(), before);
  });

  test(`kernels that do not ask for a sparse matrix never get one on ${device}`, (t) => {
    const [sparse, like] = [small(), rt.zeros([2, 3], { device })];
    rt.calc('Copy', [like], [like.copy()]);
    t.throws(() => rt.call('Copy', [sparse]), { code: 'NO_KERNEL', message: /csr float32\[2,3\].*no sparse matrix/ });
    t.throws(() => rt.call('MatMul', [sparse, sparse.T]), { code: 'NO_KERNEL', message: /one sparse factor/ });
    t.throws(() => rt.calc('Copy', [like], [sparse]), { code: 'BAD_ARGUMENT' });
    t.throws(() => rt.call('SampledMatMul', [like, like.T, like]), { code: 'BAD_ARGUMENT' });
    t.throws(() => rt.call('SampledMatMul', [like, like.T, sparse]), { code: 'SHAPE_MISMATCH' });
    t.deepEqual(rt.infer('SampledMatMul', [like, { shape: [3, 3], dtype: 'float64' }, sparse]), [
      { shape: [3], dtype: 'float64' },
    ]);
  });
}
