// A kernel may leave zeros in its outputs on purpose, so with no other kernel to compare, a gap has to be inferred.
import { sameShape } from '@opyard/core';
import type { Finding } from './findings.js';
import type { Runner, Subject } from './subject.js';
import { runTrial } from './trial.js';
import { formatIndex, isValues, type Values } from './values.js';
import { caseOf, type Variant } from './variants.js';

/** Whether any number is 0. */
export const hasZero = ({ data }: Values): boolean => data.some((value) => Number(value) === 0);

/**
 * Elements that stay 0 whatever the values are, in a result that has the shape of the input and no 0 in the example.
 * Indices can leave gaps rightly, so every input must be a float.
 */
export async function findBlanks(subject: Subject, runner: Runner, variant: Variant, y: Values): Promise<Finding[]> {
  const inputs = caseOf(variant).inputs.filter(isValues);
  const alike = inputs[0] && sameShape(inputs[0].shape, y.shape);
  if (!alike || !hasZero(y) || ![...inputs, y].every(({ dtype }) => dtype.startsWith('float'))) return [];
  let blanks = [...y.data.keys()];
  for (const fill of ['tiled', 'near', 'wide'] as const) {
    const outcome = await runTrial(subject, runner, caseOf({ ...variant, fill }));
    if ('thrown' in outcome) return [];
    blanks = blanks.filter((i) => outcome.outputs[0]!.data[i] === 0);
  }
  if (blanks.length === 0 || blanks.length === y.data.length) return [];
  const where = `${subject.nameOf('outputs', 0)}${formatIndex(y, blanks[0]!)}`;
  const count = `${blanks.length} of ${y.data.length} values`;
  const detail = `leaves ${where} at 0 for any input (${count}). If that is meant, put such a 0 in an example`;
  return [{ runner, check: 'unwritten', detail }];
}
