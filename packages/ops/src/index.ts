// The built-in Functions. Each family, with all of its kernels, is an entry of its own: `@opyard/ops/<family>`.
import type * as functions from './functions.js';

export type { FunctionFamily } from './define-family.js';
export * from './functions.js';

/** Every built-in Function, by name. */
export type BuiltIns = typeof functions;
