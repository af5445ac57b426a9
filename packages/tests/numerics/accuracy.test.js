import { readFileSync } from 'node:fs';
import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';
import { FORMATS, samples } from './samples.js';

/** erf(x) by Simpson's rule, with a compensated sum. It is good to about an ULP of float64. */
function erf(x) {
  if (!(Math.abs(x) < 6)) return Math.sign(x);
  const steps = 8192;
  let [sum, lost] = [0, 0];
  for (let i = 0; i <= steps; i++) {
    const term = (i % steps === 0 ? 1 : i % 2 ? 4 : 2) * Math.exp(-(((x * i) / steps) ** 2)) - lost;
    [sum, lost] = [sum + term, sum + term - sum - term];
  }
  return x * ((sum / (3 * steps)) * 1.1283791670955126);
}

const OF_MATH = 'sqrt cbrt exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh';

/** JavaScript's own functions, which are within about an ULP of float64. */
const REFERENCES = {
  ...Object.fromEntries(`${OF_MATH} atan2 hypot`.split(' ').map((name) => [name, Math[name]])),
  erf,
  exp2: (x) => 2 ** x,
  rsqrt: (x) => 1 / Math.sqrt(x),
  pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
  fmod: (x, y) => x % y,
};

/** mpmath's values, for the functions that JavaScript lacks. */
const TABLES = JSON.parse(readFileSync(new URL('special.json', import.meta.url), 'utf8'));
/** C99's arguments and results at the poles, the zeros and the ends. */
const LIMITS = {
  erfc: { x: '0 -0 1e30 -1e30 Infinity -Infinity NaN', y: '1 1 0 2 0 2 NaN' },
  lgamma: {
    x: '1 2 0 -0 -1 -2 -1e30 Infinity -Infinity NaN',
    y: '0 0 Infinity Infinity Infinity Infinity Infinity Infinity Infinity NaN',
  },
};

/** A software adapter takes a second or more over a float64 shader. These two lean most on 64-bit integers. */
const FLOAT64_ON_GPU = ['sin', 'fmod'];

function errorOf(got, exact, { array, fraction, least }) {
  const [nearest] = array.of(exact);
  if (exact === 0 || !Number.isFinite(nearest) || !Number.isFinite(got)) return Object.is(got, nearest) ? 0 : Infinity;
  return Math.abs(got - exact) / 2 ** (Math.max(least, Math.floor(Math.log2(Math.abs(exact)))) - fraction);
}

const isSubnormal32 = (x) => x !== 0 && Math.abs(x) < 2 ** -126;

for (const device of DEVICES) {
  for (const [name, reference] of Object.entries(REFERENCES)) {
    const wide = device === 'cpu' || FLOAT64_ON_GPU.includes(name);
    for (const dtype of wide ? ['float32', 'float64'] : ['float32']) {
      test(`${name} of ${dtype} is within 4 ULP over the whole range on ${device}`, async (t) => {
        const columns = samples(name, reference.length, dtype, name === 'erf' ? 300 : 3000);
        const inputs = columns.map((data) => rt.tensor(data, { device }));
        const got = await rt.call('Map', inputs, { code: `(...args) => ${name}(...args)` })[0].read();
        const wrong = Array.from(got).flatMap((y, i) => {
          const args = columns.map((column) => column[i]);
          const exact = reference(...args);
          if (device === 'gpu' && dtype === 'float32' && [...args, exact].some(isSubnormal32)) return [];
          return errorOf(y, exact, FORMATS[dtype]) <= 4 ? [] : `${name}(${args.join()}) is ${y}, not ${exact}`;
        });
        t.deepEqual(wrong.slice(0, 5), []);
      });
    }
  }

  for (const [name, table] of Object.entries(TABLES)) {
    for (const dtype of device === 'cpu' ? ['float32', 'float64'] : ['float32']) {
      test(`${name} of ${dtype} is within 4 ULP of mpmath on ${device}`, async (t) => {
        const [x, exact] = ['x', 'y'].map((key) => `${table[key]} ${LIMITS[name][key]}`.split(' ').map(Number));
        const got = await rt.call('Map', [rt.tensor(x, { dtype, device })], { code: `(x) => ${name}(x)` })[0].read();
        const wrong = Array.from(got).flatMap((y, i) => {
          if (device === 'gpu' && isSubnormal32(exact[i])) return [];
          return errorOf(y, exact[i], FORMATS[dtype]) <= 4 ? [] : `${name}(${x[i]}) is ${y}, not ${exact[i]}`;
        });
        t.deepEqual(wrong, []);
      });
    }
  }

  test(`a power that float32 holds is exact on ${device}`, async (t) => {
    const pairs = Array.from({ length: 61 * 24 }, (_, i) => [(i % 61) - 30, Math.floor(i / 61)]);
    const held = pairs.filter(([x, y]) => Math.abs(x) ** y <= 2 ** 24);
    const [y] = rt.call(
      'Power',
      [0, 1].map((i) =>
        rt.tensor(
          held.map((pair) => pair[i]),
          { device },
        ),
      ),
    );
    t.deepEqual(
      await y.toArray(),
      held.map(([base, power]) => Number(BigInt(base) ** BigInt(power))),
    );
  });

  test(`erf of float32 ends at exactly 1, so that GELU's tail is zero, on ${device}`, async (t) => {
    const x = rt.tensor([4, 4.5, 1e30, Infinity, -4, -4.5, -1e30, -Infinity], { device });
    t.deepEqual(await rt.call('Erf', [x])[0].toArray(), [1, 1, 1, 1, -1, -1, -1, -1]);
  });

  test(`min and max with a literal keep NaN and the sign of zero on ${device}`, async (t) => {
    const values = [NaN, -Infinity, -3, -0, 0, 2, 3, Infinity];
    const code = (x) => [Math.min(x, 2), Math.max(x, -2), Math.min(x, -0), Math.max(x, 0), Math.min(x, NaN)];
    for (const dtype of device === 'cpu' ? ['float32', 'float64'] : ['float32']) {
      const results = rt.call('Map', [rt.tensor(values, { dtype, device })], { code });
      for (const [i, y] of results.entries())
        t.deepEqual(
          await y.toArray(),
          values.map((x) => code(x)[i]),
        );
    }
  });

  test(`bounded functions stay inside their bounds on ${device}`, async (t) => {
    const code = '([i]) => { const x = float32(i) / 4096; return max(tanh(x), erf(x), abs(sin(x)), 1 / cosh(x)); }';
    const [y] = rt.call('Generate', [], { shape: [50_000], code }, { device });
    t.is(await y.max().toArray(), 1);
  });
}
