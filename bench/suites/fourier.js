import { lazily } from '../harness/check.js';
import { input, sizeOf } from '../harness/inputs.js';

/** Transforms along one axis, by the definition. */
function definition(shape, axis) {
  const [n, inner] = [shape[axis], sizeOf(shape.slice(axis + 1))];
  const roots = (part) => Float64Array.from({ length: n }, (_, k) => part((-2 * Math.PI * k) / n));
  return (x) => {
    const [cos, sin] = [roots(Math.cos), roots(Math.sin)];
    return lazily(x.length, (place) => {
      const element = place >> 1;
      const k = Math.floor(element / inner) % n;
      let sum = 0;
      for (let j = 0, turn = 0, at = 2 * (element - k * inner); j < n; j++, at += 2 * inner) {
        sum += place % 2 ? x[at] * sin[turn] + x[at + 1] * cos[turn] : x[at] * cos[turn] - x[at + 1] * sin[turn];
        turn += turn < n - k ? k : k - n;
      }
      return sum;
    });
  };
}

/** The JavaScript libraries, which transform a row at a time. Each keeps its plan and its result between calls. */
function libraries(rows, n) {
  const row = (data, i) => data.subarray(2 * n * i, 2 * n * (i + 1));
  const [FORWARD, COMPLEX] = [0, 1];
  const pffft = {
    // The data stays in the module's own memory, so that no copy is timed.
    async before(module, data) {
      const wasm = await module.default();
      const [x, y, work] = [rows, rows, 1].map((count) => wasm._pffft_aligned_malloc(8 * n * count));
      wasm.HEAPF32.set(data, x / 4);
      return [wasm, wasm._pffft_new_setup(n, COMPLEX), x, y, work];
    },
    run(_, wasm, setup, x, y, work) {
      for (let i = 0; i < rows; i++) wasm._pffft_transform_ordered(setup, x + 8 * n * i, y + 8 * n * i, work, FORWARD);
      return wasm.HEAPF32.subarray(y / 4, y / 4 + 2 * n * rows);
    },
  };
  const webfft = {
    before: (module, data) => [new module.default(n, 'kissWasm'), data, new Float32Array(data.length)],
    run(_, plan, x, y) {
      for (let i = 0; i < rows; i++) row(y, i).set(plan.fft(row(x, i)));
      return y;
    },
  };
  const fftJs = {
    before: (module, data) => [new module.default(n), data, new Float32Array(data.length)],
    run(_, plan, x, y) {
      for (let i = 0; i < rows; i++) plan.transform(row(y, i), row(x, i));
      return y;
    },
  };
  if (Number.isInteger(Math.log2(n))) return { pffft, ...(n <= 2 ** 17 && { webfft }), fftJs };
  // PFFFT also takes factors of 3 and 5.
  return n % 16 === 0 && 30n ** 24n % BigInt(n) === 0n ? { pffft } : {};
}

function transforms(name, shape, axis, more) {
  const [n, size] = [shape[axis], sizeOf(shape)];
  return {
    name,
    inputs: [input(shape, { dtype: 'complex64' })],
    // The usual count, whatever an algorithm really does.
    flops: 5 * size * Math.log2(n),
    expected: definition(shape, axis),
    tolerance: 1e-5 * Math.sqrt(n),
    opyard: (rt, x) => rt.call('Fft', [x], { axes: [axis] }),
    ...(axis === shape.length - 1 && libraries(size / n, n)),
    numpy: `np.fft.fft(a, axis=${axis})`,
    torch: `torch.fft.fft(a, dim=${axis})`,
    ...more,
  };
}

export default {
  title: 'Fourier transforms',
  jobs({ device, scale }) {
    const [rows, n, long] = scale === 'smoke' ? [3, 64, 1024] : [4096, 4096, 2 ** 18];
    const fewer = scale === 'cpu' ? rows / 8 : rows;
    const [mixed, prime] = scale === 'smoke' ? [240, 67] : [3840, 4093];
    return [
      transforms('fft-rows', [rows, n], 1, { target: device === 'gpu' ? { ms: 0.6 } : { speedup: 1 } }),
      ...(device === 'cpu' ? [transforms('fft-rows-one-thread', [fewer, n], 1, { threads: 1 })] : []),
      transforms('fft-one', [n], 0),
      transforms('fft-long', [long], 0),
      transforms('fft-columns', [n, fewer], 0),
      transforms('fft-mixed-radix', [fewer, mixed], 1),
      transforms('fft-prime', [Math.ceil(fewer / 4), prime], 1),
    ];
  },
};
