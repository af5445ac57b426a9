export * from '@opyard/ops';
