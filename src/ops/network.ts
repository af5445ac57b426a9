export * from '@opyard/ops/network';
export { default } from '@opyard/ops/network';
