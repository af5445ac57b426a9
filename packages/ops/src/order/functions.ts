export { ArgSort, Sort } from './sort.js';
