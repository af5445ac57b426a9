export * from './api.js';
export * from './device-api.js';

// Plumbing that the workspace's packages share. It gives no access that a plug-in lacks, and users never see it.
export { BoundedCache } from './bounded-cache.js';
export type { Capture } from './device.js';
export { describeValue, messageOf, suggestion } from './errors.js';
export { Runtime } from './runtime/runtime.js';
