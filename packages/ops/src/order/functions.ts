export { ArgSort, Sort } from './sort.js';
export { TopK } from './top-k.js';
