// What `opyard/testing` exports.
export { checkFunction, type CheckOptions } from './check-function.js';
export type { Effort } from './effort.js';
export type { Check, CheckFailure, CheckReport } from './report.js';

// For `opyard check`: the levels of effort, and a report as JSON.
export { AGENDAS } from './effort.js';
export { toJson } from './values.js';
