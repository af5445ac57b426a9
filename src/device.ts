export * from '@opyard/core/device-api';
export { primitiveKernels } from '@opyard/core';
