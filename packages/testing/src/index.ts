export { checkFunction, type CheckOptions } from './check-function.js';
export type { Effort } from './effort.js';
export type { Check, CheckFailure, CheckReport } from './report.js';

export { AGENDAS } from './effort.js';
export { toJson } from './values.js';
