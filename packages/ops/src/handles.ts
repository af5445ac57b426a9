// The typed handle of every built-in Function: what `opyard/ops` exports.
export * from './primitives/index.js';
export * from './elementwise/index.js';
export * from './creation/index.js';
export * from './reduction/index.js';
export * from './scan/index.js';
export * from './movement/index.js';
export * from './indexing/index.js';
export * from './order/index.js';
export * from './products/index.js';
export * from './convolution/index.js';
export * from './network/index.js';
export * from './sparse/index.js';
export * from './fourier/index.js';
export * from './random/index.js';
export * from './linalg/index.js';
export * from './images/index.js';
