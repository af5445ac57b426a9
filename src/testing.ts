export { checkFunction } from '@opyard/testing';
export type {
  Check,
  CheckFailure,
  CheckOptions,
  CheckReport,
  Effort,
  PlainTensor,
  ReferenceFunction,
} from '@opyard/testing';
