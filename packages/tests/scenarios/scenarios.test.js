import test from 'ava';
import { AbstractMatrix, Matrix } from 'ml-matrix';
import { BufferArgs, sizeOf } from 'opyard';
import { CpuMatrix, fromMatrix } from 'opyard/cpu';
import { fold } from '../support/plain-loops.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

/** The shape and the values of a reduction along one axis, or over all. */
const reduced = (data, shape, axis, combine) => ({
  shape: axis === undefined ? [] : shape.toSpliced(axis, 1),
  values: fold(data, shape, axis, combine).totals,
});

const same = (got, wanted) => got.length === wanted.length && got.every((value, i) => value === wanted[i]);

const SHAPES = [
  [2],
  [13],
  [1535],
  [118272],
  [140, 3],
  [13, 598],
  [1536, 789],
  [5, 15, 19],
  [134, 25, 23],
  [145, 56, 178],
];
const COMBINERS = [
  { kernel: 'return input1 + input2;' },
  { kernel: 'return plus(input1, input2);', functions: 'function plus(a, b) { return a + b; }' },
];

for (const device of DEVICES) {
  for (const shape of SHAPES) {
    test.serial(`a caller's combiner sums int64[${shape}] exactly, past 2^53, on ${device}`, async (t) => {
      // Values of 41 bits keep a sum over everything within int64, and the last one takes it past 2^53.
      const random = seeded(sizeOf(shape));
      const words = Uint32Array.from({ length: 2 * sizeOf(shape) }, (_, i) => random() * 2 ** (i % 2 ? 9 : 32));
      const data = new BigInt64Array(words.buffer);
      data[data.length - 1] += 2n ** 53n;
      const x = rt.tensor(data, { shape, device });
      for (const axis of [undefined, ...shape.keys()]) {
        const expected = reduced(data, shape, axis, (a, b) => a + b);
        // The helper compiles to the same loops, so a shape of each rank is enough for it.
        for (const code of COMBINERS.slice(0, data.length < 1500 ? 2 : 1)) {
          const y = rt.tensor(new BigInt64Array(expected.values.length).fill(-1n), { shape: expected.shape, device });
          const [inputs, outputs] = [x, y].map((tensor) => new BufferArgs().addArg(tensor));
          const reduce = rt.create('Reduce', { axis, code });
          await reduce.prepareFor(inputs, outputs);
          t.is((await y.read())[0], -1n, 'preparing writes nothing');
          reduce.calc(inputs, outputs);
          t.true(same(await y.read(), expected.values), `axis ${axis}`);
          y.dispose();
        }
      }
      x.dispose();
    });
  }

  for (const [method, combine] of Object.entries({ min: Math.min, max: Math.max, sum: (a, b) => a + b })) {
    test(`the ${method} of an image stack has NumPy's shape, and goes into a tensor or an array, on ${device}`, async (t) => {
      const [shape, random] = [[7, 31, 45], seeded(2)];
      const data = Float32Array.from({ length: sizeOf(shape) }, () => random.int(-500, 1000));
      const stack = rt.tensor(data, { shape, device });
      for (const axis of [undefined, 0, 1, 2]) {
        const expected = reduced(data, shape, axis, combine);
        const wrong = () => new Float32Array(expected.values.length).fill(NaN);
        const result = stack[method]({ axis });
        t.deepEqual([result.shape, result.device], [expected.shape, device]);
        t.true(same(await result.read(), expected.values));

        const out = rt.tensor(wrong(), { shape: expected.shape, device });
        t.is(stack[method]({ axis, out }), out);
        t.true(same(await out.read(), expected.values));
        const array = wrong();
        t.is(await stack[method]({ axis, out: array }), array);
        t.true(same(array, expected.values));
      }
    });
  }

  for (const order of ['C', 'F']) {
    test(`adding and subtracting a constant in order ${order} agrees with ml-matrix on ${device}`, async (t) => {
      const random = seeded(4);
      for (let round = 0; round < 8; round++) {
        const vector = round % 2 === 1;
        const matrix = Matrix.rand(vector ? 1 : random.int(1, 200), random.int(1, 200), { random });
        const reference = Matrix.from1DArray(matrix.rows, matrix.columns, Float32Array.from(matrix.to1DArray()));
        const constant = Math.fround(100 * random() - 50);
        const whole = fromMatrix(rt, matrix, { dtype: 'float32', device, order });
        const x = vector ? whole.slice(0) : whole;
        for (const [name, method] of Object.entries({ Add: 'add', Subtract: 'sub' })) {
          const expected = Float32Array.from(Matrix[method](reference, constant).to1DArray());
          const [y] = rt.call(name, [x, constant]);
          t.deepEqual(y.shape, x.shape);
          t.true(same(await y.read(), expected));
        }
      }
    });
  }

  test(`a matrix handle round-trips rows and values, and refuses row 128, on ${device}`, async (t) => {
    const matrix = rt.matrix(128, 32, { device });
    t.deepEqual([matrix.height, matrix.width, matrix.dtype], [128, 32, 'float32']);
    t.deepEqual(await matrix.getValue(), new Float32Array(128 * 32));

    const all = Float32Array.from({ length: 128 * 32 }, (_, i) => i / 4);
    const row = Float32Array.from({ length: 32 }, (_, i) => -1 - i);
    matrix.setValue(all);
    matrix.setRow(127, row);
    t.deepEqual(await matrix.getRow(127), row);
    t.deepEqual(await matrix.getRow(1), all.slice(32, 64));

    for (const outside of [128, -1, 0.5]) {
      t.throws(() => matrix.setRow(outside, row), { code: 'OUT_OF_RANGE' });
      await t.throwsAsync(matrix.getRow(outside), { code: 'OUT_OF_RANGE' });
    }
    all.set(row, 127 * 32);
    t.deepEqual(await matrix.getValue(), all);
  });
}

test('one generic function gets a CpuMatrix from the CPU and a GpuMatrix from the GPU', (t) => {
  const generic = (inputs, device) => inputs.at(0).matrix(device);
  const [onCpu, onGpu] = [rt.matrix(100, 200), rt.matrix(10, 20, { device: 'gpu' })].map((m) =>
    new BufferArgs().addArg(m),
  );

  const cpu = generic(onCpu, 'cpu');
  t.true(cpu instanceof CpuMatrix && cpu instanceof AbstractMatrix);
  t.deepEqual([cpu.height, cpu.width], [100, 200]);
  const gpu = generic(onGpu, 'gpu');
  t.deepEqual([gpu.height, gpu.width, gpu.offset, gpu.strides], [10, 20, 0, [20, 1]]);
  t.true(gpu.buffer.size >= 800);

  t.is(new BufferArgs().addArg(cpu).at(0).tensor, onCpu.at(0).tensor);
  t.is(new BufferArgs().addArg(gpu).at(0).tensor, onGpu.at(0).tensor);
  t.throws(() => generic(onCpu, 'gpu'), { code: 'DEVICE_MISMATCH' });
  t.throws(() => generic(onGpu, 'cpu'), { code: 'DEVICE_MISMATCH' });
});
