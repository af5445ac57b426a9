import { OpyardError, bytesOf, type Device, type Tensor } from '@opyard/core';
import { CpuDevice } from './device.js';
import type { CpuMemory } from './memory/heap.js';
import type { FunctionBuilder } from './wasm/function-builder.js';

/** A WebAssembly kernel, with all that stays the same from call to call. */
export interface Launch<Variant = undefined> {
  /**
   * Builds the code. It is compiled once for each `emit`, variant and list of words' names, so a function that is
   * declared once is compiled once, and a closure each time.
   */
  readonly emit: (fn: FunctionBuilder, variant: Variant) => void;
  /** All that the code differs by: plain data and functions. Sizes belong in `words`, which compile nothing. */
  readonly variant?: Variant;
  /** The names of the words that each call gives, which are mostly addresses. */
  readonly addresses: readonly string[];
  /** The other words, of 32 bits each. */
  readonly words: Readonly<Record<string, number>>;
  /** How many pieces the work is in. Threads share them, in any order. */
  readonly tasks: number;
  /** Roughly the count of simple operations, which decides how many threads are worth it. */
  readonly work: number;
}

/** Compiles a kernel, unless it is known, and gives the function that runs it on some addresses. */
export function prepare<Variant = undefined>(
  device: Device,
  launch: Launch<Variant>,
): (...addresses: number[]) => void {
  if (!(device instanceof CpuDevice)) throw new OpyardError('DEVICE_MISMATCH', "prepare takes a CPU kernel's device.");
  const { emit, variant, tasks, work } = launch;
  if (!Number.isInteger(tasks) || tasks < 0 || !(work >= 0))
    throw new OpyardError('BAD_ARGUMENT', `prepare: 'tasks' and 'work' are counts, not ${tasks} and ${work}.`);
  const kernel = device.kernel(emit, variant as Variant, [...launch.addresses, ...Object.keys(launch.words)]);
  const fixed = Int32Array.from(Object.values(launch.words));
  const { words } = device;
  const count = launch.addresses.length;
  return (...addresses) => {
    if (addresses.length !== count)
      throw new OpyardError('BAD_ARGUMENT', `This kernel takes ${count} addresses, not ${addresses.length}.`);
    for (let i = 0; i < count; i++) words[i] = addresses[i]!;
    for (let i = 0; i < fixed.length; i++) words[count + i] = fixed[i]!;
    device.run(kernel, tasks, work);
  };
}

/** The address of a CPU tensor's first element. */
export function addressOf(tensor: Tensor): number {
  if (tensor.device !== 'cpu') throw new OpyardError('DEVICE_MISMATCH', 'addressOf takes a CPU tensor.');
  return (tensor.memory as CpuMemory).address + tensor.offset * bytesOf(tensor.dtype);
}
