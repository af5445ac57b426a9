// Derived gradients, against central differences of the forward Function in float64.
import test from 'ava';
import { BufferArg, defineFunction, definePlugin, kernel } from 'opyard';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import '../support/steady-memory.js';

let count = 0;

/** Loads a Function whose portable kernel copies what `compute` gives, or that is one call of a primitive. */
function define(compute, inputs, outputs) {
  const name = `Derived${count++}`;
  const fn = defineFunction({
    name,
    inputs: ['...xs'],
    outputs: outputs.map((_, i) => `y${i}`),
    gradient: 'auto',
    infer: (xs) => outputs.map((shape) => ({ shape, dtype: xs[0].dtype })),
  });
  const calc = (args, results, context) =>
    typeof compute === 'function'
      ? [compute(context, ...args.all.map(({ tensor }) => tensor))]
          .flat()
          .forEach((y, i) => context.calc('Copy', [y], [results.at(i)]))
      : context.calc(compute[0], args, results, compute[1]);
  rt.use(definePlugin({ name, functions: [fn], kernels: [kernel(fn, 'any', { calc })] }));
  return name;
}

const map = (code, ...shapes) => ({
  compute: ['Map', { code }],
  inputs: shapes.length ? shapes : [[5]],
  outputs: [shapes[0] ?? [5]],
});
const rows = (signature, code, inputs, ...outputs) => ({
  compute: ['Vectorize', { signature, code }],
  inputs,
  outputs,
});
const generate = (code, shape, ...inputs) => ({ compute: ['Generate', { code, shape }], inputs, outputs: [shape] });
const reduce = (config, shape, ...inputs) => ({ compute: ['Reduce', config], inputs, outputs: [shape] });

const UNARY =
  'sqrt rsqrt cbrt exp exp2 expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfc lgamma abs floor';

/** Inputs are from 0.1 to 0.9. Those marked `gpu` also run there. */
const CASES = {
  ...Object.fromEntries(UNARY.split(' ').map((name) => [name, map(`(x) => ${name}(x)`)])),
  'acosh and a negative lgamma': map('(x) => acosh(x + 1) + lgamma(-3 - x)'),
  'operations of two': map(
    '(x, y) => atan2(x, y) * hypot(x, y) / pow(x, y) - (3 * x) % y + remainder(-x, y) + copysign(x, -y) + max(x, y) * min(x, 0.5)',
    [5],
    [5],
  ),
  'broadcast inputs': { ...map('(x, y, z) => x * y + exp(z) * x', [3, 4], [3, 1], []), gpu: true },
  'branches and early returns': map(
    '(x) => { if (x < 0.3) return x * x; let y = sin(x); if (x > 0.6) y *= x; return y; }',
    [9],
  ),
  'a loop of known turns': map('(x) => { let y = 1; for (let k = 0; k < 4; k++) y = y * x + k; return y; }'),
  'a loop that adds, for as long as the data says': map(
    '(x) => { let y = x; for (let k = 1; k < int32(x * 0 + 9); k++) { if (k > 6) break; if (k % 2) y += sin(k * x); else y -= x; } return y * y; }',
  ),
  'two outputs': { compute: ['Map', { code: '(x) => [x * x, exp(x)]' }], inputs: [[4]], outputs: [[4], [4]] },
  'a norm': {
    ...rows(
      '(n),(n),(n)->(n)',
      '(x, w, b) => { const c = x - x.mean(); return c * rsqrt(square(c).mean() + 0.01) * w + b; }',
      [[3, 6], [6], [6]],
      [3, 6],
    ),
    gpu: true,
  },
  'a softmax and its logarithm': rows(
    '(n)->(n),()',
    '(x) => { const top = x.max(), e = exp(x - top); return [e / e.sum(), top + log(e.sum())]; }',
    [[2, 5]],
    [2, 5],
    [2],
  ),
  'products, transposes and folds': rows(
    '(m,k),(k,n)->(n)',
    '(a, b) => dot(a, b).T.min({ axis: 1 }) + dot(a.sum({ axis: 0 }), b) * a.reshape([-1]).cumSum().mean()',
    [
      [2, 3, 4],
      [4, 5],
    ],
    [2, 5],
  ),
  'lookups in tiles': {
    ...rows(
      '(n)->(n),(2)',
      '(x) => [build([n], (i) => x.at(i - 1) * x.atClamped(i + 2) * x.at(0)) * x.at(1), x.topK(2)[0]]',
      [[2, 6]],
      [2, 6],
      [2, 2],
    ),
    gpu: true,
  },
  'a loop over a row': rows(
    '(n)->()',
    '(x) => { let s = 0; for (let i = 0; i < n; i++) s += x.at(i) * x.at(i + 1); return s; }',
    [[2, 5]],
    [2],
  ),
  'a filter': {
    ...generate(
      '(x, w, [i, j]) => { let s = 0; for (let a = 0; a < w.shape[0]; a++) for (let b = 0; b < w.shape[1]; b++) s += w.at(a, b) * x.atClamped(i + a - 1, j + b); return tanh(s); }',
      [3, 4],
      [3, 4],
      [3, 2],
    ),
    gpu: true,
  },
  'reads out of range': generate('(x, [i]) => x.at(2 * i - 1) * x.at(i)', [4], [5]),
  'a sum of products': reduce(
    { axis: 0, load: '(x, y, i) => x * y * (i + 1)', code: '(a, b) => a + b' },
    [4],
    [3, 4],
    [4],
  ),
  'a record of sums': reduce(
    {
      axis: 1,
      load: '(x) => ({ s: x, q: x * x })',
      code: '(a, b) => ({ s: a.s + b.s, q: a.q + b.q })',
      store: '({ s, q }) => s / sqrt(q)',
    },
    [3],
    [3, 4],
  ),
  'an extreme': { ...reduce({ axis: [0, 2], code: '(a, b) => (a > b ? a : b)' }, [3], [2, 3, 4]), gpu: true },
  ...Object.fromEntries(
    ['add', 'max'].map((combine) => [
      `scattering by ${combine}`,
      {
        compute: [
          'Accumulate',
          {
            shape: [2],
            combine,
            code: '(x, w) => [{ at: int32(x * 3), value: x * w }, { at: 0, value: w * w }, { at: 1, value: sin(x) / 9 }]',
          },
        ],
        inputs: [[2, 6], [6]],
        outputs: [[2]],
      },
    ]),
  ),
  'views, and calls of other Functions': {
    compute: ({ call }, x, y) =>
      call('Relu', [call('Multiply', [x.T.slice([1, null]), call('Softmax', [y])[0].broadcastTo([2, 4])])[0]])[0].sum({
        axis: 0,
      }),
    inputs: [[4, 3], [4]],
    outputs: [[4]],
    gpu: true,
  },
  'a tensor that is written in parts': {
    compute({ calc, empty }, x) {
      const y = empty([6], x.dtype);
      calc('Exp', [x], [y.slice([0, 4])]);
      calc('Square', [x], [y.slice([2, 6])]);
      return y;
    },
    inputs: [[4]],
    outputs: [[6]],
  },
};

for (const [title, { compute, inputs, outputs, gpu }] of Object.entries(CASES)) {
  for (const device of gpu ? DEVICES : ['cpu']) {
    test.serial(`the derived gradient of ${title} is right on ${device}`, (t) =>
      rt.scope(async (scope) => {
        const [name, random] = [define(compute, inputs, outputs), seeded(count)];
        const draw = (shape) =>
          Array.from({ length: shape.reduce((a, b) => a * b, 1) }, () => Math.fround(0.1 + 0.8 * random()));
        const [xs, weights] = [inputs.map(draw), outputs.map(draw)];
        const made = (all, shapes, options) =>
          all.map((data, i) => scope.tensor(data, { shape: shapes[i], ...options }));
        async function loss(i, k, step) {
          const ys = scope.call(name, made(xs.with(i, xs[i].with(k, xs[i][k] + step)), inputs, { dtype: 'float64' }));
          const values = await Promise.all(ys.map((y) => y.read()));
          return values.reduce((sum, y, j) => y.reduce((total, value, at) => total + value * weights[j][at], sum), 0);
        }
        const [dtype, tolerance] = device === 'cpu' ? ['float64', 1e-6] : ['float32', 1e-4];
        const gradients = scope.call(
          `${name}Grad`,
          made([...weights, ...xs], [...outputs, ...inputs], { dtype, device }),
        );
        for (const [i, gradient] of gradients.entries()) {
          t.deepEqual(gradient.shape, inputs[i]);
          for (const [k, found] of (await gradient.read()).entries()) {
            const wanted = ((await loss(i, k, 1e-6)) - (await loss(i, k, -1e-6))) / 2e-6;
            t.true(
              Math.abs(found - wanted) <= tolerance * (1 + Math.abs(wanted)),
              `input ${i}, element ${k}: ${found}, not ${wanted}`,
            );
          }
        }
      }),
    );
  }
}

async function gradientsOf({ compute, inputs, outputs }, ...args) {
  const name = define(compute, inputs, outputs);
  return Promise.all(
    rt
      .call(
        `${name}Grad`,
        args.map((arg) => (Array.isArray(arg) ? rt.tensor(arg) : arg)),
      )
      .map((gradient) => gradient.toArray()),
  );
}

test.serial('tied extremes share equally', async (t) => {
  t.deepEqual(await gradientsOf(reduce({ code: '(a, b) => max(a, b)', keepDims: true }, [1], [4]), [6], [2, 1, 2, 2]), [
    [2, 0, 2, 2],
  ]);
  t.deepEqual(await gradientsOf(rows('(n)->()', '(x) => x.min()', [[1, 3]], [1]), [4], [[1, 5, 1]]), [[[2, 0, 2]]]);
  t.deepEqual(await gradientsOf(map('(x, y) => max(x, y)', [2], [2]), [2, 2], [1, 3], [1, 2]), [
    [1, 2],
    [1, 0],
  ]);
});

test.serial('a side that is not taken gives no NaN', async (t) => {
  t.deepEqual(await gradientsOf(map('(x) => (x > 20 ? x : log1p(exp(x)))', [2]), [1, 1], [1000, 0]), [[1, 0.5]]);
  t.deepEqual(await gradientsOf(map('(x) => where(x > 0, sqrt(x), 0)', [2]), [1, 1], [-1, 4]), [[0, 0.25]]);
});

test.serial('one tensor as two inputs gets each part, and what is no float gets zeros', async (t) => {
  const [x, n] = [rt.tensor([1, 2]), rt.tensor([3, 4], { dtype: 'int8' })];
  t.deepEqual(await gradientsOf(map('(x, y, n, s) => x * y * y * n * s', [2]), [1, 1], x, x, n, 2), [
    [6, 32],
    [12, 64],
    [0, 0],
    0,
  ]);
});

const REFUSED = {
  set: [rows('(n)->(n)', '(x) => {\n x.set(0, x.at(1));\n return x; }', [[2]], [2]), 2],
  'a loop that multiplies': [
    map('(x) => { let y = x;\n\n for (let k = 0; k < int32(x); k++) y *= x;\n return y; }', [2]),
    3,
  ],
  bits: [map('(x) =>\n fromBits(toBits(x) + 1)', [2]), 2],
  'bits that pass through a loop': [
    map('(x) => { let b = toBits(x); for (let k = 0; k < int32(x); k++) b += 1;\n return fromBits(b); }', [2]),
    2,
  ],
  'a product': [reduce({ code: '(a, b) => a * b', axis: [] }, [2], [2]), 1],
  Scan: [{ compute: ['Scan', { axis: 0, code: '(a, b) => a + b' }], outputs: [[2]] }, 1],
  Tiles: [{ compute: ['Tiles', { shape: [2], tile: [2], code: '(x, [i]) => x.tile([i], [2])' }], outputs: [[2]] }, 1],
};

for (const [what, [given, line]] of Object.entries(REFUSED)) {
  test.serial(`a gradient through ${what} is BAD_CODE at its line`, async (t) => {
    const error = await t.throwsAsync(gradientsOf(given, [1, 1], [1, 2]), {
      code: 'BAD_CODE',
      message: /No gradient can be derived/,
    });
    t.is(error.line, line);
  });
}

test.serial("a derived gradient is listed, checks its arguments, and gives way to a plug-in's own", async (t) => {
  const name = define(['Map', { code: '(x) => x * x' }], [[1]], [[1]]);
  t.like(rt.describe(`${name}Grad`), { inputs: ['dy0', '...xs'], outputs: ['...dxs'] });
  t.is(rt.describe(name).gradient, `${name}Grad`);
  t.true(rt.functions().includes(`${name}Grad`));
  const x = rt.tensor([3]);
  t.throws(() => rt.call(`${name}Grad`, [rt.tensor([1, 1]), x]), { code: 'SHAPE_MISMATCH', message: /dy0/ });
  const own = defineFunction({ name: `${name}Grad`, inputs: ['dy', 'x'], outputs: ['dx'], infer: ([dy]) => [dy] });
  const plugin = definePlugin({
    name: 'own',
    functions: [own],
    kernels: [kernel(own, 'any', { calc: (inputs, outputs, { calc }) => calc('Add', inputs, outputs) })],
  });
  rt.use(plugin);
  t.deepEqual(await rt.call(own.name, [x, x])[0].toArray(), [6]);
  rt.unuse(plugin);
  t.deepEqual(await rt.call(own.name, [x, x])[0].toArray(), [18]);
});

/** Loads a Function of one input and one output like it, with these kernels for itself and others. */
function withKernel(calc, { functions = [], kernels = [], inputs = ['x'] } = {}) {
  const name = `Derived${count++}`;
  const fn = defineFunction({
    name,
    inputs,
    outputs: ['y'],
    gradient: 'auto',
    infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  });
  rt.use(definePlugin({ name, functions: [fn, ...functions], kernels: [kernel(fn, 'any', { calc }), ...kernels] }));
  return `${name}Grad`;
}

const UNSEEN = {
  'a view as integers': [
    ([x], [y], { calc }) => calc('Copy', [x.tensor.view({ dtype: 'uint32' })], [y.tensor.view({ dtype: 'uint32' })]),
    /a view of float32 as uint32/,
  ],
  'bits that pass between calls': [
    (x, y, { calc }) => calc('MedianFilter', x, y, { radius: 1 }),
    /'fromBits' of what 'toBits' gave/,
  ],
  'a read on the host': [([x], y, { calc }) => calc('Multiply', [x, x.array('cpu')[0]], y), /on the host/],
  'a write on the host after a call': [
    ([x], y, { calc, call, tensor }) => {
      const factor = tensor([2, 2]);
      const [twice] = call('Multiply', [x, factor]);
      factor.write([3, 3]);
      calc('Multiply', [twice, factor], y);
    },
    /on the host/,
  ],
  'a Function with no gradient': [
    ([x], [y], { calc }) => calc('Solve', [x.tensor.broadcastTo([2, 2]), x], [y]),
    /Solve, which has no gradient/,
  ],
};

for (const [what, [calc, message]] of Object.entries(UNSEEN)) {
  test.serial(`a gradient through ${what} is refused, and leaves its input usable`, async (t) => {
    const x = rt.tensor([1, 2]);
    t.throws(() => rt.call(withKernel(calc), [x, x]), { code: 'BAD_CODE', message });
    t.deepEqual(await x.toArray(), [1, 2]);
  });
}

test.serial('a complex input is refused', (t) => {
  const x = rt.zeros([2], { dtype: 'complex64' });
  t.throws(() => rt.call('ExpGrad', [x, x]), { code: 'DTYPE_MISMATCH', message: /complex/ });
});

test.serial("outputs that are added to count every term, and a nested kernel's output starts as zeros", async (t) => {
  const Thrice = defineFunction({ name: 'Thrice', inputs: ['x'], outputs: ['y'], infer: ([x]) => [x] });
  const adding = (y) => [new BufferArg(y.tensor, 'add')];
  const thrice = kernel(Thrice, 'any', { calc: ([x], [y], { calc }) => calc('Multiply', [x, 3], adding(y)) });
  const name = withKernel(
    ([x], [y], { calc }) => {
      calc('Exp', [x], [y]);
      calc(Thrice, [x], [y]);
      calc('Square', [x], adding(y));
    },
    { functions: [Thrice], kernels: [thrice] },
  );
  const dx = rt.tensor([100, 200]);
  rt.calc(name, [rt.tensor([1, 2]), rt.tensor([4, 5])], [new BufferArg(dx, 'add')]);
  t.deepEqual(await dx.toArray(), [111, 226]);
});

for (const device of DEVICES) {
  test.serial(`a derived gradient replays, takes empty tensors, and frees its temporaries on ${device}`, async (t) => {
    const name = withKernel(
      ([x, , w], [y], { calc, call }) => {
        const [top] = call('Max', [call('Multiply', [x, w])[0]], { axis: 1, keepDims: true });
        calc('Copy', [top], [y.tensor.slice(null, [0, 1])]);
        calc('Square', [x.tensor.slice(null, [0, 1])], [y.tensor.slice(null, [1, 2])]);
      },
      { inputs: ['x', 'unused?', 'w?'] },
    );
    const [dy, x, w, none] = [[[1, 10]], [[3, 4]], [2, 1], []].map((data) => rt.tensor(data, { device }));
    const valuesOf = (all) => Promise.all(all.map((each) => each.toArray()));
    const step = rt.record(() => rt.call(name, [dy, x, null, w]));
    t.deepEqual(await valuesOf(step.result), [[[62, 0]], [], [3, 0]]);
    x.write([1, 5]);
    step.replay();
    step.replay();
    t.deepEqual(await valuesOf(step.result), [[[20, 1]], [], [0, 5]]);
    step.dispose();
    const [empty, before] = [none.reshape([0, 2]), rt.memory()[device].tensors];
    await rt.scope(async (scope) => {
      t.deepEqual(await valuesOf(scope.call(name, [empty, empty, null, w])), [[], [], [0, 0]]);
      scope.call(name, [dy, x, null, w]);
    });
    t.is(rt.memory()[device].tensors, before);
  });
}
