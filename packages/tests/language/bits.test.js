// The library's functions on integers: counting bits, upper halves of products, and random numbers.
import test from 'ava';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

const INTEGERS = [8, 16, 32, 64].flatMap((bits) => [
  { dtype: `int${bits}`, bits, wrap: (x) => BigInt.asIntN(bits, x) },
  { dtype: `uint${bits}`, bits, wrap: (x) => BigInt.asUintN(bits, x) },
]);
const ones = (x) => x.toString(2).split('1').length - 1;
const read = (tensors) => Promise.all(tensors.map(async (tensor) => [...(await tensor.read())]));

for (const device of DEVICES) {
  test(`popcount and mulHigh agree with bigints in every integer dtype on ${device}`, async (t) => {
    const random = seeded(3);
    const word = () => BigInt(Math.floor(random() * 2 ** 32));
    for (const { dtype, bits, wrap } of INTEGERS) {
      const top = 1n << BigInt(bits - 1);
      const values = [0n, 1n, -1n, top, top - 1n, ...Array.from({ length: 8 }, () => (word() << 32n) | word())].map(
        wrap,
      );
      const column = rt.tensor(bits === 64 ? values : values.map(Number), { dtype, device, shape: [values.length, 1] });
      const results = rt.call('Map', [column, column.reshape([values.length])], {
        code: '(a, b) => [popcount(a ^ b), mulHigh(a, b)]',
      });
      t.deepEqual(
        results.map((y) => y.dtype),
        [dtype, dtype],
      );
      const [counts, highs] = await read(results);
      const overPairs = (compute) => values.flatMap((a) => values.map((b) => compute(a, b)));
      t.deepEqual(
        counts.map(Number),
        overPairs((a, b) => ones(BigInt.asUintN(bits, a ^ b))),
        dtype,
      );
      t.deepEqual(
        highs.map(BigInt),
        overPairs((a, b) => (a * b) >> BigInt(bits)),
        dtype,
      );
    }
  });

  test(`the popcount of a weak integer is weak on ${device}`, async (t) => {
    const code = '([i]) => float32(0.5) * (popcount(i - 2) + popcount(mask) + popcount(-1))';
    const [y] = rt.call('Generate', [], { shape: [6], code, constants: { mask: 2n ** 64n - 1n } }, { device });
    t.is(y.dtype, 'float32');
    t.deepEqual(
      await y.toArray(),
      [31, 32, 0, 1, 1, 2].map((count) => (count + 64 + 32) / 2),
    );
  });

  test(`uniform and normal give the elements of Random on ${device}`, async (t) => {
    const streams = (seed, counter) =>
      ['uniform', 'normal'].flatMap((distribution) =>
        rt.call('Random', [], { shape: [1001], seed, counter, distribution }, { device }),
      );
    const code = '([i]) => [uniform(seed, i), normal(seed, i)]';
    for (const seed of [0, 7, 2 ** 40 + 3, 2n ** 64n - 5n]) {
      const drawn = rt.call('Generate', [], { shape: [1001], constants: { seed }, code }, { device });
      t.deepEqual(await read(drawn), await read(streams(seed, 0)), `seed ${seed}`);
    }

    // A block has four elements, and these cross from one word of the counter into the next.
    const first = 2n ** 32n - 100n;
    const positions = BigInt64Array.from({ length: 1001 }, (_, i) => 4n * first + BigInt(i));
    const inputs = [rt.tensor(9, { dtype: 'uint8', device }), rt.tensor(positions, { device })];
    const drawn = rt.call('Map', inputs, { code: '(seed, n) => [uniform(seed, n), normal(seed, n)]' });
    t.deepEqual(await read(drawn), await read(streams(9, first)));
  });
}

test('the functions on integers refuse other arguments, and say what to write', (t) => {
  const refused = (code, expected) => t.throws(() => rt.call('Map', [rt.tensor([1.5])], { code }), expected, code);
  refused('(x) => popcount(x)', { code: 'BAD_CODE', message: /Cast it to an integer/ });
  refused('(x) => mulHigh(x, 3)', { code: 'BAD_CODE', message: /Cast it to an integer/ });
  refused('(x) => x * popcount(-(2 ** 40))', { code: 'BAD_CODE', message: /does not fit int32/ });
  refused('(x) => uniform(1, x)', { code: 'BAD_CODE', message: /takes integers, not float32/ });
  refused('(x) => x * uniform(-1, 0)', { code: 'OUT_OF_RANGE' });
  refused('(x) => x * normal(1)', { code: 'BAD_CODE', message: /normal\(seed, n\)/ });
  refused('(x) => x * philox([1, 2], [3, 4])[0]', { code: 'BAD_CODE', message: /\[c0, c1, c2, c3\]/ });
});
