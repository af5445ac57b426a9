import { sizeOf } from 'opyard';
import { placesOf } from '../support/plain-loops.js';
import { seeded } from '../support/random.js';
import { rt } from '../support/runtime.js';

/** Small whole numbers, so that sums and products are exact in any order. */
export function wholeNumbers(count, seed, low = -4, high = 4) {
  const random = seeded(seed);
  return Float32Array.from({ length: count }, () => random.int(low, high));
}

/** A GPU tensor of such numbers, and its data. */
export function sample(shape, seed, dtype = 'float32') {
  const data = wholeNumbers(sizeOf(shape), seed, dtype.startsWith('u') ? 0 : -4);
  return [rt.tensor(data, { shape, dtype, device: 'gpu' }), data];
}

/** The elements of a view, worked out from its strides and the data of its storage. */
export const elementsOf = (view, data) => Float64Array.from(placesOf(view), (place) => data[place]);
