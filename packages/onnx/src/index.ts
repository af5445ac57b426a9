export { loadOnnx, type OnnxOptions } from './load.js';
export type { OnnxModel, OnnxValueInfo } from './model.js';
export { onnxOperators } from './operators/index.js';
