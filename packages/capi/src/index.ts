export { createCApi, type CApi } from './matrices.js';
export type { CMatrix } from './handle.js';
export { Status } from './status.js';
