export * from '@opyard/ops/order';
export { default } from '@opyard/ops/order';
