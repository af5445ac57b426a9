import type { BuiltIns } from '@opyard/ops';

export { createRuntime, type RuntimeOptions } from './create-runtime.js';
export * from '../packages/core/src/api.js';

declare module '@opyard/core' {
  interface KnownFunctions extends BuiltIns {}
}
