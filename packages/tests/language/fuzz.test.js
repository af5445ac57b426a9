// Mutates kernel source at random. OPYARD_FUZZ_SECONDS=600 runs it for that long.
import test from 'ava';
import { OpyardError, createRuntime } from 'opyard';
import { seeded } from '../support/random.js';

const rt = await createRuntime({ devices: ['cpu'] });

const CORPUS = [
  ['Map', '(x, y) => { let s = 0; for (let k = 0; k < 4; k++) { if (k > y) break; s += x * k; } return [s, -y]; }'],
  [
    'Map',
    '(x, y) => { const f = ({ a, b }) => a > b ? [a, 1] : [2, b]; let [p, q] = f({ a: x, b: y }); p++; return p % q; }',
  ],
  [
    'Map',
    'function (x, y) { var t = [x, y, c]; t[int32(y) & 1] *= 2; for (const v of t) x = max(x, v); return x || y; }',
  ],
  [
    'Map',
    "(x, y) => { check(x !== c, 'no'); if (y) return uint8(x) << 3; else x = clip(y, 0, 300); return abs(x) ** 2; }",
  ],
  ['Generate', '(x, y, index) => x.at(index.with(0, index[0] - 1)) / x.shape[0] + y.atClamped(...index.slice(0)) * c'],
  ['Reduce', '(a, b) => b.v > a.v || b.i < a.i ? { ...b, v: a.v + b.v } : a'],
];
const FOLD = { load: '(x, y, i) => ({ v: x * y, i })', store: '(r) => [r.v, r.i]' };
const tokensOf = (code) => code.match(/[\w$]+|'.*?'|\.\.\.|=>|[-+*&|=<>!]+|\S/g);
const words = (text) => text.split(/\s+/);
const VALUES = words('x y c 0 1 2 -0 0.5 1e999 NaN 2147483648 9007199254740993 1n 18446744073709551616n true');
const OPERATORS = words('+ - * / % ** & | ^ << >> >>> < > <= === !== && ||');
const UNARY =
  words(`- ~ ! Math.round Math.clz32 bool int8 uint8 int64 uint64 float16 float64 complex64 real imag conj toBits
  fromBits sign round floor sqrt exp log abs isNaN square clz popcount`);
const BINARY = words('complex castLike hypot min floorDivide remainder truncDivide atan2 pow copysign Math.imul');
const STRAYS = [
  ...CORPUS.flatMap(([, code]) => tokensOf(code)),
  ...words(`null undefined '' \`t\` /r/ [] {} () ?? ?. ||= >>= in typeof void delete continue return async yield class switch
    try label: arguments __proto__ constructor length size rank Math Number`),
];
const DTYPES = ['bool', 'int8', 'uint16', 'int32', 'int64', 'uint64', 'float16', 'float32', 'float64', 'complex64'];
const SCALARS = [0, -1, 2.5, NaN, 1e300, 2n ** 70n, true];

/** Most edits keep the syntax whole, so that the result gets past the parser. */
function mutate(code, random) {
  const tokens = tokensOf(code);
  const header = tokens.indexOf(')');
  const placeOf = (fits) => random.pick([...tokens.keys()].filter((i) => i > header && fits(tokens[i])));
  const value = (token) => /^([xyabcks]|\d+)$/.test(token);
  const edits = [
    [value, () => random.pick(VALUES)],
    [value, (old) => `${random.pick(UNARY)}(${old})`],
    [value, (old) => `${random.pick(BINARY)}(${random.pick(VALUES)}, ${old})`],
    [value, (old) => `(${old} ${random.pick(OPERATORS)} ${random.pick(UNARY)}(${random.pick(VALUES)}))`],
    [(token) => OPERATORS.includes(token), () => random.pick(OPERATORS)],
    [Boolean, (old) => random.pick(['', random.pick(STRAYS), `${old} ${random.pick(STRAYS)}`])],
  ];
  for (let count = random.int(1, 3); count > 0; count--) {
    const [fits, edit] = random.pick(edits);
    const at = placeOf(fits);
    if (at) tokens[at] = edit(tokens[at]);
  }
  return tokens.join(' ');
}

test('mutated source compiles or is refused cleanly', (t) => {
  const until = Date.now() + 1000 * Number(process.env.OPYARD_FUZZ_SECONDS ?? 0);
  const outcomes = {};
  for (let seed = 0; seed < 500 || Date.now() < until; seed++) {
    const random = seeded(seed);
    const [name, original] = random.pick(CORPUS);
    const config = { code: mutate(original, random), constants: { c: random.pick(SCALARS) } };
    Object.assign(config, { Generate: { shape: [5] }, Reduce: FOLD }[name]);
    const inputs = [0, 1].map(() => rt.zeros([5], { dtype: random.pick(DTYPES) }));
    let outcome = 'compiled';
    try {
      // Every loop ends, but a mutated bound can make that take long.
      if (config.code.includes('for ( let') || config.code.includes('for ( var')) rt.infer(name, inputs, config);
      else inputs.push(...rt.call(name, inputs, config));
    } catch (error) {
      outcome = error.code;
      // A failure of the compiler itself would arrive wrapped, with the original as its cause.
      const clean = error instanceof OpyardError && (!error.cause || error.cause instanceof OpyardError);
      if (!clean || !['BAD_CODE', 'OUT_OF_RANGE'].includes(outcome))
        t.fail(`seed ${seed}: ${config.code}\n${error.cause?.stack ?? error.stack}`);
    }
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    for (const tensor of inputs) tensor.dispose();
  }
  t.log(outcomes);
  t.true(outcomes.compiled > 50);
});
