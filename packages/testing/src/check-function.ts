import {
  DTYPES,
  OpyardError,
  checkDType,
  messageOf,
  suggestion,
  type DType,
  type CallTarget,
  type Example,
  type Runtime,
  gradientsOf,
} from '@opyard/core';
import type { AnyFunction, ConfigOutput, KnownFunctions } from '@opyard/core';
import { AGENDAS, type Agenda, type Effort } from './effort.js';
import { Examination } from './examination.js';
import { originsOf, parseExample, standInCases } from './examples.js';
import { Findings } from './findings.js';
import { oracleOf, type ReferenceFunction } from './reference.js';
import type { CheckFailure, CheckReport } from './report.js';
import { Subject } from './subject.js';
import type { Case } from './values.js';

/** The options of {@link checkFunction}. */
export interface CheckOptions<Config = object> {
  /** A plain function that every kernel is held to: from the inputs and the config to one flat array for each output. */
  readonly reference?: ReferenceFunction<Config> | undefined;
  /** 'normal' unless told. 'quick' tries few shapes and one more dtype; 'full' tries each example in every dtype. */
  readonly effort?: Effort | undefined;
  /** The device types to check on; all of the runtime's unless told. */
  readonly devices?: readonly string[] | undefined;
  /** Those on which the Function's gradients are checked; the same unless told. */
  readonly gradientDevices?: readonly string[] | undefined;
  /** The dtypes that the examples are also tried in, where the declaration takes them; all but bfloat16 unless told. */
  readonly dtypes?: readonly DType[] | undefined;
  /** Examples to try beside the declaration's. */
  readonly examples?: readonly Example[] | undefined;
  /** How far floats may differ, relative to their size. By default 1e-2, 5e-5 and 1e-11 for 16, 32 and 64 bits, and 8e-2 for bfloat16. */
  readonly tolerance?: number | undefined;
  /** Picks other shapes and values. One seed always gives the same cases. */
  readonly seed?: number | undefined;
}

type Declared<Target> = Target extends keyof KnownFunctions ? KnownFunctions[Target] : Target;
type ConfigOf<Target> = Declared<Target> extends infer Fn extends AnyFunction ? ConfigOutput<Fn['config']> : object;

/** A kernel that is older than bfloat16 may take it for float16, and must go on passing. */
const NUMPY_DTYPES = DTYPES.filter((dtype) => dtype !== 'bfloat16');

const OPTION_KEYS = ['effort', 'devices', 'gradientDevices', 'dtypes', 'examples', 'tolerance', 'seed', 'reference'];

/**
 * Tries every kernel of a Function on every device: on its examples, and on variants of them in other shapes, dtypes,
 * configs and layouts. A gradient is held to finite differences, whether it or its forward Function is named.
 * It reports mistakes and does not throw for them, so it suits any test runner.
 */
export async function checkFunction<Target extends CallTarget>(
  rt: Runtime,
  target: Target,
  options: CheckOptions<ConfigOf<Target>> = {},
): Promise<CheckReport> {
  const { effort = 'normal', examples = [], tolerance, seed = 0, reference } = checkOptions(rt, options);
  const devices = options.devices ?? rt.devices.map(({ type }) => type);
  const dtypes = options.dtypes?.map(checkDType) ?? NUMPY_DTYPES;
  using subject = new Subject(rt, target, [...new Set(devices)]);
  const findings = new Findings(subject);
  const examination = new Examination(
    subject,
    findings,
    seed,
    tolerance,
    reference && oracleOf(subject, findings, reference),
  );
  const cases = await casesOf(subject, findings, [...(subject.fn.examples ?? []), ...examples]);
  const agenda = AGENDAS[effort];

  for (const example of cases) await examination.tryExample(example);
  const tried = new Set<string>();
  for (const [i, example] of cases.entries()) {
    await examination.tryRound(example, i === 0 ? agenda.first : agenda.later);
    for (const dtype of examination.otherDTypes(example, dtypes)) {
      if (!agenda.everyPair && (tried.has(dtype) || tried.size >= agenda.dtypes)) continue;
      tried.add(dtype);
      await examination.tryRound(example, agenda.retyped, dtype);
    }
  }
  const others = examination.otherConfigs(cases);
  const chosen = others.slice(0, agenda.configs);
  for (const other of chosen) await examination.tryRound(other, agenda.reconfigured);
  if (cases.length > 0) await examination.reachIdleKernels([...cases, ...others], dtypes);
  await examination.tryGradients(
    gradientsOf(subject.fn),
    gradientCases(cases, chosen, agenda),
    options.gradientDevices,
  );
  // A kernel that is wrong would make its Function's chunking look so too.
  if (subject.fn.chunking && findings.failures.length === 0) await examination.tryChunking([...cases, ...chosen]);

  const reports = [reportOf(subject, findings, examination)];
  for (const name of originsOf(subject)) {
    const report = await checkAsGradient(subject, name, agenda, seed);
    // A kernel with a mistake of its own would only be blamed for it twice.
    const isNew = ({ kernel, device }: CheckFailure) =>
      !kernel || !findings.failures.some((known) => known.kernel === kernel && known.device === device);
    reports.push({ ...report, failures: report.failures.filter(isNew) });
  }
  const failures = reports.flatMap((report) => report.failures);
  const notes = [...new Set(reports.flatMap((report) => report.notes))];
  // Finite differences are a gradient's reference.
  if (reports.length === 1) notes.push(...examination.uncompared());
  return { ok: failures.length === 0, failures, notes, runs: reports.reduce((sum, { runs }) => sum + runs, 0) };
}

/** Holds a gradient to finite differences of a Function that names it. Its kernels may agree and all be wrong. */
async function checkAsGradient({ rt, fn, devices }: Subject, name: string, agenda: Agenda, seed: number) {
  using forward = new Subject(rt, name, devices);
  const findings = new Findings(forward);
  const examination = new Examination(forward, findings, seed, undefined);
  // What is wrong with the forward Function's own examples or kernels is for its own check to report.
  const cases = await casesOf(forward, new Findings(forward), forward.fn.examples ?? []);
  const others = examination.otherConfigs(cases).slice(0, agenda.configs);
  await examination.tryGradients([fn.name], gradientCases(cases, others, agenda));
  return reportOf(forward, findings, examination);
}

const gradientCases = (examples: readonly Case[], others: readonly Case[], agenda: Agenda) => [
  ...examples.flatMap((example) => agenda.gradients.map((kind) => [example, kind] as const)),
  ...others.map((other) => [other, 'odd'] as const),
];

function reportOf(subject: Subject, { failures }: Findings, { notes, otherRuns }: Examination) {
  const runs = [...subject.runs.values()].reduce((sum, count) => sum + count, otherRuns);
  return { failures, notes: [...notes], runs };
}

async function casesOf(subject: Subject, findings: Findings, examples: readonly Example<unknown>[]) {
  if (subject.runners.length === 0) {
    findings.fault(`It has no kernel for ${subject.devices.join(' or ')}.`);
    return [];
  }
  const cases: Case[] = examples.length ? [] : await standInCases(subject);
  if (examples.length + cases.length === 0) findings.fault("It needs 'examples': the checks start from them.");
  for (const [i, example] of examples.entries()) {
    try {
      cases.push(await parseExample(subject, example));
    } catch (error) {
      findings.fault(`Example ${i} does not fit the declaration. ${messageOf(error)}`);
    }
  }
  return cases;
}

function checkOptions(rt: Runtime, options: CheckOptions<never>): CheckOptions<never> {
  const refuse = (reason: string) => new OpyardError('BAD_ARGUMENT', `checkFunction: ${reason}`);
  if (typeof rt?.functions !== 'function')
    throw refuse('the first argument is a runtime. Did you await createRuntime?');
  const unknown = Object.keys(options).find((key) => !OPTION_KEYS.includes(key));
  if (unknown) throw refuse(`unknown option '${unknown}'.${suggestion(unknown, OPTION_KEYS)}`);
  const { effort = 'normal', devices, gradientDevices = [], examples = [], tolerance = 0, seed = 0 } = options;
  if (!Object.hasOwn(AGENDAS, effort)) throw refuse(`'effort' is quick, normal or full, not '${effort}'.`);
  if (!(Number.isFinite(tolerance) && tolerance >= 0)) throw refuse("'tolerance' must be a number from 0 up.");
  if (!Number.isSafeInteger(seed)) throw refuse("'seed' must be a whole number.");
  if (options.reference !== undefined && typeof options.reference !== 'function')
    throw refuse("'reference' must be a function from the inputs and the config to the outputs.");
  if (!Array.isArray(examples)) throw refuse("'examples' must be an array.");
  if (devices !== undefined && !(Array.isArray(devices) && devices.length > 0)) {
    throw refuse("'devices' must list device types, such as ['cpu'].");
  }
  if (!Array.isArray(gradientDevices)) throw refuse("'gradientDevices' must list device types, such as ['cpu'].");
  for (const type of [...(devices ?? []), ...gradientDevices]) rt.device(type);
  return options;
}
