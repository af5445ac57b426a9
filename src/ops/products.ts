export * from '@opyard/ops/products';
export { default } from '@opyard/ops/products';
