// The tables that steps read. They are the device's own, like its compiled code, and count as no tensor's memory.
import { BoundedCache, bytesOfArray } from '@opyard/core';
import type { CpuDevice, CpuMemory } from '@opyard/cpu';
import type { Step } from '../factors.js';
import { rootOf, splitRoots } from '../roots.js';
import type { Tile } from './plan.js';
import { Scratch } from './scratch.js';

/** None is larger than a megabyte. */
const MAX_TABLES = 64;

/** The addresses of a step's tables. `coarse`, `fine` and `shift` are as `splitRoots` gives them. */
export interface Tables {
  readonly memory: CpuMemory;
  /** Those of each stage, in the order that it reads them. */
  readonly twiddles: number;
  /** Where in a tile each point of the result is. */
  readonly order: number;
  readonly coarse: number;
  readonly fine: number;
  readonly shift: number;
}

const caches = new WeakMap<CpuDevice, BoundedCache<string, Tables>>();

/** Gives a step's tables, and makes them again if others have displaced them. They last until the next such call. */
export function tablesFor(device: CpuDevice, tile: Tile, step: Step): () => Tables {
  const cache = caches.get(device) ?? new BoundedCache<string, Tables>(MAX_TABLES, ({ memory }) => device.free(memory));
  caches.set(device, cache);
  const key = [step.length, step.done, tile.bytes].join();
  const make = () => makeTables(device, tile, step);
  return () => cache.get(key, make);
}

function makeTables(device: CpuDevice, tile: Tile, { length, done }: Step): Tables {
  const { radices, bytes } = tile;
  const scratch = new Scratch(tile);
  const turns: number[] = [];
  let places = [0];
  for (const radix of radices) {
    const span = places.length;
    for (let k = 0; k < span && span > 1; k++)
      for (let m = 1; m < radix; m++) turns.push(...rootOf(k * m, span * radix));
    places = places.flatMap((place) => Array.from({ length: radix }, (_, m) => place + scratch.offsetOf(m * span)));
  }
  const roots = splitRoots(done > 1 ? done * length : 1);
  const Floats = bytes === 4 ? Float32Array : Float64Array;
  const arrays = [...[turns, roots.coarse, roots.fine].map((parts) => new Floats(parts)), new Int32Array(places)];
  const memory = device.allocate(arrays.reduce((sum, array) => sum + array.byteLength, 0));
  let next = 0;
  const [twiddles, coarse, fine, order] = arrays.map((array) => {
    device.write(memory, next, bytesOfArray(array));
    const address = memory.address + next;
    next += array.byteLength;
    return address;
  }) as [number, number, number, number];
  return { memory, twiddles, order, coarse, fine, shift: roots.shift };
}
