import { bytesOf, type Tensor } from '@opyard/core';
import type { CpuDevice } from '../../device.js';
import type { CpuMemory } from '../../memory/heap.js';
import type { FunctionBuilder } from '../../wasm/function-builder.js';

/** The address of a tensor's first element. */
export const addressOf = (x: Tensor): number => (x.memory as CpuMemory).address + x.offset * bytesOf(x.dtype);

/** Runs `tasks` tasks of the kernel under `key`, which reads `words` by name. Their order is part of the kernel. */
export function launch(
  device: CpuDevice,
  key: string,
  build: (fn: FunctionBuilder) => void,
  words: Readonly<Record<string, number>>,
  tasks: number,
  work: number,
): void {
  const kernel = device.kernel(key, Object.keys(words), build);
  Object.values(words).forEach((value, i) => (device.words[i] = value));
  device.run(kernel, tasks, work);
}
