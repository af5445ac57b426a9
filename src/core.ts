import type { Runtime } from '@opyard/core';
import { assembleRuntime, type RuntimeOptions } from './create-runtime.js';

export * from './api.js';
// By name, since TypeScript would give a plug-in's declaration a copy of an interface that came through `*`.
export type { ContextTypes, KnownFunctions, MatrixTypes, TraitTypes } from './api.js';

/** A runtime with the array Functions and only the given `families`, for an application that minds its size. */
export function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  return assembleRuntime([], options);
}
