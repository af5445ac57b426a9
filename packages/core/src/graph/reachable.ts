import type { Storage } from '../memory/storage.js';
import { SparseMatrix } from '../sparse/sparse-matrix.js';
import { Tensor } from '../tensor/tensor.js';

/** The tensors that can be reached from a value through arrays, objects, maps and sets. */
export function tensorsIn(value: unknown): Tensor[] {
  const tensors: Tensor[] = [];
  // A set's iterator also visits what is added while it runs, which makes this a search without recursion.
  const reached = new Set([value]);
  for (const item of reached) {
    if (item instanceof Tensor) {
      tensors.push(item);
    } else if (item instanceof SparseMatrix) {
      for (const part of item.parts) reached.add(part);
    } else if (typeof item === 'object' && item !== null && !ArrayBuffer.isView(item)) {
      const members: Iterable<unknown> =
        item instanceof Map || item instanceof Set ? item.values() : Object.values(item);
      for (const member of members) if (typeof member === 'object') reached.add(member);
    }
  }
  return tensors;
}

/** The live ones among some tensors, grouped by the storage that they share. */
export function tensorsByStorage(tensors: readonly Tensor[]): Map<Storage, Tensor[]> {
  const groups = new Map<Storage, Tensor[]>();
  for (const tensor of tensors.filter(({ disposed }) => !disposed)) {
    if (!groups.get(tensor.storage)?.push(tensor)) groups.set(tensor.storage, [tensor]);
  }
  return groups;
}
