// What `opyard` exports: all that is needed to call Functions and to write them.
export { OpyardError, type ErrorCode } from '@opyard/compiler';

export { inexactOf, promote, resultType, type NumberType, type WeakType } from '@opyard/compiler';
export { DTYPES, bytesOf, dtypesOfKind, isDType, isHalf, isInexact, isInteger } from '@opyard/compiler';
export { kindOf, partsOf, rangeOf, realOf } from '@opyard/compiler';
export type { DType, DTypeKind, Scalar, TypedArray } from '@opyard/compiler';

export type { HostData, Nested } from './tensor/host-data.js';
export type { ArrayOf } from './tensor/known-dtype.js';
export { MatrixHandle } from './tensor/matrix-handle.js';
export { broadcastShapes, formatSpec, normalizeAxes, normalizeAxis } from '@opyard/compiler';
export { reducedShape, sameShape, sizeOf, type Shape, type SparseFormat, type TensorSpec } from '@opyard/compiler';
export type { LiveTensor, MemoryUse } from './memory/attached-device.js';
export { Tensor, type ReduceOptions } from './tensor/tensor.js';
export { permutationOf, type AxisSlice, type ViewOptions } from '@opyard/compiler';
export { fromNdarray, toNdarray, type Ndarray } from './tensor/ndarray.js';
export type { SparseOptions } from './sparse/create.js';
export { SparseMatrix, type SparseLines } from './sparse/sparse-matrix.js';

export type { Code } from '@opyard/compiler';
export type { CodeContext } from './contract/code-types.js';
export type { Index, InputTensor, Tile } from './contract/library-types.js';
export type { Chunking, LazyCall } from './contract/chunking.js';
export { defineFunction } from './contract/function.js';
export type { AnyFunction, Example, FunctionDeclaration, FunctionDefinition, NoConfig } from './contract/function.js';
export { kernel, type Epilogue, type Handles, type Kernel, type KernelContext, type Offer } from './contract/kernel.js';
export { definePlugin, type Plugin, type PluginDeclaration } from './registry/plugin.js';
export { z, type ConfigInput, type ConfigOutput, type ConfigSchema } from './contract/schema.js';
export type * from './contract/zod-types.js';

export type { Device } from './contract/device.js';
export type { DeviceInfo } from './memory/device-memory.js';
export type { ContextTypes, KnownFunctions, MatrixTypes, TraitTypes } from './extensions.js';
export { BufferArg, BufferArgs, type ArgMode, type Argument, type Arguments } from './contract/buffer-args.js';

export type { CalcOptions, CallOptions, CallTarget } from './contract/call-types.js';
export type { ConfiguredFunction } from './runtime/configured-function.js';
export type { Description, Explanation, Runtime } from './runtime/runtime.js';
export type { StorageOptions, TensorOptions } from './tensor/options.js';
export type { Profile, ProfiledCall } from './graph/profile.js';
export type { Access, CallNode, CreateNode, RecordedNode, WriteNode } from './graph/nodes.js';
export type { Stages } from './primitives/plan.js';
export type { RecordedLaunch } from './graph/nodes.js';
export type { RecordOptions, Recording } from './graph/recording.js';
export type { Workspace } from './runtime/workspace.js';
