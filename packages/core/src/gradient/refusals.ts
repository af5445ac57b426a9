// What would give a wrong gradient, or lose one, and shows only in a kernel's calls as a whole.
import { keyOfCode, type Forward } from '@opyard/compiler';
import type { Storage } from '../memory/storage.js';
import type { Tensor } from '../tensor/tensor.js';
import { PRIMITIVES } from './primitives.js';
import { refusal, tensorsOf, type TracedCall } from './trace.js';

function mentions({ fn, config }: TracedCall, name: string): boolean {
  const { code, load, store } = config as Forward;
  return PRIMITIVES.has(fn) && JSON.stringify([code, load, store].map(keyOfCode)).includes(name);
}

/** Refuses floats that one call takes apart into bits, and a later one puts together. */
function checkBits(calls: readonly TracedCall[], moving: Set<Storage>): void {
  const encoded = new Set<Storage>();
  for (const call of calls) {
    const reads = (storages: Set<Storage>) => tensorsOf(call.inputs).some(({ storage }) => storages.has(storage));
    if (reads(encoded) && mentions(call, 'fromBits')) throw refusal("'fromBits' of what 'toBits' gave");
    const others = tensorsOf(call.outputs).filter(({ storage }) => !moving.has(storage));
    if (others.length > 0 && (reads(encoded) || (reads(moving) && mentions(call, 'toBits'))))
      for (const { storage } of others) encoded.add(storage);
  }
}

/** Refuses calls that cannot be gone through backwards. `ends` are the arguments of the traced kernel. */
export function checkTraced(calls: readonly TracedCall[], ends: readonly Tensor[], moving: Set<Storage>): void {
  const read = new Set<Storage>();
  for (const { fn, inputs, outputs } of calls) {
    for (const { storage } of tensorsOf(inputs)) read.add(storage);
    if (tensorsOf(outputs).some(({ storage }) => read.has(storage)))
      throw refusal(`a call of ${fn.name} that overwrites a tensor which has been read`);
  }
  // Floats that travel as integers would lose their gradient on the way.
  const dtypes = new Map<Storage, string>();
  for (const { storage, dtype } of [
    ...ends,
    ...calls.flatMap((call) => tensorsOf([...call.inputs, ...call.outputs])),
  ]) {
    const first = dtypes.get(storage) ?? dtype;
    if (first !== dtype && moving.has(storage)) throw refusal(`a view of ${first} as ${dtype}`);
    dtypes.set(storage, first);
  }
  checkBits(calls, moving);
}
