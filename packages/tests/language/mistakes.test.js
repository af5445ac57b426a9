import test from 'ava';
import { createRuntime } from 'opyard';

const rt = await createRuntime({ devices: ['cpu'] });
const compile = (code, name = 'Map', config = {}) =>
  rt.infer(name, [{ shape: [2], dtype: 'float32' }], { code, ...config });

/** The place of each mistake is marked with §. */
const MISTAKES = [
  ['(x) => x +§* 2', /Unexpected token/],
  ['§x + 1', /must be a function/],
  ['(x) => §sqr(x)', /'sqr' is not defined\. Did you mean 'sqrt'/],
  ['(x) => §Math.tahn(x)', /Did you mean .*'Math\.tanh'/],
  ['(value) => {\n  const y = 2;\n  return y * §valeu;\n}', /Did you mean 'value'/],
  ['(x) => x * §scale', /pass values as inputs or in 'constants'/],
  ['(x) => ({ best: x }).§bets', /Did you mean 'best'/],
  ['(x) => { let r = { best: x }; r.§bets = 1; return x; }', /Did you mean 'best'/],
  ['(x, §y) => x', /no value for this/],
  ['(x) => §exp(x, 2)', /takes 1 argument, not 2/],
  ['(x) => §x | 0', /not defined for float32\. Cast it to an integer/],
  ["(x) => x + §'1'", /A number belongs here, not a string/],
  ['(x) => { §while (x > 0) x--; return x; }', /Use a counted loop/],
  ['(x) => { §for (;;) x++; return x; }', /A loop declares a counter/],
  ['(x) => { for (let k = 0; k < 3; k++) §k--; return x; }', /counter 'k' cannot be changed/],
  ['(x) => { const y = 1; §y = x; return y; }', /Declare a variable with let/],
  ['(x) => { function f(y) { return §f(y); } return f(x); }', /no recursion/],
  ['§(x) => { if (x > 0) return 1; }', /return a value on every path/],
  ['(x) => (§x > 0 ? { a: x } : { b: x }).a', /must have the same fields/],
  ['§(x) => ({ a: x })', /must be a number or an array of numbers/],
  ['(x) => §[1, 2][2]', /has no item 2/],
  ['(x) => §check(x > 0)', /check\(condition, 'message'\)/],
  // Nothing of the host can be named.
  ['(x) => §globalThis.process.exit(1)', /'globalThis' is not defined/],
  ['(x) => x.§constructor', /has no 'constructor'/],
  ['(x) => ({}).§__proto__', /has no '__proto__'/],
  ["(x) => §Math.constructor('return 1')", /not defined/],
  ['(x) => §toString(x)', /not defined/],
  ['(x) => §upperHalf(x)', /not defined/],
  ["(x) => §import('node:fs')", /cannot have this import expression/],
  ['(x) => this.§x', /'this' has no 'x'/],
  ['(x) => §new Array(x)', /cannot have this new expression/],
  ['§(x) => x), ((y) => y', /must be a function/],
];

for (const [marked, message] of MISTAKES) {
  test(`${marked.replaceAll('\n', '')} is BAD_CODE at the mark`, (t) => {
    const code = marked.replace('§', '');
    const before = marked.split('§')[0].split('\n');
    const [line, column] = [before.length, before.at(-1).length + 1];
    const error = t.throws(() => compile(code), { code: 'BAD_CODE', message });
    t.like(error, { line, column });
    t.true(error.message.endsWith(`\n  ${code.split('\n')[line - 1]}\n  ${' '.repeat(column - 1)}^`));
  });
}

test('a mistake names the piece of code that it is in', (t) => {
  const code = { kernel: 'return f(input1);', functions: 'function f(a) {\n  return a + b;\n}' };
  t.throws(() => compile(code), { code: 'BAD_CODE', message: /functions, line 2, column 14/ });
  t.throws(() => compile('(a, b) => a', 'Reduce', { store: '(r) => r.x' }), { message: /store, line 1, column 10/ });
  t.throws(() => compile('(x, [i]) => x[i]', 'Generate', { shape: [2] }), { message: /with at\(\.\.\.\)/ });
});

test('a literal that its dtype cannot hold is OUT_OF_RANGE, with its place', (t) => {
  const error = t.throws(() => compile('(x) => 2 * (uint8(x) + 300)'), { message: /300 does not fit uint8/ });
  t.like(error, { code: 'OUT_OF_RANGE', line: 1, column: 13 });
});

test("a real function's free variable is BAD_CODE", (t) => {
  const factor = 2;
  t.throws(() => compile((x) => x * factor), { code: 'BAD_CODE', message: /'factor' is not defined/ });
});

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');
const body = (statements) => `(x) => { ${statements}\nreturn x; }`;
const doubling = (first) =>
  body(`const f0 = ${first};${lines(40, (i) => `const f${i + 1} = (y) => f${i}(f${i}(y));`)} f40(x);`);

const TOO_MUCH = {
  'long source': `(x) => x${' '.repeat(100_000)}`,
  'nested brackets': `(x) => ${'['.repeat(20_000)}x${']'.repeat(20_000)}`,
  'a long chain of operators': `(x) => x${' + x'.repeat(20_000)}`,
  'helpers that double': doubling('(y) => y * y'),
  'helpers that double and emit nothing': doubling(`(y) => { ${'1 + 1;'.repeat(5000)} return y; }`),
  'deep helpers': body(`const f0 = (y) => y;${lines(100, (i) => `const f${i + 1} = (y) => f${i}(y);`)} f100(x);`),
  'arrays that double': body(`const a0 = [x];${lines(50, (i) => `const a${i + 1} = [...a${i}, ...a${i}];`)}`),
  'records that double': body(`let a0 = x;${lines(50, (i) => `const a${i + 1} = { p: a${i}, q: a${i} };`)}`),
  'loops over arrays that multiply': body(`${lines(30, (i) => `for (const k${i} of [1, 2, 3])`)} x++;`),
  'countless checks': body(lines(300, (i) => `check(x > ${i}, '${i}');`)),
  'deep loops': body(`${lines(30, (i) => `for (let k${i} = 0; k${i} < x; k${i}++)`)} x++;`),
  'types that keep changing': body(
    `${lines(50, (i) => `let v${i} = 0;`)}${lines(49, (i) => `v${i} = v${i + 1};`)} v49 = x;`,
  ),
};

for (const [what, code] of Object.entries(TOO_MUCH)) {
  test(`LIMIT stops ${what}`, (t) => {
    t.throws(() => compile(code), { code: 'LIMIT' });
  });
}

test('a number that squares itself stays cheap', async (t) => {
  const code = `(x) => { const a0 = 3n;${lines(60, (i) => `const a${i + 1} = a${i} * a${i};`)} return x + a60; }`;
  t.deepEqual(await rt.call('Map', [rt.tensor([1])], { code })[0].toArray(), [Infinity]);
});
