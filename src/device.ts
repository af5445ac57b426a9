export * from '@opyard/core/device-api';
export { primitiveKernels, teamKernels } from '@opyard/core';
