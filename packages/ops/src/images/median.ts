import { OpyardError, bytesOf, defineFunction, kernel, kindOf, sizeOf } from '@opyard/core';
import { Generate, Map } from '../primitives/functions.js';
import { PIXEL, REAL_DTYPES, asVolume, offsetsIn, perAxis, type Volume } from './image.js';
import { keysOf } from './keys.js';
import { medianNetwork } from './selection-network.js';
import { BOX_HALO, overBox } from './separable.js';

/** The largest window that is held in registers and put through a network. */
export const MAX_NETWORK = 49;
/** Every pixel of a window is read about ten times for each result. */
const MAX_WINDOW = 2 ** 20;
/** Keys are stored as 32 bits or more. A narrower image of more pixels than this is read as it is, to spare that memory. */
const MAX_WIDENED = 2 ** 25;

/** How many pixels a box has. */
export const pixelsIn = (radii: readonly number[]): number => sizeOf(radii.map((radius) => 2 * radius + 1));

/** The median of the box around each pixel. */
export const MedianFilter = defineFunction({
  name: 'MedianFilter',
  doc: 'The median of the box around each pixel. NaN counts as the greatest value.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: REAL_DTYPES,
  config: overBox,
  infer([x], { radius }) {
    const window = pixelsIn(perAxis('radius', radius, x));
    if (window > MAX_WINDOW) {
      throw new OpyardError('LIMIT', `This radius gives a box of ${window} pixels; the most is ${MAX_WINDOW}.`);
    }
    return [{ shape: x.shape, dtype: x.dtype }];
  },
  chunking: { ...BOX_HALO, temporaries: 4 },
  examples: [
    { inputs: [[[3, 1, 9, 6]]], config: { radius: 1 }, outputs: [[[3, 3, 6, 6]]] },
    { inputs: [[[3, 1, 9, 6]]], config: { radius: [8, 1], border: 'reflect' }, outputs: [[[3, 3, 6, 6]]] },
  ],
});

function byNetwork(radii: Volume): string {
  const wires = offsetsIn(radii).map(([i, j, k], wire) => ({ name: `w${wire}`, at: `z + ${i}, y + ${j}, x + ${k}` }));
  const lines = wires.map(({ name, at }) => `const ${name} = keyAt(input1, ${at});`);
  medianNetwork(wires.length).forEach(({ low, high, needsLow, needsHigh }, step) => {
    const pair = `${wires[low]!.name}, ${wires[high]!.name}`;
    if (needsLow) lines.push(`const ${(wires[low]!.name = `low${step}`)} = min(${pair});`);
    if (needsHigh) lines.push(`const ${(wires[high]!.name = `high${step}`)} = max(${pair});`);
  });
  return `const [z, y, x] = input2;\n${lines.join('\n')}\nreturn valueOf(${wires[wires.length >> 1]!.name});`;
}

// Each round counts the keys up to a guess, and moves one bound to the nearest key on the median's side of it. The
// guess is the bounds' midpoint, so a key's bits limit the rounds; snapping to keys ends them far sooner.
const BY_BISECTION = /* js */ `
  const [z, y, x] = input2;
  let low = keyAt(input1, z, y, x);
  let high = low;
  for (let round = 0; round <= bits; round++) {
    const guess = (low & high) + ((low ^ high) >> 1);
    let below = low;
    let above = high;
    let count = 0;
    for (let i = -depth; i <= depth; i++) {
      for (let j = -height; j <= height; j++) {
        for (let k = -width; k <= width; k++) {
          const key = keyAt(input1, z + i, y + j, x + k);
          const under = key <= guess;
          count += under ? 1 : 0;
          below = round === 0 ? min(below, key) : max(below, under ? key : low);
          above = round === 0 ? max(above, key) : min(above, under ? high : key);
        }
      }
    }
    if (round === 0) {
      low = below;
      high = above;
    } else if (count > rank) high = below;
    else low = above;
    if (low === high) break;
  }
  return valueOf(low);`;

/** The portable kernel of MedianFilter. */
export const medianKernel = kernel(MedianFilter, 'any', {
  handles: { wholeOutput: true },
  plan(inputs, _, { config }) {
    const x = inputs.at(0);
    const radii = asVolume(perAxis('radius', config.radius, x), 0);
    const [depth, height, width] = radii;
    const window = pixelsIn(radii);
    const { functions } = keysOf(x.dtype);
    const small = window <= MAX_NETWORK;
    const stored = bytesOf(x.dtype) >= 4 || x.size <= MAX_WIDENED;
    const keyAt = `function keyAt(image, z, y, x) { return ${stored ? '' : 'keyOf'}(pixel(image, z, y, x)); }`;
    const bits = kindOf(x.dtype) === 'float' ? Math.max(32, 8 * bytesOf(x.dtype)) : 8 * bytesOf(x.dtype);
    return {
      keys: stored && { code: { kernel: 'return keyOf(input1);', functions } },
      median: {
        shape: asVolume(x.shape),
        constants: small ? {} : { depth, height, width, bits, rank: window >> 1 },
        code: {
          kernel: small ? byNetwork(radii) : BY_BISECTION,
          functions: `${functions}\n${PIXEL[config.border]}\n${keyAt}`,
        },
      },
    };
  },
  calc(inputs, outputs, { plan, call, calc }) {
    const { shape } = plan.median;
    const image = inputs.at(0).tensor.reshape(shape);
    const keys = plan.keys ? call(Map, [image], plan.keys) : [image];
    calc(Generate, keys, [outputs.at(0).tensor.reshape(shape)], plan.median);
  },
});
