import test from 'ava';
import { holds } from '../support/holds.js';
import { fold, placesOf } from '../support/plain-loops.js';
import { seeded } from '../support/random.js';
import { LAYOUTS, runtimeWith, sample, stridesOf } from './samples.js';

const [alone, rt] = await Promise.all([1, 3].map(runtimeWith));

// Between them they take every strategy, several segments, partial vectors and partial tiles.
const SHAPES = [
  [200_003],
  [421, 389],
  [50_001, 2],
  [40_001, 3],
  [3, 40_001],
  [20_001, 5],
  [9001, 16],
  [2100, 67],
  [128, 1024],
  [13, 211, 47],
  [150, 301, 3],
  [3, 5, 1100, 7],
];
const DTYPES = ['float32', 'float32', 'float64', 'int8', 'uint8', 'int16', 'uint16', 'int32', 'int64'];
const ROUNDS = Number(process.env.OPYARD_ROUNDS ?? 2);

/** Runs `check` on each shape, with dtypes and layouts drawn at random. The values are small and whole, so all is exact. */
async function sweep(seed, check) {
  const random = seeded(seed);
  for (let round = 0; round < ROUNDS; round++) {
    for (const shape of SHAPES) {
      const spec = { shape, dtype: random.pick(DTYPES), layout: round ? random.pick(LAYOUTS) : 'rows' };
      const draw = () => (spec.dtype.startsWith('u') ? random.int(0, 60) : random.int(-30, 30));
      await rt.scope((s) => check(s, sample(s, spec, draw), { ...spec, random, draw, label: JSON.stringify(spec) }));
    }
  }
}

test.serial('maps and transposes agree with a plain loop', (t) =>
  sweep(1, async (s, { tensor, values }, { shape, dtype, random, draw, label }) => {
    const kept = shape.map((length) => (random() < 0.5 ? length : 1));
    const other = sample(s, { shape: kept, dtype, layout: random.pick(LAYOUTS) }, draw);
    const places = placesOf({ shape, strides: stridesOf(kept).map((stride, axis) => (kept[axis] > 1 ? stride : 0)) });
    const sums = values.map((value, i) => value + other.values[places[i]]);
    await holds(t, tensor.add(other.tensor), sums, `Add ${label} with [${kept.join()}]`);
    const turned = placesOf({ shape: shape.toReversed(), strides: stridesOf(shape).reverse() });
    const transposed = values.map((_, i) => values[turned[i]]);
    await holds(t, s.call('Transpose', [tensor])[0], transposed, `Transpose ${label}`);
  }),
);

test.serial('reductions agree with a plain loop', (t) =>
  sweep(2, async (s, { tensor, values }, { shape, label }) => {
    for (const axis of [undefined, ...shape.keys()]) {
      const expect = (result, combine, name) =>
        holds(t, result, fold(values, shape, axis, combine).totals, `${name} over ${axis} of ${label}`);
      await expect(tensor.sum({ axis }), (a, b) => a + b, 'Sum');
      await expect(tensor.max({ axis }), Math.max, 'Max');
      const [lastLarge] = s.call('Reduce', [tensor], { axis, code: '(a, b) => b > 25 ? b : a' });
      await expect(lastLarge, (a, b) => (b > 25 ? b : a), 'An ordered Reduce');
    }
  }),
);

test.serial('reductions of over 8 MiB, which read several rows at once, agree with a plain loop', async (t) => {
  const random = seeded(7);
  // A short last segment, rows that come in no whole groups, rows with a tail, and tiles under an outer axis.
  for (const [shape, axis, dtype, layout] of [
    [[2_200_013], undefined, 'float32', 'rows'],
    [[21_203, 99], 1, 'int32', 'inset'],
    [[3, 700_001], 1, 'float32', 'reversed'],
    [[5, 211, 1001], 2, 'float64', 'spaced'],
  ]) {
    await rt.scope(async (s) => {
      const { tensor, values } = sample(s, { shape, dtype, layout }, () => random.int(-1000, 1000));
      for (const [name, combine] of [
        ['Sum', (a, b) => a + b],
        ['Reduce', (a, b) => (a > 950 ? a : b)],
        ['Reduce', (a, b) => (b > 950 ? b : a)],
      ]) {
        const [result] = s.call(name, [tensor], name === 'Sum' ? { axis } : { axis, code: combine });
        await holds(t, result, fold(values, shape, axis, combine).totals, `${String(combine)} of [${shape.join()}]`);
      }
    });
  }
});

test.serial('scans agree with a plain loop', (t) =>
  sweep(3, async (s, { tensor, values }, { shape, label }) => {
    for (const axis of shape.keys()) {
      const { prefixes } = fold(values, shape, axis, (a, b) => a + b);
      await holds(t, s.call('CumSum', [tensor], { axis })[0], prefixes, `CumSum along ${axis} of ${label}`);
      const before = prefixes.map((sum, i) => sum - values[i]);
      const [exclusive] = s.call('CumSum', [tensor], { axis, exclusive: true });
      await holds(t, exclusive, before, `An exclusive CumSum along ${axis} of ${label}`);
      const [filled] = s.call('Scan', [tensor], { axis, code: '(a, b) => b > 25 ? b : a' });
      const expected = fold(values, shape, axis, (a, b) => (b > 25 ? b : a)).prefixes;
      await holds(t, filled, expected, `An ordered Scan along ${axis} of ${label}`);
    }
  }),
);

test.serial('rounded results have the same bits on one thread and on three', async (t) => {
  for (const shape of SHAPES) {
    const [one, three] = [alone, rt].map((each) => sample(each, { shape }, seeded(4)).tensor);
    for (const axis of [undefined, ...shape.keys()]) {
      for (const name of ['Sum', 'CumSum']) {
        const expected = await alone.scope((s) => s.call(name, [one], { axis })[0].read());
        await rt.scope((s) =>
          holds(t, s.call(name, [three], { axis })[0], expected, `${name} ${shape.join()} ${axis}`),
        );
      }
    }
  }
});

test.serial('Min and Max let a NaN win and order the zeros, wherever they lie', async (t) => {
  const random = seeded(5);
  for (const dtype of ['float32', 'float64']) {
    for (const rare of [NaN, -NaN, 0, -0, Infinity, -Infinity]) {
      for (const common of [[-0], [0], [-0, -1], [0, 1], [-2, -1, 1, 2]]) {
        const shape = [70, 83];
        const draw = () => (random() < 0.01 ? rare : random.pick(common));
        const { tensor, values } = sample(rt, { shape, dtype }, draw);
        for (const axis of [undefined, 0, 1]) {
          for (const name of ['min', 'max']) {
            const actual = [...(await tensor[name]({ axis }).read())];
            t.deepEqual(actual, [...fold(values, shape, axis, Math[name]).totals]);
          }
        }
      }
    }
  }
});

test.serial('long sums and extremes of narrow integers are exact at the ends of their range', async (t) => {
  const random = seeded(6);
  const ranges = { uint8: [0, 255], int8: [-128, 127], uint16: [0, 65_535], int16: [-32_768, 32_767] };
  for (const [dtype, [low, high]] of Object.entries(ranges)) {
    for (const [shape, common] of [
      [[1300, 87], high],
      [[300, 347], low],
      [[9, 4203], high],
    ]) {
      const { tensor, values } = sample(rt, { shape, dtype }, () =>
        random() < 0.003 ? random.int(low, high) : common,
      );
      for (const axis of [0, 1]) {
        for (const [name, combine] of Object.entries({ sum: (a, b) => a + b, min: Math.min, max: Math.max })) {
          await holds(t, tensor[name]({ axis }), fold(values, shape, axis, combine).totals, `${name} ${dtype} ${axis}`);
        }
      }
    }
  }
});
