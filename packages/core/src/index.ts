export { BoundedCache } from './bounded-cache.js';
export type { ContextTypes, Device, DeviceInfo, MatrixTypes } from './device.js';
export { OpyardError, messageOf, suggestion, type ErrorCode } from './errors.js';

export { bytesOfArray, decodeArray, dtypeOfArray, encodeArray } from './dtype/host-arrays.js';
export { inexactOf, promote, resultType, typeOfScalar, type NumberType, type WeakType } from './dtype/promotion.js';
export { castScalar, fitScalar, isScalar } from './dtype/scalars.js';
export { DTYPES, bytesOf, dtypeWith, dtypesOfKind, isDType, isInexact, isInteger } from './dtype/table.js';
export { kindOf, partsOf, rangeOf, realOf, storageArrayOf } from './dtype/table.js';
export type { DType, DTypeKind, Scalar, TypedArray } from './dtype/table.js';

export type { HostData, Nested } from './tensor/host-data.js';
export { Layout, rowMajorStrides } from './tensor/layout.js';
export { MatrixHandle } from './tensor/matrix-handle.js';
export {
  broadcastShapes,
  formatSpec,
  normalizeAxes,
  normalizeAxis,
  reducedShape,
  sameShape,
  sizeOf,
} from './tensor/shapes.js';
export type { Shape, TensorSpec } from './tensor/shapes.js';
export type { MemoryUse } from './tensor/storage.js';
export { Tensor, type ReduceOptions } from './tensor/tensor.js';
export { broadcast, permutationOf, type AxisSlice, type ViewOptions } from './tensor/views.js';

export { defineFunction } from './registry/function.js';
export type { AnyFunction, Example, FunctionDeclaration, FunctionDefinition } from './registry/function.js';
export { kernel, type Handles, type Kernel, type KernelContext } from './registry/kernel.js';
export { definePlugin, type Plugin, type PluginDeclaration } from './registry/plugin.js';
export { z, type ConfigInput, type ConfigOutput, type ConfigSchema } from './registry/schema.js';

export { BufferArg, BufferArgs, type ArgMode, type Argument, type Arguments } from './dispatch/buffer-args.js';
export type { CallOptions } from './dispatch/dispatcher.js';
export { Verdict } from './dispatch/verdict.js';

export type { CallTarget, KnownFunctions } from './runtime/call-types.js';
export type { ConfiguredFunction } from './runtime/configured-function.js';
export { Runtime, type Description, type Explanation } from './runtime/runtime.js';
export type { StorageOptions, TensorOptions, Workspace } from './runtime/workspace.js';

export { costOf, machineOfCell, operandsOf, statementsOf } from './language/ir.js';
export type { Block, Cell, Machine, Opcode, Register, Routine, Statement, Term } from './language/ir.js';
export { compileElementwise, compileFold } from './language/program.js';
export type { ElementwiseProgram, FedRoutine, Feed, FoldProgram, InputType, Program } from './language/program.js';
export { cellOf } from './language/representation.js';
export type { Code } from './language/source.js';
export type { CallValues } from './language/values.js';

export { POSITION } from './loops/loop.js';
export type { FoldLoop, Lookup, Loop, LoopBackend, LoopRunner, MapLoop, Nest, Operand } from './loops/loop.js';
export { distance, extentOf, operandsWith, partOf, simplify, withAxes, withInnermost, withRank } from './loops/nest.js';
export { writeParameter } from './loops/parameters.js';
