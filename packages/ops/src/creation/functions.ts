export { Arange } from './arange.js';
export { Full } from './full.js';
