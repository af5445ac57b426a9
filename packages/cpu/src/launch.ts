import { bytesOf, type Tensor } from '@opyard/core';
import type { CpuDevice } from './device.js';
import type { CpuMemory } from './memory/heap.js';
import type { FunctionBuilder } from './wasm/function-builder.js';

/** A kernel with all that stays the same from call to call. */
export interface Launch {
  /** All that the code depends on. */
  readonly key: string;
  /** The words that hold addresses. They come first, and each call gives their values. */
  readonly addresses: readonly string[];
  readonly words: Readonly<Record<string, number>>;
  readonly tasks: number;
  /** Roughly the count of simple operations. */
  readonly work: number;
  emit(fn: FunctionBuilder): void;
}

/** Compiles a kernel, unless it is known, and gives the function that runs it on some addresses. */
export function prepare(device: CpuDevice, launch: Launch): (...addresses: number[]) => void {
  const names = [...launch.addresses, ...Object.keys(launch.words)];
  const kernel = device.kernel(launch.key, names, (fn) => launch.emit(fn));
  const fixed = Int32Array.from(Object.values(launch.words));
  const { words } = device;
  const { tasks, work } = launch;
  return (...addresses) => {
    for (let i = 0; i < addresses.length; i++) words[i] = addresses[i]!;
    for (let i = 0; i < fixed.length; i++) words[addresses.length + i] = fixed[i]!;
    device.run(kernel, tasks, work);
  };
}

/** The address of a CPU tensor's first element. */
export const addressOf = (tensor: Tensor): number =>
  (tensor.memory as CpuMemory).address + tensor.offset * bytesOf(tensor.dtype);
