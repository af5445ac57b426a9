import { readFileSync } from 'node:fs';
import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';

const table = JSON.parse(readFileSync(new URL('complex.json', import.meta.url), 'utf8'));
const { z, ...FUNCTIONS } = Object.fromEntries(
  Object.entries(table).map(([name, text]) => [name, text.split(' ').map(Number)]),
);

/** Each of these only turns or scales another, which is not worth a shader of its own. */
const DERIVED = ['log2', 'sin', 'cos', 'tan', 'atan', 'asinh', 'acosh'];

/** Errors count against the result's modulus. What is not finite must be the same, and so must a zero's sign. */
function wrongParts(got, exact, epsilon) {
  const expected = got.constructor.from(exact);
  return [...got.keys()].flatMap((i) => {
    const modulus = Math.hypot(...expected.subarray(i - (i % 2), i - (i % 2) + 2).filter(Number.isFinite));
    const near = got[i] !== expected[i] && Math.abs(got[i] - expected[i]) <= 4 * epsilon * modulus;
    return near || Object.is(got[i], expected[i]) ? [] : `part ${i} is ${got[i]}, not ${expected[i]}`;
  });
}

for (const device of DEVICES) {
  // The same source serves both widths, and a software adapter takes seconds over each complex128 shader.
  for (const dtype of device === 'cpu' ? ['complex64', 'complex128'] : ['complex64']) {
    const epsilon = dtype === 'complex64' ? 2 ** -23 : 2 ** -52;
    const tensor = (data) => rt.tensor(Float64Array.from(data), { dtype, device, shape: [data.length / 2] });

    for (const [name, expected] of Object.entries(FUNCTIONS)) {
      if (device === 'gpu' && DERIVED.includes(name)) continue;
      test(`${name} of ${dtype} agrees with NumPy on ${device}`, async (t) => {
        const [y] = rt.call('Map', [tensor(z)], { code: `(z) => ${name}(z)`, dtype });
        t.deepEqual(wrongParts(await y.read(), expected, epsilon), []);
      });
    }

    test(`exp2 of ${dtype} turns by the imaginary part times log(2) on ${device}`, async (t) => {
      const points = [
        [3, 0],
        [0.75, 0.5],
        [-100.5, -2.25],
        [127.5, 1],
        [-Infinity, 1],
      ];
      const expected = points.flatMap(([x, y]) => [Math.cos, Math.sin].map((f) => 2 ** x * f(y * Math.LN2)));
      const [y] = rt.call('Map', [tensor(points.flat())], { code: '(z) => exp2(z)' });
      t.deepEqual(wrongParts(await y.read(), expected, epsilon), []);
    });

    test(`Power of ${dtype} multiplies out whole powers on ${device}`, async (t) => {
      const [y] = rt.call('Power', [tensor([1, 2, 0, 2, 0, 0, 0, 0, 0, 1]), tensor([3, 0, -2, 0, 0, 0, 2, 1, 0, 1])]);
      const values = await y.read();
      t.deepEqual(
        [...values.subarray(0, 8)].map((x) => x + 0),
        [-11, -2, -0.25, 0, 1, 0, 0, 0],
      );
      t.deepEqual(wrongParts(values.slice(8), [Math.exp(-Math.PI / 2), 0], epsilon), []);
    });

    test(`Divide of ${dtype} does not overflow on the way on ${device}`, async (t) => {
      const big = dtype === 'complex64' ? 2 ** 100 : 2 ** 1000;
      const [y] = rt.call('Divide', [tensor([big, 3 * big, 1, -1]), tensor([big, big, 0, 0])]);
      t.deepEqual([...(await y.read())], [2, 1, Infinity, -Infinity]);
    });
  }
}
