import test from 'ava';
import { createRuntime, sizeOf } from 'opyard';
import { agree } from '../support/agree.js';
import { seeded } from '../support/random.js';

const rt = await createRuntime({ devices: ['cpu'] });
const random = seeded(9);
const filled = (shape, value) => ({ shape, data: Float32Array.from({ length: sizeOf(shape) }, value) });

/** The definition, which leaves out the taps that fall on the padding. */
function convolved(x, w, [top, left]) {
  const [[batch, channels, height, width], [filters]] = [x.shape, w.shape];
  const [rows, columns] = [height + 2 * top - 2, width + 2 * left - 2];
  return Array.from({ length: batch * filters * rows * columns }, (_, at) => {
    const [plane, row, column] = [Math.floor(at / rows / columns), Math.floor(at / columns) % rows, at % columns];
    let sum = 0;
    for (let tap = 0; tap < 9 * channels; tap++) {
      const [i, j] = [row - top + (Math.floor(tap / 3) % 3), column - left + (tap % 3)];
      const image = Math.floor(plane / filters) * channels + Math.floor(tap / 9);
      if (i >= 0 && i < height && j >= 0 && j < width)
        sum += x.data[(image * height + i) * width + j] * w.data[(plane % filters) * 9 * channels + tap];
    }
    return sum;
  });
}

async function check(t, x, w, paddings, tolerance) {
  const inputs = [x, w].map(({ data, shape }) => rt.tensor(data, { shape }));
  t.is(rt.explain('Conv', inputs, { paddings }).kernel, 'winograd');
  const found = await rt.call('Conv', inputs, { paddings })[0].read();
  agree(t, [...found], convolved(x, w, paddings), `[${x.shape}]`, tolerance);
}

// Whole strips; an odd number of them, cut at both edges; and the least and the most padding.
const CASES = [
  [[2, 16, 12, 16], 16, [1, 1]],
  [[1, 17, 13, 21], 20, [1, 1]],
  [[4, 16, 12, 9], 16, [0, 0]],
  [[1, 19, 17, 14], 16, [2, 1]],
];

test('3x3 layers are exact on small whole numbers, and close on others, on cpu', async (t) => {
  for (const [shape, filters, paddings] of CASES) {
    const operands = (value) => [filled(shape, value), filled([filters, shape[1], 3, 3], value)];
    await check(t, ...operands(() => random.int(-99, 99)), paddings, 0);
    await check(t, ...operands(() => random() * 2 - 1), paddings, 2e-5);
  }
});

test('in a 3x3 layer, a huge pixel stays in its windows, and an infinity stays one, on cpu', async (t) => {
  const [x, w] = [filled([1, 16, 16, 16], () => random.int(1, 9)), filled([16, 16, 3, 3], () => random.int(1, 9))];
  const spoilt = ({ shape, data }, at, value) => ({ shape, data: data.with(at, value) });
  await check(t, spoilt(x, 37, Infinity), w, [1, 1], 0);
  await check(t, x, spoilt(w, 0, -Infinity), [1, 1], 0);

  const huge = spoilt(x, 37, 2 ** 100);
  const inputs = [huge, w].map(({ data, shape }) => rt.tensor(data, { shape }));
  const found = await rt.call('Conv', inputs, { paddings: [1, 1] })[0].read();
  t.true(convolved(huge, w, [1, 1]).every((right, at) => Math.abs(found[at] / right - 1) < 1e-5));
});
