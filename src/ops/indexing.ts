export * from '@opyard/ops/indexing';
export { default } from '@opyard/ops/indexing';
