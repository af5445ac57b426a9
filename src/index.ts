import type { BuiltIns } from '@opyard/ops';

export { createRuntime, type RuntimeOptions } from './create-runtime.js';
export * from '@opyard/core';

declare module '@opyard/core' {
  interface KnownFunctions extends BuiltIns {}
}
