import test from 'ava';
import { Matrix } from 'ml-matrix';
import { createRuntime } from 'opyard';
import { fromMatrix, toMatrix } from 'opyard/cpu';
import { holds } from '../support/holds.js';
import { seeded } from '../support/random.js';
import { LAYOUTS, sample } from './samples.js';

const rt = await createRuntime({ devices: ['cpu'] });

const each = (names, shapes, configs = [{}]) =>
  names.flatMap((name) => shapes.flatMap((inputs) => configs.map((config) => [name, inputs, config])));
const [MATRIX, ROW, COLUMN] = [[37, 53], [53], [37, 1]];
const CALLS = [
  ...each(
    ['Add', 'Subtract', 'Multiply', 'Divide'],
    [
      [MATRIX, MATRIX],
      [MATRIX, ROW],
      [COLUMN, ROW],
      [MATRIX, 0.1],
      [3, ROW],
    ],
  ),
  ...each(['Sum', 'Mean', 'Min', 'Max'], [[MATRIX]], [{}, { axis: 0 }, { axis: -1, keepDims: true }, { axis: [] }]),
  ...each(['Sum', 'Min', 'CumSum', 'Copy', 'Transpose'], [[ROW], [MATRIX]]),
  ...each(['CumSum'], [[MATRIX]], [{ axis: 0 }, { axis: 1, exclusive: true }, { axis: 0, reverse: true }]),
  ...each(
    ['MatMul'],
    [
      [MATRIX, [53, 29]],
      [MATRIX, ROW],
      [[37], MATRIX],
      [ROW, ROW],
    ],
  ),
  ['MatMul', [MATRIX, MATRIX], { transposeA: true }],
  ['MatMul', [MATRIX, MATRIX], { transposeB: true }],
];

for (const dtype of ['float32', 'float64']) {
  test(`the ml-matrix kernels and the WebAssembly ones agree in ${dtype}`, async (t) => {
    const random = seeded(1);
    const draw = () => (random() < 0.001 ? NaN : random.int(-9, 9));
    for (const [name, shapes, config] of CALLS) {
      const inputs = shapes.map((shape) =>
        Array.isArray(shape) ? sample(rt, { shape, dtype, layout: random.pick(LAYOUTS) }, draw).tensor : shape,
      );
      t.not(rt.explain(name, inputs, config).kernel, 'ml-matrix');
      const [expected] = rt.call(name, inputs, config, { kernel: 'ml-matrix' });
      await holds(t, rt.call(name, inputs, config)[0], await expected.read(), JSON.stringify([name, shapes, config]));
    }
  });
}

test('a matrix goes to a tensor and back unchanged, in either order', async (t) => {
  const rows = [
    [0.1, 2, -3],
    [4, 1e300, 6],
  ];
  for (const order of ['C', 'F']) {
    const tensor = fromMatrix(rt, new Matrix(rows), { order });
    t.is(tensor.dtype, 'float64');
    t.deepEqual(await tensor.toArray(), rows);
    t.deepEqual(toMatrix(tensor).to2DArray(), rows);
    t.deepEqual(toMatrix(tensor.T).to2DArray(), new Matrix(rows).transpose().to2DArray());
  }
  t.deepEqual(await fromMatrix(rt, new Matrix([[1.5, 300]]), { dtype: 'uint8' }).toArray(), [[1, 255]]);
  t.deepEqual(toMatrix(fromMatrix(rt, new Matrix(0, 3))).columns, 3);
});

test('toMatrix gives a copy that outlives its tensor', (t) => {
  const tensor = rt.tensor([[1, 2]], { dtype: 'float16' });
  const matrix = toMatrix(tensor);
  tensor.write([5, 6]);
  tensor.dispose();
  t.true(matrix instanceof Matrix);
  t.deepEqual(matrix.to2DArray(), [[1, 2]]);
});

test('conversions say what is wrong with their argument', (t) => {
  t.throws(() => fromMatrix(rt, [[1]]), { code: 'BAD_ARGUMENT', message: /ml-matrix/ });
  t.throws(() => toMatrix([[1]]), { code: 'BAD_ARGUMENT', message: /tensor/ });
  t.throws(() => toMatrix(rt.tensor([1])), { code: 'SHAPE_MISMATCH', message: /rank 2/ });
  t.throws(() => toMatrix(rt.tensor([[1n]])), { code: 'DTYPE_MISMATCH', message: /int64/ });
});
