export * from '@opyard/gpu/api';
