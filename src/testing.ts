export { checkFunction } from '@opyard/testing';
export type { Check, CheckFailure, CheckOptions, CheckReport, Effort } from '@opyard/testing';
