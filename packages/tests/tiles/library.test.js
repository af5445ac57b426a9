// The newer functions of the library on tiles, and `math: 'fast'` within the bounds that docs/tiles.md gives it.
import test from 'ava';
import { holds } from '../support/holds.js';
import { DEVICES, rt } from '../support/runtime.js';
import { of, range, testRows } from './table.js';

const { uint32, int32, float32, complex64 } = of;

testRows('Vectorize', {
  'negative zeros add up to a positive one, as in NumPy': {
    signature: '(n)->(),(),()',
    code: '(x) => [1 / x.sum(), 1 / x.mean(), 1 / dot(x, x + 1)]',
    inputs: [float32(range(100, () => -0))],
    gives: range(3, () => float32([Infinity], [])),
  },
  // The first and the last of the Random123 library's known answers for Philox4x32-10.
  'philox takes tiles': {
    signature: '(n),(n)->(n),(n),(n),(n)',
    code: '(c, k) => philox([c, c, c, c], [k, k])',
    inputs: [uint32([0, 0xffffffff]), uint32([0, 0xffffffff])],
    gives: [
      [0x6627e8d5, 0x408f276d],
      [0xe169c58d, 0x41c83b0e],
      [0xbc57ac4c, 0xa20bc7c6],
      [0x9b00dbd8, 0x6d5451fd],
    ].map((words) => uint32(words)),
  },
  'the functions of bits, and the special ones, take tiles': {
    signature: '(n)->(n),(n),(n)',
    code: '(x) => [popcount(x), mulHigh(x, 2 ** 30), ((v) => exp2(v) + erfc(v) + lgamma(abs(v)) + rsqrt(v * v))(float32(x))]',
    inputs: [int32([1, -2, 5])],
    gives: [int32([1, 31, 2]), int32([0, -1, 1]), float32([3.1572992, 0.25 + 1.9953223 + 0.5, 32.2 + Math.log(24)])],
    tolerance: 1e-5,
  },
  'complex rows are summed, scanned and multiplied by a team': {
    signature: '(n)->(),(n),()',
    code: '(x) => [x.sum(), x.cumSum(), dot(x, x)]',
    inputs: [complex64(Float32Array.from(range(602, (i) => (i % 2 ? 2 : i / 2))), [301])],
    gives: [
      complex64(Float32Array.of(45_150, 602), []),
      complex64(Float32Array.from(range(301, (i) => [(i * (i + 1)) / 2, 2 * i + 2]).flat()), [301]),
      complex64(Float32Array.of((300 * 301 * 601) / 6 - 4 * 301, 4 * 45_150), []),
    ],
  },
});

const ulp = (y) => 2 ** (Math.floor(Math.log2(Math.abs(y))) - 23);
const logBound = (x, y) => (x >= 0.5 && x <= 2 ? 2 ** -21 : 8 * ulp(y));

/** By expression: its value, its arguments from a number between -1 and 1, and the most that it may be off. */
const FAST = {
  '1 / x': [(x) => 1 / x, (u) => 2 ** (100 * u), (_, y) => 2.5 * ulp(y)],
  'rsqrt(x)': [(x) => 1 / Math.sqrt(x), (u) => 2 ** (100 * u), (_, y) => 2 * ulp(y)],
  'sqrt(x)': [Math.sqrt, (u) => 2 ** (100 * u), (_, y) => 7 * ulp(y)],
  'exp2(x)': [(x) => 2 ** x, (u) => 120 * u, (x, y) => (3 + 2 * Math.abs(x)) * ulp(y)],
  'exp(x)': [Math.exp, (u) => 80 * u, (x, y) => (3 + 6 * Math.abs(x)) * ulp(y)],
  'log2(x)': [Math.log2, (u) => 2 ** (100 * u ** 5), (x, y) => (x >= 0.5 && x <= 2 ? 2 ** -21 : 3 * ulp(y))],
  'log(x)': [Math.log, (u) => 2 ** (100 * u ** 5), logBound],
  'log10(x)': [Math.log10, (u) => 2 ** (100 * u ** 5), logBound],
  'sin(x)': [Math.sin, (u) => 3.14 * u, () => 2 ** -11],
  'cos(x)': [Math.cos, (u) => 3.14 * u, () => 2 ** -11],
  'tanh(x)': [Math.tanh, (u) => 100 * u ** 5, () => 2 ** -19],
};

for (const device of DEVICES) {
  const testWith = (title, run) => test.serial(`${title} on ${device}`, (t) => rt.scope((scope) => run(t, scope)));

  testWith("uniform and normal give Random's stream for a tile of positions", async (t, scope) => {
    const code = '([i]) => [uniform(9, arange(64) + i), normal(9, arange(64) + i)]';
    const config = { code, shapes: [[150], [150]], tiles: [[64], [64]] };
    const drawn = scope.call('Tiles', [], config, { device });
    for (const [k, distribution] of ['uniform', 'normal'].entries()) {
      const [stream] = scope.call('Random', [], { shape: [150], seed: 9, distribution }, { device });
      await holds(t, drawn[k], await stream.read(), distribution);
    }
  });

  testWith("math: 'fast' keeps within its bounds", async (t, scope) => {
    const rows = Object.entries(FAST);
    const args = rows.map(([, [, argumentOf]]) =>
      Float32Array.from(range(2000, (i) => argumentOf((i - 999.5) / 1000))),
    );
    const names = rows.map((_, k) => `x${k}`);
    const code = `(${names.join()}) => [${rows.map(([text], k) => text.replace(/\bx\b/, names[k])).join()}]`;
    const side = names.map(() => '(n)').join();
    const inputs = args.map((data) => scope.tensor(data, { shape: [20, 100], device }));
    const outputs = scope.call('Vectorize', inputs, { signature: `${side}->${side}`, code, math: 'fast' });
    for (const [k, [text, [exact, , bound]]] of rows.entries()) {
      const found = await outputs[k].read();
      const at = args[k].findIndex((x, i) => !(Math.abs(found[i] - exact(x)) <= bound(x, exact(x))));
      t.is(at, -1, `${text} of ${args[k][at]} is ${found[at]}, not ${exact(args[k][at])}`);
    }
  });

  testWith("math: 'fast' keeps a finite mask, an index and float64 right", async (t, scope) => {
    const code = `(x) => {
      const s = where(arange(n) < 2, x, -1e30), p = exp2(s - s.max());
      return [round(8 * p / p.sum()), s.argMax(), exp(float64(x.at(0)))];
    }`;
    const x = scope.tensor(
      range(100, (i) => i && 1 + i),
      { device },
    );
    const [p, top, one] = scope.call('Vectorize', [x], { signature: '(n)->(n),(),()', code, math: 'fast' });
    await holds(
      t,
      p,
      range(100, (i) => [2, 6][i] ?? 0),
    );
    await holds(t, top, [1]);
    await holds(t, one, [1]);
  });
}
