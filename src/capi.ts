export * from '@opyard/capi';
