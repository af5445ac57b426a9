// Judges one case. It imports nothing, so the browser's tests use it too.
const ARRAYS = {
  bool: Uint8Array,
  float16: Float32Array,
  complex64: Float32Array,
  complex128: Float64Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
};

function valuesOf({ dtype, data }) {
  const Typed = ARRAYS[dtype] ?? globalThis[`${dtype[0].toUpperCase()}${dtype.slice(1)}Array`];
  return Typed.from(data, dtype.endsWith('int64') ? (value) => BigInt(value) : Number);
}

function argumentOf(scope, input, device) {
  if (typeof input !== 'object' || input === null) return input;
  const { format, shape, dtype, order, indptr, indices } = input;
  if (!format) return scope.tensor(valuesOf(input), { shape, dtype, order, device });
  return scope.sparse({
    format,
    shape,
    device,
    indptr: Int32Array.from(indptr),
    indices: Int32Array.from(indices),
    values: valuesOf(input),
  });
}

export async function check(t, scope, { id, function: name, inputs, config, outputs, error }, device) {
  const run = async () => {
    const results = scope.call(
      name,
      inputs.map((input) => argumentOf(scope, input, device)),
      config,
      { device },
    );
    return Promise.all(results.map(async (y) => ({ shape: [...y.shape], dtype: y.dtype, values: await y.read() })));
  };
  if (error) return t.throwsAsync(run, { code: error }, id);
  const results = await run();
  const spec = ({ shape, dtype }) => ({ shape, dtype });
  t.deepEqual(results.map(spec), outputs.map(spec), id);
  outputs.forEach(({ atol, rtol = 0, ...output }, k) => {
    const [expected, { values }] = [valuesOf(output), results[k]];
    const near = (got, want) =>
      atol !== undefined && Number.isFinite(want) && Math.abs(got - want) <= atol + rtol * Math.abs(want);
    const at = expected.findIndex((want, i) => !Object.is(values[i], want) && !near(values[i], want));
    t.is(at, -1, `${id}: [${at}] is ${values[at]}, not ${expected[at]}`);
  });
}
