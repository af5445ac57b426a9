import type { Runtime } from '@opyard/core';
import type { CpuDevice } from './device.js';
import type { Executable } from './threads/pool.js';
import { printWasm } from './wasm/printer.js';

/** Runs `work`, and returns the text of each different WebAssembly module that its calls run. */
export function wasmOf(rt: Runtime, work: () => unknown): string[] {
  const kernels = new Set<Executable>();
  (rt.device('cpu') as CpuDevice).listen((kernel) => kernels.add(kernel), work);
  return Array.from(kernels, ({ code, names }) => printWasm(code, names));
}
