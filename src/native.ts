export * from '@opyard/native';
