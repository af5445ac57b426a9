export * from '@opyard/cpu/api';
