// What kernel code tells its author: printed lines, the values of a failed check, reads out of range, and names in WGSL.
import test from 'ava';
import { wgslOf } from 'opyard/gpu';
import { DEVICES, rt } from '../support/runtime.js';

/** The lines that a call prints, sorted. */
async function printedBy(...call) {
  const [lines, { log }] = [[], console];
  console.log = (line) => lines.push(line);
  try {
    rt.call(...call);
    await rt.sync();
  } finally {
    console.log = log;
  }
  return lines.sort((a, b) => (a < b ? -1 : 1));
}

for (const device of DEVICES) {
  const tensor = (data, options) => rt.tensor(data, { ...options, device });

  test.serial(`print shows text and numbers of every kind on ${device}`, async (t) => {
    const code = `(x, [i]) => { if (i !== 1) print('at "%d"', [i], { v: x.at(i) }, int64(i) - 2n ** 60n, float64(0.1), i > 0); return 0; }`;
    t.deepEqual(await printedBy('Generate', [tensor([0.1, 2, -Infinity])], { shape: [3], code }), [
      'at "%d" [0] { v: 0.1 } -1152921504606846976 0.1 false',
      'at "%d" [2] { v: -Infinity } -1152921504606846974 0.1 true',
    ]);
  });

  test.serial(`print shows the start of a tile once for each row on ${device}`, async (t) => {
    const x = rt.call('Arange', [], { stop: 200 }, { device })[0].reshape([2, 100]);
    const config = { signature: '(n)->()', code: '(x) => { print(x, x.max()); return 0; }' };
    t.deepEqual(await printedBy('Vectorize', [x], config), [
      'tile [n] (0, 1, 2, 3, ...) 99',
      'tile [n] (100, 101, 102, 103, ...) 199',
    ]);
  });

  test.serial(`a launch prints a bounded number of lines on ${device}`, async (t) => {
    const lines = await printedBy(
      'Generate',
      [],
      { shape: [300_000], code: '([i]) => { print(i); return 0; }' },
      { device },
    );
    t.is(lines.length, 33);
    t.regex(lines[0], /at most 32 lines/);
  });

  test.serial(`a failed check shows its values on ${device}`, async (t) => {
    const x = tensor(Array.from({ length: 200_000 }, (_, i) => (i === 150_001 ? -2.5 : 1)));
    const code = "(x, [i]) => { check(x.at(i) > 0, 'element {} is not positive:', i, x.at(i)); return 0; }";
    const call = async () => rt.call('Generate', [x], { shape: x.shape, code })[0].read();
    await t.throwsAsync(call, { code: 'OUT_OF_RANGE', message: /element 150001 is not positive: -2\.5/ });
  });

  test.serial(`with strict, a read out of range is an error at its line on ${device}`, async (t) => {
    const x = tensor([[1, 2, 3]]);
    const run = async (name, config) => rt.call(name, [x], { ...config, strict: true })[0].toArray();
    const message = /The index \[0, 3\] is outside the shape \[1, 3\]\. \(code, line 2/;
    await t.throwsAsync(run('Generate', { shape: [3], code: '(x, [i]) =>\n x.at(0, i + 1)' }), {
      code: 'OUT_OF_RANGE',
      message,
    });
    await t.throwsAsync(run('Vectorize', { signature: '(m,n)->()', code: '(x) =>\n x.at(0, n)' }), { message });
    t.deepEqual(
      await run('Generate', { shape: [3], code: '(x, [i]) => (i < 2 ? x.at(0, i + 1) : x.atClamped(0, 9))' }),
      [2, 3, 3],
    );
  });
}

test.serial("WGSL has the author's names and lines, whatever those names are", async (t) => {
  const x = rt.tensor([1, 2], { device: 'gpu' });
  const code = '(x) => {\n  const scaled = x * 3;\n  const __é$ = scaled + x, loop = __é$ * x;\n  return loop;\n}';
  let y;
  const [text] = wgslOf(rt, () => ([y] = rt.call('Map', [x], { code })));
  t.regex(text, /\/\/ line 2\n\s*let scaled_r\d+ = [^]*\/\/ line 3\n[^]*let loop_r\d+ = /);
  t.deepEqual(await y.toArray(), [4, 16]);
});
