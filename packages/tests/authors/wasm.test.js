// Hand-written WebAssembly, as a plug-in writes it.
import test from 'ava';
import { createRuntime } from 'opyard';
import { add, addressOf, i64, lane, load, mul, op, prepare, select, shuffle, v128, wasmOf } from 'opyard/cpu';
import handWritten from '../../../examples/plugins/hand-written.js';

const rt = await createRuntime({ devices: ['cpu'], threads: 3, plugins: [handWritten] });
const cpu = rt.device('cpu');
const ONE_TASK = { addresses: ['y'], words: {}, tasks: 1, work: 1 };

/** The first word that a kernel stores. */
async function stored(launch) {
  const y = rt.zeros([1], { dtype: 'int32' });
  prepare(cpu, { ...ONE_TASK, ...launch })(addressOf(y));
  return (await y.read())[0];
}

test.serial('a kernel runs all of its tasks, on threads', async (t) => {
  for (const [Type, dtype] of [
    [Float32Array, 'float32'],
    [Float64Array, 'float64'],
  ]) {
    const values = Type.from({ length: 3_000_003 }, (_, i) => (i % 101) - 50);
    const x = rt.tensor(values, { dtype });
    const config = { coefficients: [2, -3, 5] };
    t.is(rt.explain('Polynomial', [x], config).kernel, 'wasm');
    for (let round = 0; round < 3; round++) {
      const y = await rt.call('Polynomial', [x], config)[0].read();
      t.is(
        values.findIndex((v, i) => y[i] !== 2 * v * v - 3 * v + 5),
        -1,
      );
    }
  }
});

test.serial('code is compiled once for each variant, and a closure is never mistaken for another', async (t) => {
  let built = 0;
  function emit(fn, { nested }) {
    built++;
    fn.store('i32.store', fn.word('y'), Object.is(nested[0], -0) ? 9 : String(nested[0]).length + nested.length);
  }
  const results = [];
  for (const nested of [['a,b'], ['a', 'b'], [0], [-0], ['a,b'], [0]])
    results.push(await stored({ emit, variant: { nested } }));
  t.deepEqual([results, built], [[4, 3, 2, 9, 4, 2], 4]);

  for (const captured of [5, 6])
    t.is(await stored({ emit: (fn) => fn.store('i32.store', fn.word('y'), captured) }), captured);

  const copy = (fn) => fn.store('i32.store', fn.word('y'), fn.word('a'));
  t.is(await stored({ emit: copy, words: { a: 1, b: 2 } }), 1);
  t.is(await stored({ emit: copy, words: { b: 3, a: 4 } }), 4);
});

const vector = v128(new Int32Array(4));
const MISTAKES = [
  [() => op('f32x4.add', vector, 1), /f32x4.add takes \(v128, v128\), not \(v128, i32\)/],
  [() => op('i32.add', 1), /takes \(i32, i32\), not \(i32\)/],
  [() => op('i32.eqz', 1, undefined), /takes \(i32\), not \(i32, undefined\)/],
  [() => op('f32x4.splat', 1), /takes \(f32\), not \(i32\)/],
  [() => mul(2, 0.5), /not \(i32, 0.5\)/],
  [() => op('f32x4.addd', vector, vector), /no instruction 'f32x4.addd'.*f32x4.add/],
  [() => op('i32.load', 0), /built by load\(\)/],
  [() => lane('f64x2.extract_lane', 2, vector), /a lane from 0 to 1, not 2/],
  [() => load('i32.load', i64(0n)), /takes \(i32\), not \(i64\)/],
  [() => load('i32.load', 0, -4), /an offset/],
  [() => shuffle(vector, vector, [0, 1, 2, 8]), /shuffle takes/],
  [() => select(vector, 1, 2), /a condition must be i32, not v128/],
  [() => select(add(1, 1), vector, 2), /must be v128, not i32/],
  [(fn) => fn.set(fn.let(0), vector), /new value must be i32, not v128/],
  [(fn) => fn.set(add(1, 2), 0), /only a local/],
  [(fn) => fn.store('v128.store', 0, 1), /takes \(i32, v128\), not \(i32, i32\)/],
  [(fn) => fn.store('v128.store32_lane', 0, vector), /a lane from 0 to 3/],
  [(fn) => fn.if(vector, () => {}), /a condition must be i32/],
  [(fn) => fn.word('yy'), /no word named 'yy'/],
];

test('a mistake is reported as the function is built, with its cause', (t) => {
  for (const [emit, message] of MISTAKES)
    t.throws(() => prepare(cpu, { ...ONE_TASK, emit }), { code: 'BAD_CODE', message });
  const emit = () => {};
  t.throws(() => prepare(cpu, { ...ONE_TASK, emit, variant: new Map() }), { message: /only plain data/ });
  t.throws(() => prepare(cpu, { ...ONE_TASK, emit, tasks: 0.5 }), { code: 'BAD_ARGUMENT' });
  t.throws(() => prepare(cpu, { ...ONE_TASK, emit })(), { message: /takes 1 addresses, not 0/ });
});

test('wasmOf prints a kernel in the text format', (t) => {
  function emit(fn) {
    fn.for(fn.from, fn.to, 1, (task) =>
      fn.if(
        task,
        () => fn.store('i64.store', fn.word('y'), i64(-(2n ** 40n)), 8),
        () => fn.store('v128.store32_lane', fn.word('y'), v128(Int32Array.of(1, 2, 3, -1)), 0, 3),
      ),
    );
  }
  const y = rt.zeros([4], { dtype: 'int32' });
  const expected = `(module
  (import "env" "memory" (memory 1 65536 shared))
  (func (export "run") (param $arguments i32) (param $from i32) (param $to i32) (param $scratch i32)
    (local $4 i32) (local $5 i32) (local $y i32)
    (local.set $y (i32.load (local.get $arguments)))
    (local.set $4 (local.get $from))
    (local.set $5 (local.get $to))
    (if
      (i32.lt_u (local.get $4) (local.get $5))
      (then
        (loop
          (if
            (local.get $4)
            (then
              (i64.store offset=8 (local.get $y) (i64.const -1099511627776)))
            (else
              (v128.store32_lane 3 (local.get $y) (v128.const i32x4 0x1 0x2 0x3 0xffffffff))))
          (local.set $4 (i32.add (local.get $4) (i32.const 1)))
          (br_if 0 (i32.lt_u (local.get $4) (local.get $5))))))))
`;
  t.deepEqual(
    wasmOf(rt, () => prepare(cpu, { ...ONE_TASK, emit })(addressOf(y))),
    [expected],
  );
});

test('wasmOf gives each module of generated and built-in kernels once', (t) => {
  const x = rt.zeros([16, 16], { dtype: 'float64' });
  const texts = wasmOf(rt, () => [1, 2].forEach(() => (rt.call('Sqrt', [x]), rt.call('MatMul', [x, x]))));
  t.deepEqual(
    texts.map((text) => text.includes('f64x2.sqrt')),
    [true, false],
  );
});
