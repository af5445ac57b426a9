export * from '@opyard/chunked';
