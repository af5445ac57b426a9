// Random calls. Each recipe gets a generator, the way to make inputs and the way to call, and gives the outputs.
// It runs once on tensors and once on chunked arrays, with the same random numbers.

const INTEGERS = ['uint8', 'int16', 'int32', 'int64'];
const REALS = [...INTEGERS, 'uint16', 'float32', 'float32', 'float64'];
const BORDERS = ['nearest', 'reflect', 'constant'];

const shapeOf = (random, rank = random.int(1, 3)) =>
  Array.from({ length: rank }, () => random.int(...{ 1: [30, 200], 2: [7, 30], 3: [3, 12] }[rank]));
const someOf = (random, shape) => [...shape.keys()].filter(() => random() < 0.6);
/** A shape that broadcasts to another. */
const thinned = (random, shape) => shape.map((length) => (random() < 0.5 ? 1 : length)).slice(random.int(0, 1));
const overAxes = (random, shape) => ({
  axis: random.pick([undefined, someOf(random, shape), random.int(-shape.length, shape.length - 1)]),
  keepDims: random() < 0.5,
});
const alongAxis = (random, shape) => ({
  axis: random() < 0.2 ? undefined : random.int(-shape.length, shape.length - 1),
  exclusive: random() < 0.5,
  reverse: random() < 0.5,
});

/** Composes maps of the form `x => scale * x + shift`, which is associative and not commutative. */
const AFFINE = {
  load: '(x, at) => ({ scale: int32(x) | 1, shift: int32(x) * 3 + int32(at) })',
  code: '(a, b) => ({ scale: a.scale * b.scale, shift: a.shift * b.scale + b.shift })',
  store: '(r) => [r.scale, r.shift]',
};

function filterOf(random, shape) {
  const border = random.pick(BORDERS);
  const radius = shape.map(() => random.int(0, 2));
  const sigma = shape.map(() => random.pick([0, 0.4, 0.9]));
  return random.pick([
    ['GaussianBlur', { sigma, border }],
    ['GaussianBlur', { sigma: 0.6, border }],
    ['DifferenceOfGaussians', { sigma1: 0.3, sigma2: sigma, border }],
    ...['MeanFilter', 'MinimumFilter', 'MaximumFilter', 'TopHat'].map((name) => [name, { radius, border }]),
    ['MaximumFilter', { radius: radius.with(0, shape[0] + 2), border }],
    ['MedianFilter', { radius: radius.map((each) => each % 2), border }],
    ['Sobel', { axis: random.pick([undefined, 0, -1]), border }],
    ['Laplace', { border }],
  ]);
}

/** `rounds` marks those whose float sums are added in another order. All others must give the same bits. */
export const RECIPES = {
  'elementwise chains': {
    make(random, input, call) {
      const shape = shapeOf(random);
      const [x, y] = [input(shape, random.pick(REALS)), input(thinned(random, shape), random.pick(REALS))];
      const [sum] = call(random.pick(['Add', 'Multiply', 'Maximum']), [x, y]);
      const [low, high] = call('Map', [sum, 3n], { code: '(x, k) => [x - k, x * far]', constants: { far: -Infinity } });
      return [...call('Where', [...call('Greater', [x, 40]), low, 7]), high];
    },
  },
  filters: {
    make(random, input, call) {
      const shape = shapeOf(random);
      const [name, config] = filterOf(random, shape);
      return call(name, [input(shape, random.pick(REALS))], config);
    },
  },
  'chains of filters': {
    make(random, input, call) {
      const shape = shapeOf(random, random.int(1, 2));
      const x = input(shape, random.pick(['uint8', 'float32']));
      const [[first, config], [second, other]] = [filterOf(random, shape), filterOf(random, shape)];
      const [detail] = call('Subtract', [x, ...call(first, [x], config)]);
      const weights = input(
        shape.map(() => random.int(1, 4)),
        'float32',
      );
      return call('Convolve', [...call(second, [detail], other), weights], { border: random.pick(BORDERS) });
    },
  },
  reductions: {
    rounds: true,
    make(random, input, call) {
      const shape = shapeOf(random);
      const names = ['Sum', 'Mean', 'Min', 'Max', 'All', 'Any', 'ArgMin', 'ArgMax', 'Var', 'Std', 'Norm', 'LogSumExp'];
      return call(random.pick(names), [input(shape, random.pick([...REALS, 'float16']))], overAxes(random, shape));
    },
  },
  'products, and sums of other dtypes': {
    rounds: true,
    make(random, input, call) {
      const shape = shapeOf(random);
      const odd = input(shape, 'int64', () => 2 * random.int(-3, 3) + 1);
      const x = input(shape, random.pick(['complex128', 'bool', 'bfloat16']), () => random.int(0, 1));
      return [
        ...call('Prod', [odd], overAxes(random, shape)),
        ...call(random.pick(['Sum', 'Mean']), [x], overAxes(random, shape)),
      ];
    },
  },
  'a combiner that is not commutative': {
    make(random, input, call) {
      const shape = shapeOf(random);
      return call('Reduce', [input(shape, random.pick(INTEGERS))], { ...AFFINE, ...overAxes(random, shape) });
    },
  },
  'a Reduce in every form of code': {
    make(random, input, call) {
      const shape = shapeOf(random, 2);
      const inputs = [input(shape, 'int32'), input([shape[1]], 'int16'), input([shape[1]], 'int32')];
      return call('Reduce', inputs, {
        axis: 0,
        stored: 1,
        commutative: random() < 0.5,
        constants: { gain: 3 },
        load: {
          kernel: 'return [twice(input1) * gain, { count: 1, last: input3, top: most(input1, input2) }];',
          functions: 'const twice = (x) => x + x;',
        },
        code: {
          kernel: `const [a, b] = [input1[1], input2[1]];
            return [input1[0] + input2[0], { count: a.count + b.count, last: most(a.last, b.last), top: most(a.top, b.top) }];`,
          functions: 'function most(a, b) { return a > b ? a : b; }',
        },
        store([sum, { count, last, top }], bias) {
          return [sum + bias, this.float32(top) * count, last];
        },
      });
    },
  },
  'a reduction between elementwise calls': {
    rounds: true,
    make(random, input, call) {
      const shape = shapeOf(random);
      const x = input(shape, 'float32');
      const [mean] = call('Mean', call('Square', [x]), { ...overAxes(random, shape), keepDims: true });
      return call('Divide', [x, ...call('Add', [mean, 1])]);
    },
  },
  scans: {
    rounds: true,
    make(random, input, call) {
      const shape = shapeOf(random);
      const x = input(shape, random.pick(REALS));
      return call(random.pick(['CumSum', 'CumSum', 'CumMin', 'CumMax']), [x], alongAxis(random, shape));
    },
  },
  'a Scan that is not commutative, under a filter': {
    make(random, input, call) {
      const shape = shapeOf(random);
      const config = { ...AFFINE, ...alongAxis(random, shape), identity: { scale: 3, shift: 5 } };
      const [scale, shift] = call('Scan', [input(shape, 'int32')], config);
      return [shift, ...call('MaximumFilter', [scale], { radius: 1 })];
    },
  },
  'rows: Vectorize, Sort and Softmax': {
    rounds: true,
    make(random, input, call) {
      const shape = shapeOf(random, random.int(2, 3));
      const [x, w] = [input(shape, 'float32'), input(shape.slice(-1), 'float32')];
      const rows = { signature: '(n),(n)->(n),()', code: '(x, w) => [x * w - x.max(), x.min()]' };
      const axis = random.int(-shape.length, shape.length - 1);
      return random() < 0.5
        ? call('Vectorize', [x, w], rows)
        : call(random.pick(['Sort', 'ArgSort', 'Softmax']), [x], { axis });
    },
  },
  Accumulate: {
    rounds: true,
    make(random, input, call) {
      const shape = shapeOf(random);
      const inputs = [input(shape, random.pick(['int32', 'float32'])), input(shape, 'uint8'), input([5], 'int32')];
      const code = '(x, key, table) => ({ at: [key % 7, table.at(key % 5) % 3], value: x })';
      return call('Accumulate', inputs, {
        shape: [6, 3],
        tables: 1,
        code,
        combine: random.pick(['add', 'min', 'max']),
      });
    },
  },
  Transpose: {
    make(random, input, call) {
      const side = random.int(5, 11);
      const x = input([side, side, side], random.pick([...REALS, 'complex64']));
      const [turned] = call('Transpose', [x], { axes: random.pick([undefined, [1, 2, 0], [0, 2, 1]]) });
      return call('Subtract', [turned, x]);
    },
  },
  MatMul: {
    rounds: true,
    make(random, input, call) {
      const [m, k, n] = [random.int(2, 14), random.pick([5, 20, 90]), random.int(2, 14)];
      const [transposeA, transposeB, dtype] = [
        random() < 0.5,
        random() < 0.5,
        random.pick(['float32', 'int32', 'float16']),
      ];
      const [a, b] = [transposeA ? [k, m] : [m, k], transposeB ? [n, k] : [k, n]];
      const shapes = random.pick([
        [a, b],
        [a, b],
        [
          [2, ...a],
          [1, ...b],
        ],
        [[k], b],
        [[3, ...a], [k]],
        [[k], [k]],
      ]);
      const [x, y] = shapes.map((shape) => input(shape, dtype, () => random.int(0, 9)));
      return call('MatMul', [x, y], { transposeA, transposeB });
    },
  },
  'histograms and thresholds': {
    make(random, input, call) {
      const x = input(shapeOf(random), random.pick(['uint8', 'int8', 'float32', 'float64']));
      const config = { bins: random.int(1, 20), range: random.pick([undefined, [10, 70.5]]) };
      return random() < 0.5 ? call('Histogram', [x], config) : call('Greater', [x, ...call('OtsuThreshold', [x])]);
    },
  },
  Label: {
    make(random, input, call) {
      const [shape, density] = [shapeOf(random), random.pick([0.1, 0.3, 0.55, 0.9])];
      const mask = input(shape, random.pick(['bool', 'float32']), () => Number(random() < density));
      return call('Label', [mask], { connectivity: random.int(1, shape.length) });
    },
  },
  LabelStatistics: {
    rounds: true,
    make(random, input, call) {
      const shape = shapeOf(random);
      const labels = input(shape, random.pick(INTEGERS), () => Math.max(0, random.int(-6, 9)));
      return call('LabelStatistics', [labels, input(shape, random.pick([...REALS, 'bool']))], { count: 11 });
    },
  },
};
