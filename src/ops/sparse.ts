export * from '@opyard/ops/sparse';
export { default } from '@opyard/ops/sparse';
