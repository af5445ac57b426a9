import type * as handles from './handles.js';

/** Every built-in Function, by name. */
export type BuiltIns = typeof handles;
