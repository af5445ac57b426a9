// What `opyard/cpu` exports.

// Tensors as ml-matrix matrices.
export { CpuMatrix } from './matrix/cpu-matrix.js';
export { fromMatrix, toMatrix } from './matrix/interchange.js';

// Compiling a WebAssembly kernel, and running it on the threads.
export type { CpuDevice } from './device.js';
export { addressOf, prepare, type Launch } from './launch.js';
export { roundUp } from './loops/plan.js';
export type { CpuMemory } from './memory/heap.js';
export { SCRATCH_BYTES } from './threads/pool.js';

// Writing its code: statements, instructions, and arithmetic on addresses.
export { multiplyAdd } from './wasm/arithmetic.js';
export { i32, i64, lane, load, op, select, shuffle, v128, type Arg, type Expr } from './wasm/expressions.js';
export { add, atLeast, less, min, mul, sub } from './wasm/expressions.js';
export { FLOATS, floatOf, splat, type Float } from './wasm/floats.js';
export { FunctionBuilder, type Local } from './wasm/function-builder.js';
export type { Instruction } from './wasm/opcodes.js';
export { isInstruction, type ValueType } from './wasm/signatures.js';

// Four values of any dtype at a time, in as many vectors as they take.
export { gather, loadDense, loadSplat, scatter, storeDense, storeFirst } from './loops/cells.js';
export { EACH_LANE, LANES, laneNumbers, vectorShapeOf, type Lanes } from './loops/lanes.js';
export { blend, inLocals, pick, transposed, zeros } from './loops/lanes.js';

// Reading the code.
export { wasmOf } from './wasm-of.js';
export { printWasm } from './wasm/printer.js';
