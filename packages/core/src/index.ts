export * from './api.js';
export * from './device-api.js';

// Plumbing that the workspace's packages share. It gives no access that a plug-in lacks, and users never see it.
export { BoundedCache, reshaped } from '@opyard/compiler';
export { ELEMENTWISE, type FoldChunking, type HaloChunking } from './contract/chunking.js';
export { holdsCallback, isRecord, parseConfig } from './contract/config.js';
export type { ConfigFor } from './contract/call-types.js';
export type { PerName } from './contract/function.js';
export { signatureOf } from './primitives/signature.js';
export type { ValueType } from '@opyard/compiler';
export type { Capture } from './contract/device.js';
export { blame, checkDType, describeValue, messageOf, suggestion } from '@opyard/compiler';
export { turn } from './graph/recording.js';
export { Runtime } from './runtime/runtime.js';

export { Generate, Map, Reduce, Scan, elementwiseOf, foldOf, shapeOf } from './primitives/declarations.js';
export { Copy } from './primitives/copy.js';
export { primitiveKernels } from './primitives/device-kernels.js';
export { teamKernels } from './primitives/team-kernels.js';
export { Accumulate, Tiles, Vectorize } from './primitives/tile-declarations.js';
export { varyingRegisters } from '@opyard/compiler';
export { gradientsOf, inputOfShapeKey, wiringOf, type Wiring } from './contract/gradients.js';
export { MAX_PRINTED, REPORT_WORDS, reportText, showPrinted, type Report } from '@opyard/compiler';
export { argumentName, bareName, propertiesOf, type Schema } from './contract/signature.js';
export { checkAttached } from './tensor/transfer.js';
