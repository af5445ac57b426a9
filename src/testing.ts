export { checkFunction, type CheckOptions } from './testing/check-function.js';
export type { Effort } from './testing/effort.js';
export type { Check, CheckFailure, CheckReport } from './testing/report.js';
