export * from '@opyard/ops/convolution';
export { default } from '@opyard/ops/convolution';
