import test from 'ava';
import { createRuntime } from 'opyard';

const rt = await createRuntime({ devices: ['cpu'] });
const spec = (...shape) => ({ shape, dtype: 'float32' });
const vectorize = (config) => rt.infer('Vectorize', [spec(7, 5), spec(7, 6)], { signature: '(n),(m)->(n)', ...config });
const tiles = (config) => rt.infer('Tiles', [spec(9, 9)], { shape: [9, 9], tile: [2, 4], sizes: { B: 4 }, ...config });

/** A message that names these shapes, in any order, where a length is written by its name or by its value. */
function naming(...shapes) {
  const lengths = { n: '(n|5)', m: '(m|6)', B: '(B|4)' };
  const pattern = (shape) => shape.map((length) => lengths[length] ?? length).join(', ?');
  return new RegExp(`^${shapes.map((shape) => `(?=.*[[(]${pattern(shape)}[\\])])`).join('')}`);
}

/** Each is the third line of a function of x[n] and y[m]. */
const IN_VECTORIZE = [
  ['const t = x + y;', naming(['n'], ['m'])],
  ['const t = zeros([2, 3]) * zeros([4, 3]);', naming([2, 3], [4, 3])],
  ['const t = where(x > 0, y, 0);', naming(['n'], ['m'])],
  ['const t = dot(x, y);', naming(['n'], ['m'])],
  ['const t = dot(zeros([2, 3]), zeros([2, 4]));', naming([2, 3], [2, 4])],
  ['const t = dot(zeros([2, 2, 2]), zeros([2]));', /axes/],
  ['const t = zeros([2, 3]).reshape([4]);', naming([2, 3], [4])],
  ['let t = zeros([2]); t = zeros([3]);', naming([2], [3])],
  ['let t = x; t += zeros([2, n]);', naming(['n'], [2, 'n'])],
  ['const t = x.at(0) > 0 ? x : y;', naming(['n'], ['m'])],
  ['if (x > 0) x = -x;', /where/],
  ['x = x > 0 ? x : 0;', /where/],
  ['const t = x > 0 && x < 1;', /&/],
  ['const t = x > 0 || x < 1;', /\|/],
  ['for (let i = 0; i < x; i++) y = -y;', /tile|scalar/],
  ['const t = zeros([1, 1, 1, 1, 2]);', /4|four/],
  ['const t = zeros([int32(x.at(0))]);', /length/],
  ['for (let i = 1; i < n; i++) x += arange(i).sum();', /length/],
  ['const t = zeros([2.5]);', /length/],
  ['const t = zeros([-1]);', /length/],
  [`const t = zeros([2], 'float');`, /float/],
  ['const t = x.topK(int32(y.at(0)));', /compile/],
  ['const t = zeros([2]).topK(3);', /3/],
  ['const t = x.sum({ axis: int32(y.at(0)) });', /compile/],
  ['const t = x.sum({ axis: 1 });', /axis/i],
  ['const t = x.sum({ keepdims: true });', /keepDims/],
  ['const t = x.summ();', /Did you mean .*'sum'/],
  ['const t = x.at(0, 0);', /ind/],
  ['const t = x.at(y.at(0));', /integer|whole/],
  ['const t = x[0];', /at\(/],
  ['x.set(0, y);', /tile|scalar|number/],
  ['x.set(1);', /set/],
  ['const t = build([2], (i) => x);', /tile|scalar|number/],
  ['const t = x + [1, 2];', /array/],
  ['let count = 0; x = build([n], (i) => { count += 1; return count; });', /count/],
  ['x = build([n], (i) => { y.set(0, 1); return i; });', /\by\b/],
  ['let seen = 0; x += x.reduce((a, b) => { seen = a; return a + b; });', /seen/],
  ['let seen = 0; x = x.scan((a, b) => { seen = a; return a + b; });', /seen/],
];

/** Each is the third line of a function of x[9,9] and the corner [i, j]. */
const IN_TILES = [
  ['const t = x.tile([i], [2, B]);', /2|two/],
  ['const t = x.tile([i, j], [2, 2, B]);', /ax[ei]s/],
  ['const t = x.tile([i, j], [2, x.shape[1]]);', /compile|length/],
  ['const t = x.tile([i, j], [2, j]);', /compile|length/],
  ['const t = x.tile([i, j], [2, B]) + x.tile([i, j], [B, 2]);', naming([2, 'B'], ['B', 2])],
];

function testMistakes(name, infer, head, tail, mistakes) {
  for (const [line, message] of mistakes) {
    test(`${line} is BAD_CODE at its line in ${name}`, (t) => {
      const code = `${head} => {\n  const unused = 0;\n  ${line}\n  return ${tail};\n}`;
      const error = t.throws(() => infer({ code }), { code: 'BAD_CODE' });
      t.is(error.line, 3);
      // Without the call's own shapes before it, and the line of code after it.
      t.regex(error.message.split('\n')[0].replace(/^\w+\(.*?\)( on \w+)?: /, ''), message);
    });
  }
}

testMistakes('Vectorize', vectorize, '(x, y)', 'x', IN_VECTORIZE);
testMistakes('Tiles', tiles, '(x, [i, j])', '0', IN_TILES);

test('a result of another shape than its output is BAD_CODE, with both shapes', (t) => {
  const reasonOf = (infer) => t.throws(infer, { code: 'BAD_CODE' }).message.replace(/^\w+\(.*?\)( on \w+)?: /, '');
  t.regex(
    reasonOf(() => vectorize({ code: '(x, y) => y' })),
    naming(['n'], ['m']),
  );
  t.regex(
    reasonOf(() => tiles({ code: '(x, corner) => zeros([3, B])' })),
    naming([3, 'B'], [2, 'B']),
  );
});

test('an array is several outputs, and no tile', (t) => {
  t.throws(() => vectorize({ signature: '(n),(m)->(2)', code: '(x, y) => [1, 2]' }), { code: 'BAD_CODE' });
  t.throws(() => vectorize({ signature: '(n),(m)->(n),(m)', code: '(x, y) => x' }), { code: 'BAD_CODE' });
});

test('a length may not come from constants', (t) => {
  t.throws(() => vectorize({ constants: { c: 2 }, code: '(x, y) => x + zeros([c]).sum()' }), {
    code: 'BAD_CODE',
    message: /sizes/,
  });
});

const BAD_CONFIGS = {
  'a signature without an arrow': [vectorize, { signature: '(n),(m)' }],
  'a signature with a stray bracket': [vectorize, { signature: '(n),(m->(n)' }],
  'a length that nothing gives': [vectorize, { signature: '(n),(m)->(k)' }],
  'a signature of five axes': [vectorize, { signature: '(n),(m)->(1,1,1,1,n)' }],
  'a fractional size': [vectorize, { sizes: { k: 1.5 } }],
  'a tile of another rank than the shape': [tiles, { tile: [2] }],
  'a tile with a length of 0': [tiles, { tile: [0, 2] }],
  'a shape without a tile': [tiles, { tile: undefined }],
  'grids that differ': [tiles, { shape: undefined, tile: undefined, shapes: [[4], [4]], tiles: [[2], [1]] }],
  'fewer tiles than shapes': [tiles, { shape: undefined, tile: undefined, shapes: [[4], [4]], tiles: [[2]] }],
};

for (const [what, [infer, given]] of Object.entries(BAD_CONFIGS)) {
  const config = Object(given);
  test(`${what} is refused as a mistake in the config`, (t) => {
    const code = config.shapes ? '(x, y) => [0, 0]' : '(x, y) => 0';
    t.regex(t.throws(() => infer({ code, ...config })).code, /^(BAD_CONFIG|BAD_ARGUMENT|SHAPE_MISMATCH)$/);
  });
}

test('a signature has a part for each input', (t) => {
  t.throws(() => vectorize({ signature: '(n)->(n)', code: '(x) => x' }), { name: 'OpyardError', message: /signature/ });
});
