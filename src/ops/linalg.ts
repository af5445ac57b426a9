export * from '@opyard/ops/linalg';
export { default } from '@opyard/ops/linalg';
