// Weak values never wrap or truncate in silence. The engine's own JavaScript gives the expected values.
import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';

const LENGTH = 40;
// oxlint-disable-next-line typescript/no-implied-eval -- the engine is the reference
const engine = (code) => new Function(`return ${code}`)();

/** Expressions of an index `i`, whose values a float64 holds exactly. */
const AS_JAVASCRIPT = [
  '2 ** -i',
  'Math.pow(2.0, 3 - i)',
  '(i + 1) ** (i % 3) + 2 ** (i % 9)',
  'Math.floor((i + 24994997) / 5000)',
  'Math.ceil((i + 24994997) / 5000) + Math.trunc((-i - 24994997) / 5000)',
  'i + 2 ** 30 - Math.floor((i + 2 ** 30) / 7) * 7',
  'Math.floor(Math.floor((i + 2 ** 30) / 3) / 5) % 1000',
  '1 / Math.ceil((i - 20) / 64) > 0 ? 1 : 2',
  'Math.floor((i + 1) / (i % 2))',
  '(i + 50000) * (i + 50000) * 1000',
  '(i << 31) + (i << 33) + (1 << 31)',
  '(0xdeadbeef ^ i) >> 3',
  '~i >>> 0',
  '(i * 2654435761) >>> 0',
  '(i >>> 1) - 5',
  '((i - 9) >>> 0) ^ -1',
  '(Math.imul(i, 0x85ebca6b) + 0x9e3779b9) | 0',
  '(() => { const h = Math.imul(i, 0x85ebca6b); return ((h ^ (h >>> 16)) >>> 0) / 2 ** 32; })()',
  '(() => { let h = 0x811c9dc5; for (let k = 0; k < i; k++) h = Math.imul(h ^ k, 16777619); return h >>> 0; })()',
  '(() => { let h = i + 1; for (let k = 0; k < 50; k++) { h ^= h << 13; h ^= h >>> 17; h ^= h << 5; } return h; })()',
  '(() => { let h = 7; for (let k = 0; k < i; k++) h = (h * 31 + k) | 0; return h; })()',
  '(() => { let f = 1; for (let k = 1; k <= 15; k++) f *= k; return f + i; })()',
  '(() => { let n = i + 1999999999, s = 0; for (let k = 0; k < 10; k++) { s += n % 10; n = Math.floor(n / 10); } return s; })()',
  '(() => { const a = [1, 2]; const f = () => { a[0] = 9; return 0; }; return a[f()] + i; })()',
  '(() => { let a = [[1, 2]]; const f = () => { a = [[3, 4]]; return 0; }; return a[0][f()] + i; })()',
];

/** Code for a Generate over a uint8 `x` of 300 elements, and what it is refused with. The place is marked with §. */
const REFUSED = [
  ['(x, [i]) => x.at(§i + x.at(i))', 'OUT_OF_RANGE', /does not fit uint8.*int64\(/],
  ['(x) => { let s = 0; for (let k = -1; k <= 1; k++) s += §k * x.at(1 + k); return s; }', 'OUT_OF_RANGE', /uint8/],
  ['(x, [i]) => { let f = 1; for (let k = 1; k <= i; k++) §f *= k; return float32(f); }', 'OUT_OF_RANGE', /outgrows/],
  ['§(x, [i]) => (i + 50000) * 50000', 'OUT_OF_RANGE', /does not fit int32/],
  ['§(x, [i]) => (i + 50000) ** 2', 'OUT_OF_RANGE', /does not fit int32/],
  [
    '(x) => { let s = 0; for (let k = 3 + int32(x.at(0)); k > 1; §k = k % 2 ? 3 * k + 1 : k >> 1) s++; return s; }',
    'OUT_OF_RANGE',
    /cut short/,
  ],
  ['(x) => { let n = 0; for (let k = 0; k < 5; §k += int32(x.at(0))) n++; return n; }', 'OUT_OF_RANGE', /cut short/],
  ['(x) => { let n = 0; for (let k = x.at(0); k < 300; §k++) n++; return n; }', 'OUT_OF_RANGE', /cut short/],
  ['(x) => { let n = 0; §for (let k = 0; k < Infinity; k++) n++; return n; }', 'BAD_CODE', /never ends/],
  ['(x) => { let n = 0; §for (let k = 0; k < far; k++) n++; return n; }', 'BAD_CODE', /never ends/],
  [
    '(x) => { const v = [x.at(0), 1]; function swap(v) { const t = v[0]; v[0] = v[1]; §v[1] = t; } swap(v); return v[0]; }',
    'BAD_CODE',
    /copy/,
  ],
  [
    '(x) => { const v = [x.at(0)]; const twice = (v) => { for (let k = 0; k < 1; k++) if (v[k]) §v[k] *= 2; }; twice(v); return v[0]; }',
    'BAD_CODE',
    /copy/,
  ],
  ['(x) => { let a = { n: x.at(0) }; let b = a; §b.n = 0; return a.n; }', 'BAD_CODE', /copy/],
  ['(x) => { const rs = [{ n: x.at(0) }]; for (const r of rs) §r.n++; return rs[0].n; }', 'BAD_CODE', /copy/],
];

/** Code, then the dtype and the values of its first three results. */
const TYPED = [
  ['([i]) => 2 ** i', 'int32', [1, 2, 4]],
  ['([i]) => 2 ** (i + c)', 'int32', [8, 16, 32]],
  ['([i]) => 2 ** (i - c)', 'float32', [0.125, 0.25, 0.5]],
  ['([i]) => i * 2 ** -c', 'float32', [0, 0.125, 0.25]],
  ['([i]) => int32(i + 1) & (2 ** (c - 1) - 1)', 'int32', [1, 2, 3]],
  ['([i]) => int32(2 * i + 2) ** -1', 'float64', [1 / 2, 1 / 4, 1 / 6]],
  ['([i]) => i >>> 1', 'uint32', [0, 0, 1]],
  ['([i]) => Math.imul(i, 2 ** 30) + 2 ** 30', 'int32', [2 ** 30, -(2 ** 31), -(2 ** 30)]],
  ['([i]) => int8(i * 100)', 'int8', [0, 100, -56]],
  ['([i]) => int32(i * 2 ** 31)', 'int32', [0, -(2 ** 31), 0]],
  ['([i]) => uint32(i) ^ ~i', 'uint32', [2 ** 32 - 1, 2 ** 32 - 1, 2 ** 32 - 1]],
  ['([i]) => int64(i) | ((1 << 40) - 4)', 'int64', [2n ** 40n - 4n, 2n ** 40n - 3n, 2n ** 40n - 2n]],
  ['([i]) => int64(1) | (i << 32)', 'int64', [1n, 2n ** 32n + 1n, 2n ** 33n + 1n]],
  ['([i]) => int64(i << 40n)', 'int64', [0n, 2n ** 40n, 2n ** 41n]],
  [
    '([i]) => { let n = 0; for (let k = 0; k < Infinity; k++) { if (k > i) break; n++; } return n; }',
    'int32',
    [1, 2, 3],
  ],
  [
    '([i]) => { const next = (r) => { r.n++; return r; }; const r = { n: i }; return next(r).n * 10 + r.n; }',
    'int32',
    [10, 21, 32],
  ],
];

for (const device of DEVICES) {
  const generate = (inputs, config) => rt.call('Generate', inputs, config, { device })[0];

  for (const expression of AS_JAVASCRIPT) {
    test(`${expression} is as in JavaScript on ${device}`, async (t) => {
      const y = generate([], { shape: [LENGTH], code: `([i]) => float64(${expression})` });
      const reference = engine(`(i) => ${expression}`);
      t.deepEqual(
        await y.toArray(),
        Array.from({ length: LENGTH }, (_, i) => reference(i)),
      );
    });
  }

  for (const [marked, code, message] of REFUSED) {
    test(`${marked} is ${code} at the mark on ${device}`, async (t) => {
      const x = rt.zeros([300], { dtype: 'uint8', device });
      const config = { shape: [300], code: marked.replace('§', ''), constants: { far: Infinity } };
      const error = await t.throwsAsync(async () => generate([x], config).read(), { code, message });
      t.regex(error.message, new RegExp(`line 1, column ${marked.indexOf('§') + 1}\\b`));
    });
  }

  for (const [code, dtype, expected] of TYPED) {
    test(`${code} gives ${dtype} on ${device}`, async (t) => {
      const y = generate([], { shape: [3], code, constants: { c: 3 } });
      t.deepEqual([y.dtype, await y.toArray()], [dtype, expected]);
    });
  }

  test(`a quotient stays whole as a float32, and a fractional index truncates on ${device}`, async (t) => {
    const code = '(x, [i]) => { const n = i + 2 ** 30; return [n - Math.floor(n / 5000) * 5000, x.at(i + 1.9)]; }';
    const results = rt.call('Generate', [rt.tensor([5, 6, 7], { device })], { shape: [3], code });
    t.deepEqual(await Promise.all(results.map((y) => y.toArray())), [
      [1824, 1825, 1826],
      [6, 7, 0],
    ]);
  });

  test(`a weak count widens with the length of its axis on ${device}`, async (t) => {
    const config = { load: '(x) => x > 0 ? 2 ** 20 : 0', code: '(a, b) => a + b', store: '(n) => float64(n)' };
    const count = (length) => rt.call('Reduce', [rt.tensor(1, { device }).broadcastTo([length])], config)[0].toArray();
    t.deepEqual([await count(100), await count(5000)], [100 * 2 ** 20, 5000 * 2 ** 20]);
  });

  test(`a negative scalar argument is no exponent of an integer on ${device}`, async (t) => {
    const config = { shape: [2], code: '(n, [i]) => i * 2 ** n' };
    t.deepEqual(await generate([3], config).toArray(), [0, 8]);
    t.throws(() => generate([-1], config), { code: 'OUT_OF_RANGE', message: /float32\(2\) \*\* n/ });
  });
}

test('index arithmetic that the shapes bound has no checks on the GPU', async (t) => {
  const { wgslOf } = await import('opyard/gpu');
  const code = `(x, [i, j]) => {
    let sum = 0, count = 0;
    for (let k = 0; k < x.shape[0]; k++) for (let step = 1; step < x.shape[1]; step *= 2) {
      sum += x.at((i * x.shape[1] + j + k) % x.shape[0], j - step);
      count++;
    }
    return sum / count;
  }`;
  const [wgsl] = wgslOf(rt, () =>
    rt.call('Generate', [rt.zeros([50, 60], { device: 'gpu' })], { shape: [50, 60], code }),
  );
  t.notRegex(wgsl, /fail\(|int64/);
});
