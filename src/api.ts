// What `opyard` and `opyard/core` both export.
/// <reference lib="esnext.disposable" preserve="true" />
/// <reference lib="dom" preserve="true" />
import type { BuiltIns } from '@opyard/ops';

export * from '@opyard/core/api';
export type { CpuMatrix } from '@opyard/cpu';
export type { GpuMatrix } from '@opyard/gpu';
export type { FunctionFamily } from '@opyard/ops';
export type { RuntimeOptions } from './create-runtime.js';

declare module '@opyard/core/extensions' {
  interface KnownFunctions extends BuiltIns {}
}
