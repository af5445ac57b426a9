export * from '@opyard/ops/fourier';
export { default } from '@opyard/ops/fourier';
