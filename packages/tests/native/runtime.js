import { createRuntime, partsOf, sizeOf } from 'opyard';
import { nativeKernels } from 'opyard/native';
import { seeded } from '../support/random.js';

export const plugin = await nativeKernels();

/** A runtime with the plug-in, as a user makes it. */
export const rt = await createRuntime({ devices: ['cpu'], plugins: [plugin] });

/** Makes a call go to the native kernel at any size. */
export const PINNED = { kernel: 'native' };

export const random = seeded(20);

/** A tensor of small whole numbers, whose sums of products are exact in any order. */
export function whole(shape, dtype = 'float32') {
  const data = new Float64Array(sizeOf(shape) * partsOf(dtype)).map(() => random.int(-4, 4));
  return rt.tensor(data, { shape, dtype });
}

/** A tensor of numbers between -1 and 1. */
export function noise(shape, dtype = 'float64') {
  const data = new Float64Array(sizeOf(shape) * partsOf(dtype)).map(() => 2 * random() - 1);
  return rt.tensor(data, { shape, dtype });
}

/** The elements, with no -0. */
export const valuesOf = async (tensor) => Float64Array.from(await tensor.read(), (value) => value + 0);
