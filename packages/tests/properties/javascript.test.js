// Random code that mixes indices, counters and narrow dtypes, against the engine's own JavaScript. The code may be
// refused where a whole number does not fit, but a result that it gives must be JavaScript's.
import test from 'ava';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

const [FIRST, LAST] = (process.env.OPYARD_SEEDS ?? '1-60').split('-').map(Number);
const LENGTH = 300;
const LITERALS = [1, 2, 3, 7, 31, 100, 255, 5000, 65537, 24994997, 0x7fffffff, 0x9e3779b9];
const ARRAYS = { int8: Int8Array, uint8: Uint8Array, int16: Int16Array };

const WEAK = `a + b; a - b; a * b; a * b; -a; a % (1 + (b & 1023)); Math.min(a, b); Math.max(a, b); Math.abs(a);
  a & b; a | b; a ^ b; ~a; a << b; a >> b; (a >>> b) | 0; int32(Math.imul(a, b)) > b ? a : b;
  a < b ? a : 3; 2 ** (a & 15); int32(Math.floor(a / 7)) < b ? a : 5`.split(/;\s+/);
const LAST_STEPS = [
  'a',
  'a >>> b',
  '(a >>> 3) - b',
  'Math.floor(a / 5000)',
  'Math.ceil(a / (b | 1)) * 3 - a',
  'Math.imul(a, b) ^ (a >>> 15)',
  '2 ** -(a & 7)',
];

function program(random) {
  // `whole` marks each intermediate: in kernel code it does nothing, and in JavaScript it sees how large they get.
  const fill = (pattern, part) => {
    const [a, b] = [part(), part()];
    return `whole(${pattern.replace(/\b[ab]\b/g, (name) => (name === 'a' ? a : b))})`;
  };
  const expression = (leaves, depth) =>
    depth === 0 || random() < 0.2
      ? random.pick(random() < 0.7 ? leaves : LITERALS.map((each) => `(i - i + ${each})`))
      : fill(random.pick(WEAK), () => expression(leaves, depth - 1));
  const counted = random.pick([
    'k = -2; k < 3; k++',
    'k = 0; k < i; k += 7',
    'k = i; k > 0; k >>= 1',
    'k = 1; k <= i; k *= 3',
  ]);
  const narrow = random.pick([
    `x.at(${expression(['i', 's'], 1)}) > s ? 1 : 0`,
    `float64(narrow(${expression(['i', 's'], 1)} + x.at(i)))`,
  ]);
  return `(x, [i]) => {
    const whole = (n) => n, narrow = (n) => n;
    let s = ${expression(['i'], 2)};
    for (let ${counted}) s ${random.pick(['=', '+=', '^='])} ${expression(['i', 'k', 's'], 2)};
    whole(s);
    return float64(${fill(random.pick(LAST_STEPS), () => expression(['i', 's'], 1))}) + (${narrow});
  }`;
}

/** JavaScript's results, or undefined where a float64 has not held a whole number exactly. */
function reference(code, data, narrow) {
  let exact = true;
  const whole = (n) => ((exact &&= Math.abs(n) <= 2 ** 52), n);
  const plain = code.replace(/const whole.*/, '');
  // oxlint-disable-next-line typescript/no-implied-eval -- the engine is the reference
  const run = new Function('whole', 'narrow', 'float64', 'int32', `return ${plain}`)(
    whole,
    narrow,
    Number,
    (n) => n | 0,
  );
  const x = { at: (i) => (i >= 0 && data[i]) || 0 };
  return Array.from({ length: LENGTH }, (_, i) => {
    exact = true;
    const value = run(x, [i]);
    return exact ? value : undefined;
  });
}

for (const device of DEVICES) {
  test(`random code with indices and counters gives JavaScript's results or is refused on ${device}`, async (t) => {
    let answered = 0;
    const last = device === 'cpu' ? LAST : FIRST + Math.ceil((LAST - FIRST) / 4);
    for (let seed = FIRST; seed <= last; seed++) {
      const random = seeded(seed);
      const dtype = random.pick(Object.keys(ARRAYS));
      const data = ARRAYS[dtype].from({ length: LENGTH }, () => random.int(-100, 100));
      const code = program(random);
      // A sum of a weak value and a narrow one has the narrow dtype, and wraps in it.
      const [expected, wrapped] = [(n) => n, (n) => data.constructor.of(n)[0]].map((narrow) =>
        reference(code, data, narrow),
      );
      try {
        const got = await rt.scope((s) =>
          s.call('Generate', [s.tensor(data, { device })], { shape: [LENGTH], code })[0].read(),
        );
        const wrong = expected.findIndex(
          (value, i) => value !== undefined && value !== got[i] && wrapped[i] !== got[i],
        );
        t.is(wrong, -1, `Seed ${seed}, ${dtype}: ${got[wrong]} is not ${expected[wrong]} in ${code}`);
        answered++;
      } catch (error) {
        if (error.code !== 'OUT_OF_RANGE') throw error;
      }
    }
    t.true(answered > (last - FIRST) / 3, `Only ${answered} programs gave a result.`);
  });
}
