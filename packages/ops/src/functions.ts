// Every built-in Function, without its family's kernels.
export * from './primitives/functions.js';
export * from './elementwise/functions.js';
export * from './creation/functions.js';
export * from './reduction/functions.js';
export * from './scan/functions.js';
export * from './movement/functions.js';
export * from './indexing/functions.js';
export * from './order/functions.js';
export * from './products/functions.js';
export * from './convolution/functions.js';
export * from './network/functions.js';
export * from './sparse/functions.js';
export * from './fourier/functions.js';
export * from './random/functions.js';
export * from './linalg/functions.js';
export * from './images/functions.js';
export * from './vision/functions.js';
