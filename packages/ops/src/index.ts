export type { BuiltIns } from './catalogue.js';
export * from './handles.js';
export { mlMatrixKernels } from './ml-matrix.js';
