export * from '../packages/core/src/device-api.js';
export { primitiveKernels } from '@opyard/core';
