// The tables that steps read. They are the device's own, like its compiled code, and count as no tensor's memory.
import { BoundedCache, bytesOfArray } from '@opyard/core';
import { rootOf, splitRoots } from '@opyard/ops/fourier/roots';
import type { CpuDevice } from '../../device.js';
import type { CpuMemory } from '../../memory/heap.js';
import { POINT_BYTES } from './lanes.js';
import type { Tile } from './plan.js';

/** None is larger than half a megabyte. */
const MAX_TABLES = 64;

interface Stored {
  readonly memory: CpuMemory;
  readonly words: unknown;
}

const caches = new WeakMap<CpuDevice, BoundedCache<string, Stored>>();

/** Two arrays in one allocation, and the words that `describe` makes of their addresses. */
function stored<Words>(
  device: CpuDevice,
  key: string,
  make: () => { arrays: readonly [Uint8Array, Uint8Array]; describe: (first: number, second: number) => Words },
): Words {
  if (!caches.has(device)) caches.set(device, new BoundedCache(MAX_TABLES, ({ memory }) => device.free(memory)));
  return caches.get(device)!.get(key, () => {
    const { arrays, describe } = make();
    const memory = device.allocate(arrays[0].length + arrays[1].length);
    device.write(memory, 0, arrays[0]);
    device.write(memory, arrays[0].length, arrays[1]);
    return { memory, words: describe(memory.address, memory.address + arrays[0].length) };
  }).words as Words;
}

const floats = (parts: readonly number[], bytes: number) =>
  bytesOfArray(bytes === 4 ? new Float32Array(parts) : new Float64Array(parts));

/** The roots of order `n`, as `splitRoots` gives them. */
export function rootTables(device: CpuDevice, n: number, bytes: number) {
  return stored(device, `roots ${n} ${bytes}`, () => {
    const { shift, coarse, fine } = splitRoots(n);
    return {
      arrays: [floats(coarse, bytes), floats(fine, bytes)],
      describe: (coarse, fine) => ({ coarse, fine, shift }),
    };
  });
}

/** `twiddles`: those of each stage after the first, as it reads them. `order`: where each point starts in a tile. */
export function lineTables(device: CpuDevice, { length, radices, bytes }: Tile) {
  return stored(device, `line ${length} ${bytes}`, () => {
    const twiddles: number[] = [];
    let order = [0];
    for (const radix of radices) {
      const done = order.length;
      for (let k = 0; k < done && done > 1; k++)
        for (let m = 1; m < radix; m++) twiddles.push(...rootOf(k * m, done * radix));
      order = order.flatMap((place) => Array.from({ length: radix }, (_, m) => place + m * done * POINT_BYTES));
    }
    return {
      arrays: [floats(twiddles, bytes), bytesOfArray(new Int32Array(order))],
      describe: (twiddles, order) => ({ twiddles, order }),
    };
  });
}
