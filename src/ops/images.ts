export * from '@opyard/ops/images';
export { default } from '@opyard/ops/images';
