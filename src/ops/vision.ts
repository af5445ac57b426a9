export * from '@opyard/ops/vision';
export { default } from '@opyard/ops/vision';
