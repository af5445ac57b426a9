export { createCApi, type CApi } from './capi/matrices.js';
export type { CMatrix } from './capi/handle.js';
export { Status } from './capi/status.js';
