import test from 'ava';
import { holds } from '../support/holds.js';
import { seeded } from '../support/random.js';
import { LAYOUTS, runtimeWith, sample } from './samples.js';

const rt = await runtimeWith(2);

// Each is kernel code, and run as JavaScript it is its own reference. They differ in what neighbouring lanes share.
const STENCILS = {
  shifted: (x, [i, j]) => x.at(i - 1, j + 1) - 2 * x.at(i, j - 17) + 3 * x.at(i + 1, j),
  clamped: (x, [i, j]) => x.atClamped(i - 1, j + 5) - 2 * x.atClamped(i + 2, j - 1),
  spaced: (x, [i, j]) => x.at(i, 2 * j - 3) + 2 * x.atClamped(i, 2 * j + 1) + 3 * x.at(i, 3 * j) + x.at(i, j - j),
  mirrored: (x, [i, j]) => x.at(i, 40 - j) + 2 * x.at(j, i) + 3 * x.at(j - i, j + i),
  limited: (x, [i, j]) => x.at(i, Math.min(j, 21)) + 2 * x.at(i, Math.max(9, j)) + 3 * x.at(i, j < 30 ? j : 2),
  'looked up': (x, [i, j]) => x.at(i, j + (x.at(i, 0) > 5 ? 1 : -1)) + 2 * x.at(i, x.at(i, j) > 5 ? j : 0),
  'a loop that all lanes share': (x, [i, j]) => {
    let sum = 0;
    for (let k = -2; k < i % 5; k++) {
      if (k === 1) continue;
      if (x.at(i, k) > 8) break;
      sum += x.at(0, k + 2) * x.at(i + k, j - k);
    }
    return sum;
  },
  'a loop that lanes leave one by one': (x, [i, j]) => {
    let count = 0;
    let last = -1;
    for (let k = 0; k < 6; k++) {
      if (x.at(i, j + k) > 7) break;
      for (let l = 0; l < 2; l++) count += l + k;
      last = i;
    }
    return count + 100 * last;
  },
  'a shared value that only some lanes assign': (x, [i, j]) => {
    let shift = 1;
    if (j % 3 === 0) shift = 2;
    else if (i > 2) return x.at(i - 3, 1);
    return x.at(i, j + shift);
  },
};

for (const [name, code] of Object.entries(STENCILS)) {
  test.serial(`Generate agrees with JavaScript: ${name}`, async (t) => {
    const random = seeded(name.length);
    for (const dtype of ['float32', random.pick(['float64', 'uint8', 'int16'])]) {
      for (const layout of LAYOUTS) {
        const [height, width] = [random.int(9, 40), random.int(30, 90)];
        const { tensor, values } = sample(rt, { shape: [height, width], dtype, layout }, () => random.int(1, 9));
        const clamp = (index, length) => Math.max(0, Math.min(index, length - 1));
        const atClamped = (i, j) => values[clamp(i, height) * width + clamp(j, width)];
        const at = (i, j) => (i === clamp(i, height) && j === clamp(j, width) ? atClamped(i, j) : 0);
        const shape = [height + 2, random.pick([3, width, width + 21])];
        const exact = Array.from({ length: shape[0] * shape[1] }, (_, n) =>
          code({ at, atClamped }, [Math.floor(n / shape[1]), n % shape[1]]),
        );
        // Narrow results wrap, so only their low bits are compared.
        const [y] = rt.call('Generate', [tensor], { shape, code, dtype: 'int32' });
        const mask = dtype === 'uint8' ? 255 : -1;
        const expected = exact.map((value) => value & mask);
        await holds(t, rt.call('BitwiseAnd', [y, mask])[0], expected, `${dtype} ${layout}`);
      }
    }
  });
}

test('an index that wraps around between lanes stays outside', async (t) => {
  const x = rt.tensor(new Float32Array(64).fill(1));
  for (const start of [2 ** 31 - 5, -(2 ** 31)]) {
    const code = '(x, [j]) => x.at(int32(start) + int32(j)) + 2 * x.at(int32(j) * 1073741824)';
    const expected = Array.from({ length: 64 }, (_, j) => (j % 4 ? 0 : 2));
    await holds(t, rt.call('Generate', [x], { shape: [64], code, constants: { start } })[0], expected, String(start));
  }
});
