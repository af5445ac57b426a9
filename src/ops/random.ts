export * from '@opyard/ops/random';
export { default } from '@opyard/ops/random';
