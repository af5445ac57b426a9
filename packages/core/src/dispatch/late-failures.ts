// A GPU learns of a failure long after the call. Each storage carries what may yet fail of the work that filled it.
import { blame } from '@opyard/compiler';
import type { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import { PendingFailure } from '../memory/pending-failure.js';
import { Tensor } from '../tensor/tensor.js';

/** What may yet fail of the work that made some inputs. */
export function pendingIn({ args }: BufferArgs): PendingFailure | undefined {
  let pending: PendingFailure | undefined;
  for (let i = 0; i < args.length; i++) {
    const value = args[i]?.value;
    const own = value instanceof Tensor && value.storage.pending;
    if (own) pending = PendingFailure.both(pending, own);
  }
  return pending;
}

/** All of a call's work as one pending failure, which names the call. The name is made only if it fails. */
export function attributed(parts: readonly PendingFailure[], call: () => string): PendingFailure | undefined {
  const all = parts.reduce<PendingFailure | undefined>((a, b) => PendingFailure.both(a, b), undefined);
  return all && new PendingFailure(all.failure.then((failure) => failure && blame(failure, call(), failure.code)));
}

/** Hands a call's pending failure to its outputs. One that is wholly overwritten loses what it had. */
export function handOn(pending: PendingFailure | undefined, outputs: readonly BufferArg[]): void {
  for (let i = 0; i < outputs.length; i++) {
    const { tensor, mode } = outputs[i]!;
    const { storage } = tensor;
    if (!pending && !storage.pending) continue;
    storage.pending = mode === 'assign' && tensor.whole ? pending : PendingFailure.both(storage.pending, pending);
  }
}
