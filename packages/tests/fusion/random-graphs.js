// Seeded programs of calls, for holding a fused recording to the same calls made one by one.
import { seeded } from '../support/random.js';

const DTYPES = ['float32', 'float32', 'float32', 'float16', 'float64', 'int32', 'int8', 'uint8', 'int64'];
const SHAPES = [[4, 6], [2, 3, 4], [12, 12], [5, 1, 8], [24], [3, 700]];
const isFloat = ({ dtype }) => dtype.startsWith('float');

/** The outside tensors of a program, and values for them. With `folds` these are whole, so that sums are exact in any order. */
export function outsideOf(seed, folds) {
  const random = seeded(seed);
  const { pick } = random;
  const shape = pick(SHAPES);
  const specs = [shape, shape, shape.slice(-1), [shape.at(-1), shape.at(-1) > 100 ? 4 : shape.at(-1)]].map((each) => ({
    shape: each,
    dtype: pick(folds ? ['float32', 'float32', 'float32', 'int32', 'float64'] : DTYPES),
  }));
  const valuesFor = (spec) =>
    Array.from({ length: spec.shape.reduce((a, b) => a * b) }, () => {
      const value = (spec.dtype === 'uint8' ? 0 : -3) + 7 * random();
      return isFloat(spec) && !folds ? value : Math.floor(value);
    });
  return { specs, values: () => specs.map(valuesFor) };
}

/** Makes the calls of a program on its outside tensors, and returns some of what it made. */
export function program(rt, seed, folds, outside) {
  const random = seeded(seed + 1);
  const below = (count) => Math.floor(random() * count);
  const { pick } = random;
  const call = (...args) => rt.call(...args)[0];
  const all = outside.slice(0, 3).reverse();
  const recent = () => all.at(-1 - Math.floor(random() ** 3 * all.length));
  const broadcasts = (x, shape) =>
    x.shape.length <= shape.length && x.shape.every((n, i) => n === 1 || n === shape.at(i - x.shape.length));

  function viewOf(x) {
    const axis = below(x.shape.length);
    const sliced = (range) => x.slice(...x.shape.slice(0, axis).map(() => null), range);
    if (x.shape.length === 0 || random() < 0.6) return x;
    return pick([
      () => x.T,
      () => x.reshape([-1]),
      () => x.reshape(x.shape.toReversed()),
      () => sliced([null, null, -1]),
      () => sliced([null, null, 2]),
      () => sliced([x.shape[axis] >> 1, null]),
      () => sliced(0),
    ])();
  }
  /** Something that broadcasts to the shape of x. */
  const mateOf = (x) => {
    const mates = [...all, ...all.map(viewOf)].filter((each) => broadcasts(each, x.shape));
    return random() < 0.2 || mates.length === 0 ? pick([2, 3, 1]) : pick(mates);
  };
  const same = (x) => call('Cast', [mateOrSelf(x)], { dtype: x.dtype });
  const mateOrSelf = (x) => ((mate) => (typeof mate === 'number' ? x : mate))(mateOf(x));
  const { device } = outside[0];

  const moves = [
    (x) => call(pick(['Add', 'Subtract', 'Maximum', 'Multiply']), [x, mateOf(x)]),
    (x) => call(pick(['Add', 'Minimum']), [mateOf(x), x]),
    (x) => call(pick(isFloat(x) && !folds ? ['Tanh', 'Sin', 'Negative'] : ['Abs', 'Negative']), [x]),
    (x) => call('Where', [call('Less', [x, mateOf(x)]), x, mateOrSelf(x)]),
    (x) => call('Cast', [x], { dtype: pick(folds ? ['float32', 'int32'] : DTYPES) }),
    (x) => call('Add', [x.broadcastTo([2, ...x.shape].slice(-Math.max(3, x.shape.length))), 1]),
    (x) => call('Add', [x, call('Abs', [rt.tensor([below(3)], { dtype: x.dtype, device }).reshape([])])]),
    (x) => {
      const code = '(x, y) => { let z = x; if (x > k) z = x - k; return [z, y + k]; }';
      const [first, second] = rt.call('Map', [x, mateOrSelf(x)], { code, constants: { k: below(3) } });
      all.push(second);
      return first;
    },
    (x) =>
      call('Generate', [x], {
        shape: x.shape,
        code: `(x, at) => x.at(at) + ${x.shape.length > 0 ? 'x.at(at.with(0, at[0] - 1))' : 1}`,
      }),
    (x) => (rt.calc('Add', [x, same(x)], [x]), x),
    (x) => (rt.calc('Negative', [same(x).broadcastTo(x.shape)], [x], {}, { mode: pick(['add', 'assign']) }), x),
    (x) => (x.shape.length > 0 && rt.calc('Abs', [x.slice([null, null, -1])], [x]), x),
  ];
  const folding = (x) => {
    const config = { axis: x.shape.length > 0 ? pick([-1, -1, 0]) : undefined, keepDims: random() < 0.8 };
    return call(pick(['Sum', 'Max']), [x], config);
  };
  const product = (x) => (x.shape.at(-1) === outside[3].shape[0] ? call('MatMul', [x, outside[3]]) : x);
  const centred = (x) =>
    call('Subtract', [
      x,
      call(pick(['Min', 'Sum']), [x], { axis: x.shape.length > 0 ? -1 : undefined, keepDims: true }),
    ]);
  if (folds) moves.push(folding, folding, folding, product, product, centred, centred);

  for (let i = 3 + below(8); i > 0; i--) all.push(pick(moves)(viewOf(recent())));
  return random() < 0.5 ? [all.at(-1)] : [all.at(-1), pick(all)];
}
