import { definePlugin, primitiveKernels, type Plugin } from '@opyard/core';
import { CpuDevice } from './device.js';
import { loopBackend } from './loops/backend.js';

export { CpuMatrix } from './matrix/cpu-matrix.js';
export { fromMatrix, toMatrix } from './matrix/interchange.js';

/** The wasm kernels of the four primitives, which give the CPU every portable kernel. */
export const cpuPrimitives = primitiveKernels('cpu', 'wasm', (device) => loopBackend(device as CpuDevice));

/** A plug-in that brings a runtime its CPU device, and no kernels. */
export function cpuDevicePlugin(threads?: number): Plugin {
  return definePlugin({ name: 'opyard/cpu-device', devices: { cpu: () => new CpuDevice(threads) } });
}

export { CpuDevice } from './device.js';
export { addressOf, prepare, type Launch } from './launch.js';
export { gather, loadDense, loadSplat, scatter, storeDense, storeFirst } from './loops/cells.js';
export {
  EACH_LANE,
  LANES,
  blend,
  kept,
  laneNumbers,
  pick,
  shapeOf,
  transposed,
  zeros,
  type Lanes,
} from './loops/lanes.js';
export { roundUp } from './loops/plan.js';
export type { CpuMemory } from './memory/heap.js';
export { SCRATCH_BYTES } from './threads/pool.js';
export { multiplyAdd } from './wasm/arithmetic.js';
export {
  add,
  atLeast,
  lane,
  less,
  load,
  min,
  mul,
  op,
  select,
  shuffle,
  sub,
  v128,
  type Arg,
  type Expr,
} from './wasm/expressions.js';
export { FLOATS, floatOf, splat, type Float } from './wasm/floats.js';
export { FunctionBuilder, type Local } from './wasm/function-builder.js';
export type { Instruction } from './wasm/opcodes.js';
export { printWasm } from './wasm/printer.js';
export { isInstruction, type ValueType } from './wasm/signatures.js';
export { wasmOf } from './wasm-of.js';
