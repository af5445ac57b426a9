export { SampledMatMul } from './sampled.js';
