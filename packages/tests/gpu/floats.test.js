// The GPU's IEEE 754 arithmetic against JavaScript's own, bit for bit.
import test from 'ava';
import { seeded } from '../support/random.js';
import { rt } from '../support/runtime.js';

const EDGES = [
  0,
  5e-324,
  2 ** -1022,
  2 ** -149,
  2 ** -126,
  0.5,
  1 - 2 ** -53,
  1,
  1.5,
  2.5,
  3,
  2 ** 31,
  2 ** 32,
  2 ** 52 - 0.5,
];
const SPECIAL = [...EDGES, 2 ** 53, 2 ** 63, 2 ** 64, 3.4028235677973366e38, Number.MAX_VALUE, Infinity, NaN].flatMap(
  (x) => [x, -x],
);

/** Every pair of special values, then random bits, near neighbours, and numbers of like size with few digits. */
function pairs(count) {
  const random = seeded(7);
  const anyBits = () => new Float64Array(Uint32Array.of(random() * 2 ** 32, random() * 2 ** 32).buffer)[0];
  const ordinary = () => (random() + random() * 2 ** -32 - 0.5) * 2 ** random.int(-70, 70);
  const tiny = () => ordinary() * 2 ** -1000;
  const short = () => random.int(-4096, 4096) / 2 ** random.int(0, 6);
  const all = SPECIAL.flatMap((x) => SPECIAL.map((y) => [x, y]));
  while (all.length < count) {
    const [x, y] = [0, 1].map(() => random.pick([anyBits, ordinary, ordinary, tiny, short])());
    all.push([x, y], [x, -x * (1 + random.int(-3, 3) * 2 ** -52)], [x, x * 2 ** -random.int(50, 56)]);
  }
  return [0, 1].map((side) => Float64Array.from(all, (pair) => pair[side]));
}

const saturate = (x, low, high) => (Number.isNaN(x) ? 0n : x <= low ? low : x >= high ? high : BigInt(Math.trunc(x)));
const toEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

async function agrees(t, code, inputs, expected, counts = () => true) {
  const tensors = inputs.map((data) => rt.tensor(data, { device: 'gpu' }));
  const actual = await rt.call('Map', tensors, { code })[0].read();
  const [xs, ys] = inputs;
  const at = actual.findIndex((value, i) => counts(xs[i], ys[i]) && !Object.is(value, expected(xs[i], ys[i])));
  t.is(at, -1, at < 0 ? '' : `${code} of ${xs[at]}, ${ys[at]} is ${actual[at]}, not ${expected(xs[at], ys[at])}`);
}

const EXACT = {
  'min(x, y)': Math.min,
  'max(x, y)': Math.max,
  'floor(x)': Math.floor,
  'ceil(x)': Math.ceil,
  'trunc(x)': Math.trunc,
  'round(x)': toEven,
  'int32(x < y) + 2 * int32(x <= y) + 4 * int32(x === y)': (x, y) => (x < y) + 2 * (x <= y) + 4 * (x === y),
  'int64(x)': (x) => saturate(x, -(2n ** 63n), 2n ** 63n - 1n),
  'uint64(x)': (x) => saturate(x, 0n, 2n ** 64n - 1n),
  'int32(x)': (x) => Number(saturate(x, -(2n ** 31n), 2n ** 31n - 1n)),
  'uint32(x)': (x) => Number(saturate(x, 0n, 2n ** 32n - 1n)),
  'float32(x)': Math.fround,
  'float64(x)': (x) => x,
};
const ROUNDED = {
  'x + y': (x, y) => x + y,
  'x - y': (x, y) => x - y,
  'x * y': (x, y) => x * y,
  'x / y': (x, y) => x / y,
  'sqrt(x)': Math.sqrt,
};

const doubles = pairs(60000);
const singles = doubles.map((values) => Float32Array.from(values));

for (const [expression, expected] of Object.entries({ ...EXACT, ...ROUNDED })) {
  test(`float64 ${expression} is IEEE 754 on gpu`, (t) => agrees(t, `(x, y) => ${expression}`, doubles, expected));
}
for (const [expression, expected] of Object.entries(EXACT)) {
  test(`float32 ${expression} is IEEE 754 on gpu`, (t) => agrees(t, `(x, y) => ${expression}`, singles, expected));
}

const nearSubnormal = (x) => x !== 0 && Math.abs(x) < 2 ** -100;
for (const [expression, exact] of Object.entries(ROUNDED)) {
  const counts = (x, y) => ![x, y, exact(x, y)].some(nearSubnormal);
  test(`float32 ${expression} is rounded right, away from subnormals, on gpu`, (t) =>
    agrees(t, `(x, y) => ${expression}`, singles, (x, y) => Math.fround(exact(x, y)), counts));
}

test('float32 arithmetic is not simplified on gpu', async (t) => {
  const inputs = [Float32Array.of(1e9, Infinity, -0, -3), Float32Array.of(1, 1, 1, 1)];
  await agrees(t, '(x, y) => x + y - x', inputs, (x, y) => Math.fround(x + y) - x);
  await agrees(t, '(x, y) => x - x', inputs, (x) => x - Number(x));
  await agrees(t, '(x, y) => x * 0', inputs, (x) => x * Number('0'));
  await agrees(t, '(x, y) => x + 0', inputs, (x) => x + 0);
});

test('64-bit integers divide and convert exactly on gpu', async (t) => {
  const random = seeded(9);
  const draw = () =>
    BigInt.asIntN(64, (BigInt(random.int(0, 2 ** 32 - 1)) << 32n) | BigInt(random.int(0, 2 ** 32 - 1))) >>
    BigInt(random.int(0, 62));
  const inputs = [0, 1].map(() => BigInt64Array.from({ length: 20000 }, draw));
  await agrees(t, '(x, y) => x * y', inputs, (x, y) => BigInt.asIntN(64, x * y));
  await agrees(t, '(x, y) => x % y', inputs, (x, y) => (y === 0n ? 0n : x % y));
  await agrees(t, '(x, y) => float64(x)', inputs, Number);
  await agrees(t, '(x, y) => float64(uint64(x))', inputs, (x) => Number(BigInt.asUintN(64, x)));
  await agrees(t, '(x, y) => float32(uint32(x))', inputs, (x) => Math.fround(Number(BigInt.asUintN(32, x))));
  await agrees(t, '(x, y) => float32(x >> 11)', inputs, (x) => Math.fround(Number(x >> 11n)));
});
