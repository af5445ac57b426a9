import test from 'ava';
import { createRuntime } from 'opyard';
import { Status, createCApi } from 'opyard/capi';
import { DEVICES, rt } from '../support/runtime.js';
import '../support/steady-memory.js';

const c = createCApi(rt);
const { NO_ERROR, NULLPTR, OUT_OF_RANGE, NOT_SUPPORTED, UNDEFINED_ERROR } = Status;
const counting = (length, from = 1) => Float32Array.from({ length }, (_, i) => from + i);

test('the statuses have their fixed numbers', (t) => {
  t.deepEqual({ ...Status }, { NO_ERROR: 0, NULLPTR: 1, OUT_OF_RANGE: 2, NOT_SUPPORTED: 4, UNDEFINED_ERROR: -1 });
});

for (const device of DEVICES) {
  const useGpu = device === 'gpu';

  test(`rows and values round-trip, and a refused write changes nothing, on ${device}`, async (t) => {
    const handle = c.matrixCreate(128, 32, useGpu);
    const [all, row, shape] = [counting(128 * 32), counting(32, -50), {}];
    t.is(handle.matrix.device, device);
    t.is(c.matrixGetShape(handle, shape), NO_ERROR);
    t.deepEqual(shape, { height: 128, width: 32 });
    t.is(c.matrixSetValue(handle, all), NO_ERROR);
    t.is(c.matrixSetRow(handle, 5, row), NO_ERROR);

    const [rowBack, allBack] = [new Float32Array(32), new Float32Array(128 * 32)];
    t.is(await c.matrixGetRow(handle, 5, rowBack), NO_ERROR);
    t.is(c.matrixSetRow(handle, 128, row), OUT_OF_RANGE);
    t.regex(c.lastError.message, /Row 128/);
    t.is(c.matrixSetRow(handle, 0, counting(31)), OUT_OF_RANGE);
    t.is(c.matrixSetValue(handle, row), OUT_OF_RANGE);
    t.is(c.matrixSetValue(handle, 'text'), UNDEFINED_ERROR);
    t.is(c.matrixSetRow(handle, 0, null), NULLPTR);
    t.is(await c.matrixGetRow(handle, 128, rowBack), OUT_OF_RANGE);
    t.is(await c.matrixGetValue(handle, rowBack), OUT_OF_RANGE);
    t.is(await c.matrixGetValue(handle), NULLPTR);
    t.is(c.matrixGetShape(handle, null), NULLPTR);

    t.is(await c.matrixGetValue(handle, allBack), NO_ERROR);
    all.set(row, 5 * 32);
    t.deepEqual([rowBack, allBack], [row, all]);
    t.is(c.matrixDestroy(handle), NO_ERROR);
  });

  test(`a sparse handle takes CSR arrays and multiplies on ${device}`, async (t) => {
    const ones = rt.tensor([1, 10, 100], { device });
    const product = (handle) => rt.call('MatMul', [handle.matrix, ones])[0].toArray();
    const [valued, binary] = [false, true].map((isBinary) => c.matrixCreateSparse(2, 3, 3, isBinary, useGpu));
    t.deepEqual(await product(valued), [0, 0]);
    t.is(c.matrixSparseCopyFrom(valued, [0, 2, 3], [0, 2, 1], [1, 2, 3]), NO_ERROR);
    t.is(c.matrixSparseCopyFrom(binary, [0, 2, 3], [0, 2, 1]), NO_ERROR);

    t.is(c.matrixSparseCopyFrom(valued, [0, 2, 3], [0, 2, 1]), NULLPTR);
    t.is(c.matrixSparseCopyFrom(valued, [0, 2, 3], [0, 3, 1], [1, 1, 1]), OUT_OF_RANGE);
    t.is(c.matrixSparseCopyFrom(binary, [0, 3, 4], [0, 1, 2, 1]), OUT_OF_RANGE);
    t.is(c.matrixSparseCopyFrom(c.matrixCreate(2, 3, useGpu), [0, 0, 0], [], []), NOT_SUPPORTED);
    t.is(c.matrixSetRow(valued, 0, counting(3)), NOT_SUPPORTED);
    t.is(await c.matrixGetValue(valued, counting(6)), NOT_SUPPORTED);
    t.deepEqual(await Promise.all([valued, binary].map(product)), [
      [201, 30],
      [101, 10],
    ]);
  });

  test.serial(`destroying frees the memory on ${device}`, (t) => {
    const before = rt.memory();
    const handles = [c.matrixCreate(4, 4, useGpu), c.matrixCreateSparse(2, 3, 3, true, useGpu)];
    c.matrixSparseCopyFrom(handles[1], [0, 2, 3], [0, 2, 1]);
    t.deepEqual(
      handles.map((handle) => c.matrixDestroy(handle)),
      [NO_ERROR, NO_ERROR],
    );
    t.deepEqual(rt.memory(), before);
  });

  test(`a matrix that cannot be created is null on ${device}`, (t) => {
    for (const height of [-1, 1.5, 2 ** 40, 'x', undefined]) {
      t.is(c.matrixCreate(height, 32, useGpu), null);
      t.is(c.matrixCreateSparse(height, 32, 1, false, useGpu), null);
    }
  });
}

test('a "none", destroyed or foreign handle is NULLPTR, but a "none" one can be destroyed', async (t) => {
  const [none, destroyed] = [c.matrixCreateNone(), c.matrixCreate(1, 1, false)];
  c.matrixDestroy(destroyed);
  for (const handle of [none, destroyed, null, undefined, 7, {}]) {
    const row = counting(1);
    const statuses = [
      c.matrixSetRow(handle, 0, row),
      await c.matrixGetRow(handle, 0, row),
      c.matrixSetValue(handle, row),
      await c.matrixGetValue(handle, row),
      c.matrixGetShape(handle, {}),
      c.matrixSparseCopyFrom(handle, [0, 0], [], []),
    ];
    t.deepEqual(new Set(statuses), new Set([NULLPTR]));
    t.is(c.matrixDestroy(handle), handle === none ? NO_ERROR : NULLPTR);
  }
});

test('without a GPU a GPU matrix is null, and a disposed runtime makes handles NULLPTR on cpu', async (t) => {
  const own = await createRuntime({ devices: ['cpu'] });
  const api = createCApi(own);
  t.is(api.matrixCreate(2, 2, true), null);
  t.is(api.lastError.code, 'NO_DEVICE');
  const handle = api.matrixCreate(2, 2, false);
  await own.dispose();
  t.is(api.matrixSetValue(handle, counting(4)), NULLPTR);
});
