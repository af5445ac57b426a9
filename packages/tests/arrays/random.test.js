import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';
import { INTEGERS, assertRefused, dtypesFor } from './host-array.js';

const N = 40_000;

const draw = (device, config) => rt.call('Random', [], { shape: [N], seed: 7, ...config }, { device })[0].read();
const fromWords = (words) => words.reduce((sum, word, i) => sum + (BigInt(word) << BigInt(32 * i)), 0n);

/** The vectors that come with Random123, by Salmon, Moraes, Dror and Shaw: counter, key and result. */
const KNOWN_ANSWERS = [
  '00000000 00000000 00000000 00000000 00000000 00000000 6627e8d5 e169c58d bc57ac4c 9b00dbd8',
  'ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 408f276d 41c83b0e a20bc7c6 6d5451fd',
  '243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 d16cfe09 94fdcceb 5001e420 24126ea1',
].map((line) => line.split(' ').map((word) => parseInt(word, 16)));

/** The distribution function of a density that is known up to a factor and is negligible outside [from, to]. */
function integrated(density, from, to, steps = 20_000) {
  const sums = [0];
  for (let i = 0; i < steps; i++) sums.push(sums[i] + density(from + ((i + 0.5) * (to - from)) / steps));
  return (x) => sums[Math.min(steps, Math.max(0, Math.round(((x - from) / (to - from)) * steps)))] / sums[steps];
}

const normal = (mean, std) =>
  integrated((x) => Math.exp(-(((x - mean) / std) ** 2) / 2), mean - 8 * std, mean + 8 * std);

/** Integrated in log x, where the density has no pole. */
function gamma(alpha, scale) {
  const reach = 8 / Math.sqrt(alpha);
  const inLogs = integrated((u) => Math.exp(alpha * (u - Math.expm1(u))), -reach - 15 / alpha, reach);
  return (x) => inLogs(Math.log(x / scale / alpha));
}

function vonMises(mu, kappa) {
  const reach = Math.min(Math.PI, 8 / Math.sqrt(kappa));
  return integrated((x) => Math.exp(kappa * (Math.cos(x - mu) - 1)), -reach, reach);
}

const gammaCase = (alpha, scale) => ({ config: { distribution: 'gamma', alpha, scale }, cdf: gamma(alpha, scale) });
const vonMisesCase = (mu, kappa) => ({ config: { distribution: 'vonMises', mu, kappa }, cdf: vonMises(mu, kappa) });

const DISTRIBUTIONS = [
  { config: {}, cdf: (x) => x },
  { config: { low: -3, high: 5 }, cdf: (x) => (x + 3) / 8 },
  { config: { distribution: 'normal' }, cdf: normal(0, 1) },
  { config: { distribution: 'normal', mean: 10, std: 0.5 }, cdf: normal(10, 0.5) },
  gammaCase(0.3, 1),
  gammaCase(1, 2),
  gammaCase(7.5, 0.1),
  gammaCase(1e6, 1),
  vonMisesCase(0, 0),
  vonMisesCase(3, 0.7),
  vonMisesCase(-8, 4),
  vonMisesCase(0, 1e8),
];

/** Kolmogorov and Smirnov's test at the 0.1% level, and that neighbours are not correlated. */
function assertUniform(t, values, label) {
  const gap = values.toSorted().reduce((worst, u, i) => Math.max(worst, Math.abs(u - (i + 0.5) / values.length)), 0);
  t.true(gap * Math.sqrt(values.length) < 1.95, `${label}: the distribution is off by ${gap}`);
  const products = values.reduce((sum, u, i) => sum + (u - 0.5) * (values.at(i - 1) - 0.5), 0);
  t.true(Math.abs((12 * products) / Math.sqrt(values.length)) < 4, `${label}: neighbours are correlated`);
}

for (const device of DEVICES) {
  const words = { distribution: 'integers', dtype: 'uint32' };

  test(`Random gives Philox's known answers on ${device}`, async (t) => {
    for (const vector of KNOWN_ANSWERS) {
      const [counter, seed] = [fromWords(vector.slice(0, 4)), fromWords(vector.slice(4, 6))];
      t.deepEqual([...(await draw(device, { ...words, shape: [4], seed, counter }))], vector.slice(6));
      // The same block, reached by counting up with a carry through every word that allows one.
      const reached = await draw(device, { ...words, shape: [2, 4], seed, counter: BigInt.asUintN(128, counter - 1n) });
      t.deepEqual([...reached].slice(4), vector.slice(6));
    }
  });

  test(`each distribution passes statistical tests on ${device}`, async (t) => {
    for (const dtype of dtypesFor(device, ['float32', 'float64'])) {
      for (const { config, cdf } of DISTRIBUTIONS) {
        assertUniform(
          t,
          Float64Array.from(await draw(device, { ...config, dtype }), cdf),
          `${dtype} ${JSON.stringify(config)}`,
        );
      }
    }
    const parts = await draw(device, { distribution: 'normal', dtype: 'complex64' });
    assertUniform(t, Float64Array.from(parts, normal(0, Math.SQRT1_2)), 'complex64');
  });

  test(`integers cover their range evenly and never leave it on ${device}`, async (t) => {
    for (const dtype of dtypesFor(device, [...INTEGERS, 'float32'], ['int8'])) {
      const low = dtype.startsWith('u') ? 3 : -3;
      const counts = new Map();
      for (const value of await draw(device, { distribution: 'integers', dtype, low, high: low + 7 })) {
        counts.set(Number(value) - low, (counts.get(Number(value) - low) ?? 0) + 1);
      }
      t.deepEqual(
        [...counts.keys()].sort((a, b) => a - b),
        [0, 1, 2, 3, 4, 5, 6],
      );
      const chiSquare = [...counts.values()].reduce((sum, count) => sum + (count - N / 7) ** 2 / (N / 7), 0);
      t.true(chiSquare < 22.5, `${dtype}: ${chiSquare}`);
    }
    // Three quarters of a power of two is where too few bits would favour every third value most.
    for (const [dtype, range] of [
      ['uint32', 3n << 30n],
      ['uint64', 3n << 62n],
    ]) {
      const values = [...(await draw(device, { distribution: 'integers', dtype, high: range }))].map(BigInt);
      assertUniform(
        t,
        Float64Array.from(values, (value) => Number(value) / Number(range)),
        dtype,
      );
      t.true(Math.abs(values.filter((value) => value % 3n === 0n).length / N - 1 / 3) < 0.01);
    }
  });

  test(`normal values are the Box-Muller transform of the stream on ${device}`, async (t) => {
    const stream = await draw(device, { distribution: 'integers', dtype: 'uint64', shape: [500] });
    const values = await draw(device, { distribution: 'normal', dtype: 'float64', shape: [500] });
    const errors = values.map((value, i) => {
      const [u, v] = [stream[i & ~1], stream[i | 1]].map((bits) => Number(bits) / 2 ** 64);
      return Math.abs(value - Math.sqrt(-2 * Math.log(u)) * (i % 2 ? Math.sin : Math.cos)(2 * Math.PI * (v - 0.5)));
    });
    t.true(Math.max(...errors) < 1e-14);
  });

  test(`uniform values stay below high, even where they round, on ${device}`, async (t) => {
    t.true((await draw(device, { dtype: 'float16' })).every((x) => x >= 0 && x < 1));
    t.true((await draw(device, { low: 1e7, high: 1e7 + 4 })).every((x) => x >= 1e7 && x < 1e7 + 4));
  });

  test(`an element depends on the seed and its flat position only on ${device}`, async (t) => {
    for (const distribution of ['uniform', 'normal', 'gamma']) {
      const long = [...(await draw(device, { distribution, shape: [64] }))];
      const y = rt.zeros([3, 5], { device }).T;
      rt.create('Random', { distribution, shape: [5, 3], seed: 7 }).calc([], [y]);
      t.deepEqual([...(await y.read())], long.slice(0, 15));
      t.deepEqual([...(await draw(device, { distribution, shape: [] }))], long.slice(0, 1));
      t.is((await draw(device, { distribution, shape: [0] })).length, 0);
      t.notDeepEqual([...(await draw(device, { distribution, shape: [64], seed: 7 + 2 ** 32 }))], long);
    }
  });

  test(`parameters that make no sense are refused on ${device}`, async (t) => {
    const refused = (code, config) => assertRefused(t, code, device, 'Random', [], { shape: [1], seed: 1, ...config });
    await refused('BAD_CONFIG', { std: 2 });
    await refused('BAD_CONFIG', { low: 2, high: 1 });
    await refused('BAD_CONFIG', { seed: -1 });
    await refused('BAD_CONFIG', { distribution: 'gamma', alpha: 0 });
    await refused('BAD_CONFIG', { distribution: 'integers', high: 2.5 });
    await refused('OUT_OF_RANGE', { distribution: 'integers', dtype: 'uint8', high: 257 });
    await refused('DTYPE_MISMATCH', { distribution: 'normal', dtype: 'int32' });
  });
}

test('both devices give the same stream', async (t) => {
  const differing = async (config, tolerance) => {
    const [a, b] = await Promise.all(DEVICES.map((device) => draw(device, config)));
    return a.filter((value, i) => !(Math.abs(Number(value - b[i])) <= tolerance)).length;
  };
  for (const dtype of ['float32', 'float64']) t.is(await differing({ dtype, low: -0.3, high: 0.9 }, 0), 0);
  t.is(await differing({ distribution: 'integers', dtype: 'int64', low: -5, high: 10n ** 18n }, 0), 0);
  t.is(await differing({ distribution: 'normal' }, 1e-5), 0);
  for (const distribution of ['gamma', 'vonMises']) t.true((await differing({ distribution }, 1e-4)) < N / 1000);
});
