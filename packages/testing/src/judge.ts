// Runs one case on every kernel, in several arrangements, and says what each got wrong.
import { bytesOf, decodeArray, isInexact, storageArrayOf } from '@opyard/core';
import { ARRANGEMENTS, type Arrangement } from './arrangements.js';
import { differences, formatDifference, toleranceFor } from './comparison.js';
import { areOtherFactors } from './factorizations.js';
import type { Finding } from './findings.js';
import { randomFor } from './random.js';
import type { Oracle } from './reference.js';
import { formatRunner, type Runner, type Subject } from './subject.js';
import {
  addendFor,
  fillerOf,
  formatThrown,
  hasCode,
  runTrial,
  type Fault,
  type Outcome,
  type Reference,
} from './trial.js';
import { formatIndex, isValues, numbersOf, valuesFrom, type Case, type Values } from './values.js';

/** How one case is judged. */
export interface Terms {
  readonly arrangements: readonly Arrangement[];
  /** Overrides the dtypes' own. */
  readonly tolerance: number | undefined;
  /** For each output, the size that its values have in an example, up to 1. */
  readonly floors: readonly number[];
  /** The values are small ones of the check's own, so only a long chain of operations can make them overflow. */
  readonly madeUp?: boolean;
}

/** Outputs that others are held to, and the way to those of another case. */
interface Standard {
  readonly name: string;
  readonly outputs: readonly Values[];
  readonly compute: Oracle;
}

function standardOf(subject: Subject, { runner, outputs }: Reference): Standard {
  const compute: Oracle = async (call) => {
    const outcome = await runTrial(subject, runner, call);
    return 'outputs' in outcome ? outcome.outputs : undefined;
  };
  return { name: formatRunner(runner), outputs, compute };
}

/** Judges a case, given its plain runs. Without a `reference`, the first sound kernel is that. */
export async function judge(
  subject: Subject,
  call: Case,
  plain: ReadonlyMap<Runner, Outcome>,
  terms: Terms,
  reference?: Standard,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [runner, first] of plain) {
    const report = ([check, detail]: Fault, arrangement: Arrangement = 'plain') =>
      findings.push({ runner, check, arrangement, detail });
    if ('thrown' in first) {
      report(['error', `throws ${formatThrown(first.thrown)}`]);
      continue;
    }
    const own = { runner, outputs: first.outputs };
    const before = findings.length;
    for (const fault of first.faults) report(fault);
    for (const arrangement of ['again', ...terms.arrangements] as const) {
      // One mistake spoils every later run, and would be reported under each of their names.
      if (findings.length > before && arrangement !== 'again') break;
      // Without guards, stray writes would land in the caller's own tensors.
      if (first.faults.some(([check]) => check === 'stray-write')) break;
      for (const fault of await rearranged(subject, call, own, arrangement, terms)) report(fault, arrangement);
    }
    if (findings.slice(before).some(({ check }) => check === 'unwritten' || check === 'unrepeatable')) continue;
    const difference = reference && (await compare(subject, call, own.outputs, reference, terms));
    if (difference && !isAsRight(subject, own.outputs, reference!, terms)) {
      const { got, wanted, count, zeros } = difference;
      const detail = `gives ${got}, but ${reference!.name} gives ${wanted} ${count}`;
      report(
        zeros ? ['unwritten', `${detail}. All of those are still 0, as if left unwritten`] : ['disagreement', detail],
      );
    }
    reference ??= standardOf(subject, own);
  }
  return findings;
}

const isAsRight = ({ fn }: Subject, outputs: readonly Values[], reference: Standard, { tolerance }: Terms) =>
  areOtherFactors(fn.name, outputs, reference.outputs, tolerance ?? toleranceFor(outputs.map(({ dtype }) => dtype)));

/** The mistakes in a run with other layouts, which must give what the kernel's plain run gave. */
async function rearranged(subject: Subject, call: Case, own: Reference, arrangement: Arrangement, terms: Terms) {
  const { check, phrase } = ARRANGEMENTS[arrangement];
  const outcome = await runTrial(subject, own.runner, call, arrangement);
  if ('thrown' in outcome) {
    const declined = hasCode(outcome.thrown, 'NO_KERNEL');
    const fault: Fault = [
      arrangement === 'again' ? 'error' : check,
      `throws ${phrase}: ${formatThrown(outcome.thrown)}`,
    ];
    return declined ? [] : [fault];
  }
  const faults = outcome.faults.map(([kind, detail]): Fault => [kind, `${detail}, ${phrase}`]);
  if (arrangement === 'again') {
    // A kernel may fill a cache when it first meets some layouts, so only a run that repeats one can show a leak.
    const repeated = outcome.leaked > 0 && (await runTrial(subject, own.runner, call, arrangement));
    if (repeated && 'leaked' in repeated && repeated.leaked > 0) {
      const fix = "Make temporaries with the context's call, empty and tensor, or dispose them";
      faults.push(['leak', `leaks ${repeated.leaked} of its allocations on every call. ${fix}`]);
    }
    const unwritten = findUnwritten(subject, own.outputs, outcome.outputs);
    if (unwritten) return [...faults, unwritten];
  }
  const adds = 'add' in ARRANGEMENTS[arrangement];
  const difference = await compare(subject, call, outcome.outputs, standardOf(subject, own), terms, {
    adjust: adds ? withAddend : undefined,
    rerun: arrangement === 'again',
  });
  if (!difference) return faults;
  const stale = arrangement === 'again' && own.runner.kernel.handles.wholeOutput;
  const hint = stale ? '. With handles.wholeOutput, an output starts with any content' : '';
  return [
    ...faults,
    [check, `gives ${difference.got}, not ${difference.wanted}, ${phrase} ${difference.count}${hint}`] as const,
  ];
}

function withAddend(values: Values): Values {
  const addend = addendFor(values).data;
  const data = (values.data as Float64Array).map((value, i) => value + (addend[i] as number));
  return { ...values, data: values.dtype === 'bool' ? data.map(Math.sign) : data };
}

/** Numbers that held the filler after both runs, though the filler was another each time. */
function findUnwritten(subject: Subject, first: readonly Values[], second: readonly Values[]): Fault | undefined {
  for (const [k, output] of first.entries()) {
    const { dtype, data } = output;
    const [early, late] = (['plain', 'again'] as const).map((arrangement) => {
      const { buffer } = new Uint8Array(bytesOf(dtype)).fill(fillerOf(arrangement));
      return decodeArray(new (storageArrayOf(dtype))(buffer, 0, 1), dtype)[0];
    });
    if (!data.includes(early as never)) continue;
    const left = [...data.keys()].filter((i) => data[i] === early && second[k]!.data[i] === late);
    if (left.length === 0) continue;
    const where = `${subject.nameOf('outputs', k)}${formatIndex(output, left[0]!)}`;
    return [
      'unwritten',
      `leaves ${where} unwritten (${left.length} of ${data.length} values), but has handles.wholeOutput`,
    ];
  }
  return undefined;
}

/** The first output that differs from a reference by more than rounding explains. A rerun has no such excuse. */
async function compare(
  subject: Subject,
  call: Case,
  outputs: readonly Values[],
  reference: Standard,
  terms: Terms,
  { adjust = (values: Values) => values, rerun = false } = {},
) {
  const dtypes = [...call.inputs.filter(isValues), ...outputs].map(({ dtype }) => dtype);
  const tolerance = terms.tolerance ?? toleranceFor(dtypes);
  for (const [k, actual] of outputs.entries()) {
    const expected = adjust(reference.outputs[k]!);
    const allowance = { tolerance, floor: terms.floors[k] || 1, mayOverflow: terms.madeUp && !rerun };
    if (differences(actual, expected, allowance).length === 0) continue;
    const disturbed = rerun ? [] : await nearbyOutputs(call, reference.compute, tolerance);
    const nearby = disturbed.map((each) => adjust(each[k]!));
    const positions = differences(actual, expected, { ...allowance, nearby });
    if (positions.length === 0) continue;
    const zeros = positions.every((i) => Number(actual.data[i]) === 0);
    return { ...formatDifference(subject.nameOf('outputs', k), actual, expected, positions), zeros };
  }
  return undefined;
}

/** Outputs for slightly disturbed inputs. They show where a result is ill-conditioned, or next to a jump. */
async function nearbyOutputs(call: Case, compute: Oracle, tolerance: number) {
  const results: (readonly Values[])[] = [];
  for (const round of [0, 1, 2, 3]) {
    const random = randomFor(round >> 1);
    const disturb = (values: Values) => {
      const numbers = numbersOf(values);
      const sign = () => (random() < 0.5 === (round % 2 === 0) ? 1 : -1);
      return valuesFrom(values, (i) => numbers[i]! * (1 + (sign() * tolerance) / 8));
    };
    const inputs = call.inputs.map((input) => (isValues(input) && isInexact(input.dtype) ? disturb(input) : input));
    const outputs = await compute({ ...call, inputs });
    if (outputs) results.push(outputs);
  }
  return results;
}
