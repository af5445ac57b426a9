import test from 'ava';
import { sizeOf } from 'opyard';
import { agree } from '../support/agree.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

const random = seeded(9);
const filled = (shape, value) => ({ shape, data: Float32Array.from({ length: sizeOf(shape) }, value) });
const spoilt = ({ shape, data }, at, value) => ({ shape, data: data.with(at, value) });

/** One result by the definition, which leaves out the taps that fall on the padding. */
function convolved(x, w, [top, left], at) {
  const [[, channels, height, width], [filters]] = [x.shape, w.shape];
  const [rows, columns] = [height + 2 * top - 2, width + 2 * left - 2];
  const [plane, row, column] = [Math.floor(at / rows / columns), Math.floor(at / columns) % rows, at % columns];
  let sum = 0;
  for (let tap = 0; tap < 9 * channels; tap++) {
    const [i, j] = [row - top + (Math.floor(tap / 3) % 3), column - left + (tap % 3)];
    const image = Math.floor(plane / filters) * channels + Math.floor(tap / 9);
    if (i >= 0 && i < height && j >= 0 && j < width)
      sum += x.data[(image * height + i) * width + j] * w.data[(plane % filters) * 9 * channels + tap];
  }
  return sum;
}

/** The places to compare: all of a small result. Of a large one, the first 2,000 and about as many spread over the rest. */
function placesIn({ length }) {
  const step = length < 10_000 ? 1 : Math.ceil(length / 4000) * 2 - 1;
  return [...Array(length).keys()].filter((at) => at < 2000 || at % step === 0);
}

// Whole strips of tiles; an odd number of them, cut at both edges; and the least and the most padding.
const CASES = {
  cpu: [
    [[2, 16, 12, 16], 16, [1, 1]],
    [[1, 17, 13, 21], 20, [1, 1]],
    [[4, 16, 12, 9], 16, [0, 0]],
    [[1, 19, 17, 14], 16, [2, 1]],
  ],
  gpu: [
    [[1, 128, 32, 32], 128, [1, 1]],
    [[3, 129, 17, 23], 130, [2, 0]],
  ],
};

for (const device of DEVICES) {
  const tensorsOf = (...operands) => operands.map(({ data, shape }) => rt.tensor(data, { shape, device }));

  /** What Conv gives at some places, and what it should. */
  async function compared(t, x, w, paddings) {
    const inputs = tensorsOf(x, w);
    t.is(rt.explain('Conv', inputs, { paddings }).kernel, 'winograd');
    const found = await rt.call('Conv', inputs, { paddings })[0].read();
    return [placesIn(found).map((at) => found[at]), placesIn(found).map((at) => convolved(x, w, paddings, at))];
  }

  const operandsOf = ([shape, filters], value) => [filled(shape, value), filled([filters, shape[1], 3, 3], value)];

  test(`3x3 layers are exact on small whole numbers, and close on others, on ${device}`, async (t) => {
    for (const each of CASES[device]) {
      const check = async (value, tolerance) =>
        agree(t, ...(await compared(t, ...operandsOf(each, value), each[2])), `[${each[0]}]`, tolerance);
      await check(() => random.int(-99, 99), 0);
      await check(() => random() * 2 - 1, device === 'cpu' ? 2e-5 : 5e-6 * Math.sqrt(each[0][1]));
    }
  });

  test(`in a 3x3 layer, a huge pixel stays in its windows, and an infinity stays one, on ${device}`, async (t) => {
    const [x, w] = operandsOf(CASES[device][0], () => random.int(1, 9));
    agree(t, ...(await compared(t, spoilt(x, 37, Infinity), w, [1, 1])), 'a pixel', 0);
    agree(t, ...(await compared(t, spoilt(x, 37, NaN), w, [1, 1])), 'a NaN', 0);
    agree(t, ...(await compared(t, x, spoilt(w, 0, -Infinity), [1, 1])), 'a weight', 0);
    const [found, expected] = await compared(t, spoilt(x, 37, 2 ** 100), w, [1, 1]);
    t.true(expected.every((right, at) => Math.abs(found[at] / right - 1) < 1e-5));
  });

  test(`a 3x3 layer with a bias and an activation is right when fused, on ${device}`, async (t) => {
    const [x, w] = operandsOf(CASES[device][0], () => random.int(-9, 9));
    const bias = filled([w.shape[0]], () => random.int(-99, 99));
    const inputs = tensorsOf(x, w, bias);
    const step = () => rt.tidy(() => rt.call('Relu', rt.call('Conv', inputs, { paddings: [1, 1] }))[0]);
    const found = await rt.record(step, { fuse: true }).result.read();
    const biasAt = (at) => bias.data[Math.floor(at / x.shape[2] / x.shape[3]) % w.shape[0]];
    t.deepEqual(
      placesIn(found).filter((at) => found[at] !== Math.max(0, convolved(x, w, [1, 1], at) + biasAt(at))),
      [],
    );
  });
}
