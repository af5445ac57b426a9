// What `opyard` and `opyard/core` both export.
import type { BuiltIns } from '@opyard/ops';

export * from '../packages/core/src/api.js';
export type { CpuMatrix } from '@opyard/cpu';
export type { GpuMatrix } from '@opyard/gpu';
export type { FunctionFamily } from '@opyard/ops';
export type { RuntimeOptions } from './create-runtime.js';

declare module '@opyard/core' {
  interface KnownFunctions extends BuiltIns {}
}
