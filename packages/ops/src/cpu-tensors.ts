// How the CPU's hand-written kernels reach whole, contiguous tensors.
import { BufferArg, type KernelContext, type Tensor } from '@opyard/core';
import { addressOf, prepare, type Launch } from '@opyard/cpu';

/** A tensor's own memory, for the steps that are too short or too serial to be worth wasm. */
export const arrayOf = <Values = Int32Array>(tensor: Tensor) => new BufferArg(tensor).array('cpu') as Values;

/** Runs a launch once. Its code finds each tensor's address in the word of that name. */
export function launchOn<Variant>(
  device: KernelContext['device'],
  tensors: Readonly<Record<string, Tensor>>,
  launch: Omit<Launch<Variant>, 'addresses'>,
): void {
  prepare(device, { ...launch, addresses: Object.keys(tensors) })(...Object.values(tensors).map(addressOf));
}
