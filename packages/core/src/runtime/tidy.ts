import { tensorsByStorage } from '../graph/reachable.js';
import type { Tensor } from '../tensor/tensor.js';

/** Disposes what a tidied function made, but for what it returned. Gives the owners that are left. */
export function tidyUp(made: readonly Tensor[], returned: readonly Tensor[]): Tensor[] {
  const byStorage = tensorsByStorage(returned);
  const owners: Tensor[] = [];
  for (const tensor of new Set(made)) {
    const kept = (!tensor.disposed && byStorage.get(tensor.storage)) || [];
    if (kept.includes(tensor)) {
      owners.push(tensor);
      continue;
    }
    // The caller cannot reach the owner of views that come back without it, so each becomes one.
    for (const view of kept) {
      if (view.owner === true) continue;
      view.owner = true;
      view.storage.owners++;
      owners.push(view);
    }
    tensor.dispose();
  }
  return owners;
}
