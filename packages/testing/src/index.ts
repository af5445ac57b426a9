// What `opyard/testing` exports.
export { checkFunction, type CheckOptions } from './check-function.js';
export type { Effort } from './effort.js';
export type { PlainTensor, ReferenceFunction } from './reference.js';
export type { Check, CheckFailure, CheckReport } from './report.js';

// For `opyard check`: the levels of effort, and a report as JSON.
export { AGENDAS } from './effort.js';
export { toJson } from './values.js';

// For `opyard bench`: each kernel on each device, under a name that pins it.
export { Subject, type Runner } from './subject.js';
