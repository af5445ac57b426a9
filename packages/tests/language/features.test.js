import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';

const X = [-2.5, 0, 1, 3, 7.25];

/** Real functions, so that JavaScript itself says what they mean. All their results are exact in float32. */
const AS_JAVASCRIPT = {
  'const, let and if': (x) => {
    const twice = 2 * x;
    let y = 1;
    if (twice > 4) y = twice;
    else if (x < 0) y -= x;
    return y;
  },
  'early returns': (x) => {
    if (x < 0) return 1;
    if (x > 2) {
      if (x > 5) return x;
      x *= 4;
    }
    return x + 0.5;
  },
  'a bound known only at run time, with break and continue': (x) => {
    let sum = 0;
    for (let k = 0; k < x * 2; k++) {
      if (k % 3 === 1) continue;
      if (k > 9) break;
      sum += k * x;
    }
    return sum;
  },
  'a return from nested loops': (x) => {
    for (let i = 4; i > 0; i--) for (let j = 0; j <= i; j += 2) if (i * j < x && j > 0) return 10 * i + j + x;
    return x;
  },
  'a counter that outlives its loop': (x) => {
    let k;
    for (k = 0; k < 6; k++) if (k >= x) break;
    return k + x;
  },
  'records and spread': (x) => {
    let r = { low: x, inner: { high: 2 } };
    if (x > 0) r = { ...r, low: -x };
    r.inner.high *= x;
    const { low, inner } = r;
    return low + inner.high;
  },
  'arrays, with any index': (x) => {
    const counts = [1, 2, 4];
    counts[x > 0 ? 2 : 0] += x;
    let [sum, weight] = [0, 1];
    for (const count of counts) [sum, weight] = [sum + weight * count, weight * 2];
    for (let k = 0; k < counts.length; k++) sum += counts[k];
    return sum;
  },
  'indices with effects, which happen once and first': (x) => {
    const rows = [
      [1, 2],
      [4, 8],
    ];
    let [i, j] = [0, 0];
    rows[i++][j++] += x;
    rows[i][j] = --j + x;
    rows[i--][j++]++;
    rows[i][j--] &&= 3;
    return i + 2 * j + 4 * rows[0][0] + 32 * rows[0][1] + 256 * rows[1][0] + 2048 * rows[1][1];
  },
  'inner functions and closures': (x) => {
    let calls = 0;
    const twice = (f, y) => f(f(y));
    function step(y) {
      calls++;
      return y + x;
    }
    return twice(step, 1) * (x > 0 && step(0) > 2 ? calls : -calls);
  },
  'Math, and % with the sign of the dividend': (x) =>
    Math.round(x) + Math.max(x, 1, -x) + (x % 2) + Math.abs(x) ** 3 + Math.floor(Math.PI),
  'logic that gives its operands': (x) => (x && 2 * x) || 9,
  'a hundred and fifty early returns': `(x) => { ${Array.from({ length: 150 }, (_, i) => `if (x * 20 < ${i}) return x + ${i};`).join(' ')} return 0; }`,
  'minified code': `function(t){for(var n=0,r={a:t},e=0;e<3;e++)t>e?n+=t:r={a:n},t<0&&(n-=1);for(var e=9;e>7;e--)n||=5;return n+r.a+e*(!0?t:1/0)}`,
  // oxlint-disable-next-line typescript/unbound-method -- only its text is used
  'a method': {
    code(x) {
      return x + 1;
    },
  }.code,
};

/** Code, the dtype and values of its inputs, then those of its result. */
const TYPED = [
  ['(x) => x + 1', 'uint8', [255], 'uint8', [0]],
  ['(x) => +(x > 0) + +(x > 1) + +true', 'uint8', [0, 2], 'int32', [1, 3]],
  ['(x) => x * 0.5', 'int32', [3], 'float64', [1.5]],
  ['(x) => x / 2', 'int8', [3], 'float64', [1.5]],
  ['(x) => x * (4 / 2)', 'int32', [3], 'float64', [6]],
  ['(x) => x * 0.1', 'float64', [3], 'float64', [3 * 0.1]],
  ['(x) => x + 1e-4', 'float16', [1], 'float16', [1]],
  ['(x) => x > 0 ? 1 : 2', 'float64', [1, -1], 'int32', [1, 2]],
  ['(x) => x > 0 ? 0.5 : 2', 'float64', [1, -1], 'float32', [0.5, 2]],
  ['(x) => x + (x > 0 ? 0.1 : 2)', 'float64', [1, -1], 'float64', [1.1, 1]],
  ['(x) => { let y = 0; y += x; y = y + float32(0.5); return y; }', 'int8', [100], 'float32', [100.5]],
  ['(x) => { let r = { n: x }; if (x > 1) r.n = int16(300); return r.n; }', 'uint8', [1, 2], 'int16', [1, 300]],
  ['(x) => { let a = { n: x }; let b = a; b.n = 0; return a.n + b.n; }', 'int8', [5], 'int8', [5]],
  ['(x) => int8(x)', 'float32', [300, -1e9, NaN, -1.9], 'int8', [127, -128, 0, -1]],
  ['(x) => [x % 3, remainder(x, 3), floorDivide(x, 3)][1]', 'int32', [-7], 'int32', [2]],
  ['(x) => x < -1 || x === 300', 'uint8', [255, 44], 'bool', [false, false]],
  ['(x) => Math.where(greater(x, 1), x, notEqual(x, 0))', 'int8', [5, -5, 0], 'int8', [5, 1, 0]],
  [
    '(x) => x > 99.9999999 && 101.0000001 >= x && x !== 1e-50',
    'uint8',
    [99, 100, 101, 102],
    'bool',
    [false, true, true, false],
  ],
  ['(x) => x >>> 28', 'int32', [-1], 'uint32', [15]],
  ['(x) => x * 0x100000001n', 'int64', [3n], 'int64', [0x300000003n]],
  ['(x) => x * 3n ** 35n', 'int64', [1n], 'int64', [3n ** 35n]],
  ['(x) => x * 2 ** 60', 'int32', [1], 'float64', [2 ** 60]],
  ['(x) => fromBits(toBits(x) + 1)', 'float32', [1], 'float32', [1 + 2 ** -23]],
  ['(x) => imag(complex(x, 2) ** 2)', 'float32', [3], 'float32', [12]],
  ['(x) => { let n = 0; for (let k = x; k <= 255; k++) n++; return n; }', 'uint8', [250], 'int32', [6]],
  ['(x) => { let n = 0; for (let k = 0; k < 5; k += x) n++; return n; }', 'int32', [2], 'int32', [3]],
];

for (const device of DEVICES) {
  const tensor = (data, dtype) => rt.tensor(data, { device, dtype });
  const call = (name, inputs, config) => Promise.all(rt.call(name, inputs, config, { device }).map((y) => y.toArray()));

  for (const [feature, code] of Object.entries(AS_JAVASCRIPT)) {
    test(`kernel code has ${feature} on ${device}`, async (t) => {
      // oxlint-disable-next-line typescript/no-implied-eval -- the engine is the reference for text too
      const reference = typeof code === 'string' ? new Function(`return ${code}`)() : code;
      t.deepEqual(await call('Map', [tensor(X)], { code }), [X.map((x) => reference(x))]);
    });
  }

  for (const [code, from, data, to, expected] of TYPED) {
    test(`${code} takes ${from} to ${to} on ${device}`, async (t) => {
      const [y] = rt.call('Map', [tensor(data, from)], { code });
      t.deepEqual([y.dtype, await y.toArray()], [to, expected]);
    });
  }

  test(`helpers are generic, and an array gives several outputs on ${device}`, async (t) => {
    const code = { kernel: 'return [twice(input1), twice(input2)];', functions: 'const twice = (v) => v + v;' };
    t.deepEqual(await call('Map', [tensor([200], 'uint8'), tensor([200.5])], { code }), [[144], [401]]);
  });

  test(`constants and scalars take new values and new kinds on ${device}`, async (t) => {
    const run = (a, b) => call('Map', [tensor([3], 'int32'), b], { code: '(x, b) => x * a + b', constants: { a } });
    t.deepEqual(await Promise.all([run(2, 1), run(5, -1), run(0.5, true)]), [[[7]], [[14]], [[2.5]]]);
    t.throws(() => run(2 ** 31, 0), { code: 'OUT_OF_RANGE' });
  });

  test(`a power of a whole constant is exact past 2^53 on ${device}`, async (t) => {
    const config = { code: '(x) => x * c ** 35', constants: { c: 3 } };
    t.deepEqual(await call('Map', [tensor([1n])], config), [[3n ** 35n]]);
  });

  test(`check fails only where it is reached on ${device}`, async (t) => {
    const code = "(x) => { if (x < 100) check(x > 0 && x < 10, 'x must be a digit'); return x; }";
    t.deepEqual(await call('Map', [tensor([1, 200, 9])], { code }), [[1, 200, 9]]);
    const failing = async () => call('Map', [tensor([1, 20, 9])], { code });
    await t.throwsAsync(failing, { code: 'OUT_OF_RANGE', message: /x must be a digit/ });
  });

  test(`every load is bounded on ${device}`, async (t) => {
    const x = tensor([1, 2, 3, 4]).slice([1, 3]);
    const indices = tensor([-1n, 0n, 1n, 2n, 2n ** 32n, -(2n ** 63n)]);
    const code = '(x, indices, [i]) => [x.at(indices.at(i)), x.atClamped(indices.at(i))]';
    const [zeroed, clamped] = await call('Generate', [x, indices], { shape: [6], code });
    t.deepEqual(zeroed, [0, 2, 3, 0, 0, 0]);
    t.deepEqual(clamped, [2, 2, 3, 3, 3, 2]);
  });

  test(`one stencil serves any rank on ${device}`, async (t) => {
    const code = (x, index) => {
      let sum = x.size / x.shape[0];
      for (let k = 0; k < index.length; k++) sum += x.at(index.with(k, index[k] + 1));
      return sum;
    };
    const x = tensor([1, 2, 4, 8]);
    t.deepEqual(await call('Generate', [x], { shape: [4], code }), [[3, 5, 9, 1]]);
    const [y] = rt.call('Generate', [x.reshape([2, 1, 2])], { shape: [2, 1, 2], code });
    t.deepEqual(await y.read(), Float32Array.of(8, 10, 10, 2));
  });

  test(`the floor of a quotient of indices is exact on ${device}`, async (t) => {
    const code = '([i, n]) => floor((i * (n + 1)) / (n + 1)) === i';
    const [y] = rt.call('Generate', [], { shape: [200, 200], code }, { device });
    t.true((await y.read()).every(Boolean));
  });

  test(`an index made by division is exact past 2^24 on ${device}`, async (t) => {
    const code = `(x, [i]) => {
      const far = i + 2 ** 30, half = Math.floor(far / 2);
      return [x.at(2 * half - 2 ** 30), int32(far / 3), half * 2 === far];
    }`;
    t.deepEqual(await call('Generate', [tensor([5, 6, 7, 8])], { shape: [4], code }), [
      [5, 5, 7, 7],
      [357913941, 357913941, 357913942, 357913942],
      [true, false, true, false],
    ]);
  });

  test(`a fold loads, combines records and stores on ${device}`, async (t) => {
    const config = {
      load: '(x, weight, index) => ({ best: x * weight, index })',
      code: '(a, b) => b.best > a.best ? b : a',
      store: '({ best, index }) => [index, best]',
      identity: { best: -Infinity, index: -1 },
    };
    const x = tensor([3, 9, 4, 9], 'int8');
    t.deepEqual(await call('Reduce', [x, 2], config), [1, 18]);
    t.deepEqual(await call('Scan', [x, 1], { ...config, axis: 0, exclusive: true }), [
      [-1, 0, 1, 1],
      [-128, 3, 9, 9],
    ]);
  });

  test(`no name is special on ${device}`, async (t) => {
    const code = `(constructor, __proto__) => {
      const fn = { __proto__, toString: 2, prototype: 3 }, vec4 = 4, f32 = 5, $ = 6, _ = 7, größe = 8, main = 9;
      let loop = constructor, uniforms = fn.__proto__;
      function select(struct) { return struct + hasOwnProperty; }
      check(true, '"); } @compute fn main() { //');
      return select(loop + uniforms + fn.toString + fn.prototype + vec4 + f32 + $ + _ + größe + main);
    }`;
    t.deepEqual(await call('Map', [tensor([100]), tensor([1])], { code, constants: { hasOwnProperty: 1000 } }), [
      [1145],
    ]);
  });
}
