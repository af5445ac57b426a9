import { bytesOf, type DType, type Kernel, wiringOf } from '@opyard/core';
import type { Arrangement } from './arrangements.js';
import { findBlanks, hasZero } from './blanks.js';
import { chunkingFault, temporariesFault } from './chunking.js';
import { typicalSize } from './comparison.js';
import { reconfigured } from './configs.js';
import type { Round } from './effort.js';
import { judgeExample, type Promised } from './examples.js';
import type { Finding, Findings, Test } from './findings.js';
import { judgeGradient } from './gradient.js';
import { judge, type Terms } from './judge.js';
import { randomFor, shuffled, type Random } from './random.js';
import type { Oracle } from './reference.js';
import { shapesOfKind, type ShapeKind } from './shapes.js';
import { Subject, formatRunner, type Runner } from './subject.js';
import { formatThrown, hasCode, runPlain, type Outcome } from './trial.js';
import { formatCase, type Case } from './values.js';
import { caseOf, leadingDType, measure, shapesOf, specsOf, type Fill, type Variant } from './variants.js';

/** Bounds the search for a case that a choosy kernel takes. */
const MOST_SEARCHES = 150;
const SEARCHED_KINDS = ['higher', 'even', 'medium', 'lower', 'long', 'large'] as const;

/** The state of one `checkFunction`: it makes cases from the examples, and tries them. */
export class Examination {
  readonly notes = new Set<string>();
  /** The runs of gradient Functions. */
  otherRuns = 0;
  readonly #random: Random;
  readonly #floors = new Map<Case, number[]>();
  /** Whether any example's result has a 0. */
  #zeros = false;
  #variants = 0;
  /** For each kernel that has given values, whether any were compared with another's or with the reference. */
  readonly #compared = new Map<Kernel, boolean>();

  constructor(
    private readonly subject: Subject,
    private readonly findings: Findings,
    private readonly seed: number,
    private readonly tolerance: number | undefined,
    private readonly oracle?: Oracle,
  ) {
    this.#random = randomFor(subject.fn.name, seed);
  }

  /** Tries an example as it is written. */
  async tryExample(example: Case | Promised): Promise<void> {
    const { subject, tolerance } = this;
    const plain = await runPlain(subject, example, subject.runners);
    if (plain.size === 0) return this.findings.fault(`No kernel takes ${formatCase(subject.fn.name, example)}.`);
    const [outputs = []] = [...plain.values()].flatMap((outcome) => ('outputs' in outcome ? [outcome.outputs] : []));
    const floors = outputs.map((output) => Math.min(1, typicalSize(output)));
    this.#floors.set(example, floors);
    this.#zeros ||= outputs.some(hasZero);
    if ('expected' in example)
      for (const finding of judgeExample(subject, example, plain, tolerance)) this.findings.record(finding, example);
    const runners = this.#byTrust();
    const ordered = new Map([...plain].sort(([a], [b]) => runners.indexOf(a) - runners.indexOf(b)));
    const findings = await this.#judge(example, ordered, { arrangements: [], tolerance, floors });
    await this.findings.pursue(findings, this.#variant(example, undefined), this.#kernelTest([]), example);
  }

  /** The other dtypes that the declaration allows for an example: in a random order, but the wide ones last. */
  otherDTypes(example: Case, dtypes: readonly DType[]): DType[] {
    const own = leadingDType(example);
    const taken = (dtype: DType) => measure(this.subject, this.#variant(example, dtype)) !== undefined;
    const others = shuffled(
      this.#random,
      dtypes.filter((dtype) => own && dtype !== own && taken(dtype)),
    );
    // A GPU computes in 64 bits in software, which takes far longer to compile. Integers often give float64.
    const isWide = (dtype: DType) => {
      const outputs = this.subject.outputsOf(specsOf(this.#variant(example, dtype)))!;
      return [{ dtype }, ...outputs].some((each) => bytesOf(each.dtype) > 4);
    };
    return [...others.filter((dtype) => !isWide(dtype)), ...others.filter(isWide)];
  }

  /** The examples under other configs, in a random order. */
  otherConfigs(examples: readonly Case[]): Case[] {
    return shuffled(
      this.#random,
      examples.flatMap((example) => reconfigured(this.subject, example)),
    );
  }

  /** Tries variants of an example. */
  async tryRound(example: Case, round: Round, dtype?: DType): Promise<void> {
    for (const [kind, ...arrangements] of round) {
      const variant = this.#variantOfKind(example, kind, dtype);
      // The example's own shapes are tried with values like its own; all others with both signs, if those are taken.
      const first = arrangements.includes('broadcast') ? 'repeated' : kind === 'same' ? 'near' : 'wide';
      await this.#attempt(variant, [first, 'near', 'tiled'], this.#kernelTest(arrangements));
    }
  }

  /** Looks for a case for each kernel that has declined all so far. */
  async reachIdleKernels(examples: readonly Case[], dtypes: readonly DType[]): Promise<void> {
    const { subject } = this;
    const idle = (runner: Runner) => !subject.runs.has(runner) && !this.findings.has(runner);
    const searches = [
      ...SEARCHED_KINDS.flatMap((kind) => examples.map((example) => ({ example, kind, dtype: undefined }))),
      ...examples.flatMap((example) =>
        this.otherDTypes(example, dtypes).map((dtype) => ({ example, kind: 'medium' as const, dtype })),
      ),
    ];
    for (const { example, kind, dtype } of searches.slice(0, MOST_SEARCHES)) {
      if (!subject.runners.some(idle)) return;
      const variant = this.#variantOfKind(example, kind, dtype);
      if (!subject.runners.some((runner) => idle(runner) && subject.accepts(runner, specsOf(variant)))) continue;
      await this.#attempt(variant, ['wide', 'near', 'tiled'], this.#kernelTest(['stepped', 'add']));
    }
    for (const runner of subject.runners.filter(idle)) {
      this.notes.add(`The ${formatRunner(runner)} declined every case. Add an example that it takes.`);
    }
  }

  /** Holds some of the Function's gradients to finite differences, at one variant of each example. */
  async tryGradients(
    names: readonly string[],
    examples: readonly (readonly [Case, ShapeKind])[],
    devices = this.subject.devices,
  ): Promise<void> {
    const { rt, fn } = this.subject;
    for (const name of devices.length > 0 ? names : []) {
      if (!rt.functions().includes(name)) {
        this.findings.fault(`Its gradient '${name}' is not a Function here. List it in the plug-in's 'functions'.`);
        continue;
      }
      using gradient = new Subject(rt, rt.dispatcher.registry.gradient(fn, name), devices);
      const wiring = wiringOf(fn, gradient.fn);
      if (typeof wiring === 'string') {
        this.findings.fault(wiring);
        continue;
      }
      const test: Test = (variant) => judgeGradient(this.subject, gradient, wiring, caseOf(variant));
      for (const [example, kind] of examples) {
        const fills = [kind === 'same' ? 'near' : 'wide', 'near', 'tiled'] as const;
        await this.#attempt(this.#variantOfKind(example, kind, undefined), fills, test);
      }
      if (gradient.runs.size === 0) this.notes.add(`No kernel of ${name} ran, so the gradient is unchecked.`);
      for (const runs of gradient.runs.values()) this.otherRuns += runs;
    }
  }

  /** Holds the Function's `chunking` to whole calls, on the examples and on larger variants of them. */
  async tryChunking(examples: readonly Case[]): Promise<void> {
    const { subject, tolerance } = this;
    const larger = (example: Case, kind: ShapeKind) =>
      caseOf({ ...this.#variantOfKind(example, kind, undefined), fill: 'near' });
    for (const [i, example] of examples.entries()) {
      for (const kind of [undefined, 'medium', ...(i === 0 ? (['higher', 'large'] as const) : [])] as const) {
        const call = kind ? larger(example, kind) : example;
        const fault = await (kind === 'large'
          ? temporariesFault(subject, call)
          : chunkingFault(subject, call, tolerance));
        if (fault) return this.findings.misdeclared('chunking', call, `its 'chunking' is wrong: ${fault}`);
      }
    }
  }

  /** A note on the kernels whose values only their examples vouch for. One on two devices would repeat its mistake. */
  uncompared(): string[] {
    const names = [...this.#compared].flatMap(([kernel, compared]) => (compared ? [] : `'${kernel.name}'`));
    const fix = this.oracle ? 'The reference gave no result' : "Give checkFunction a 'reference'";
    const note = `Nothing was compared with the kernel ${names.join(' or ')}, so only the examples show that its values are right. ${fix}.`;
    return names.length > 0 ? [note] : [];
  }

  async #judge(call: Case, plain: ReadonlyMap<Runner, Outcome>, terms: Terms): Promise<Finding[]> {
    const { oracle } = this;
    const kernels = new Set([...plain].flatMap(([{ kernel }, outcome]) => ('outputs' in outcome ? kernel : [])));
    const outputs = kernels.size > 0 ? await oracle?.(call) : undefined;
    for (const kernel of kernels)
      this.#compared.set(kernel, this.#compared.get(kernel) || kernels.size > 1 || outputs !== undefined);
    return judge(this.subject, call, plain, terms, outputs && { name: 'the reference', outputs, compute: oracle! });
  }

  #variant(example: Case, dtype: DType | undefined): Variant {
    const seed = this.seed * 1000 + this.#variants++;
    return { example, shapes: shapesOf(example), dtype: dtype ?? leadingDType(example), fill: 'tiled', seed };
  }

  #variantOfKind(example: Case, kind: ShapeKind, dtype: DType | undefined): Variant {
    const start = this.#variant(example, dtype);
    const sizeAt = (shapes: Variant['shapes']) => measure(this.subject, { ...start, shapes });
    return { ...start, shapes: shapesOfKind(kind, start.shapes, sizeAt, this.#random) ?? start.shapes };
  }

  /** The kernels, with those that got an example wrong last, so that they are nobody's reference. */
  #byTrust(): Runner[] {
    const wrong = (runner: Runner) => this.findings.has(runner, 'example');
    return this.subject.runners.toSorted((a, b) => Number(wrong(a)) - Number(wrong(b)));
  }

  #kernelTest(wanted: readonly Arrangement[]): Test {
    const { subject, tolerance } = this;
    return async (variant, suspect) => {
      const call = caseOf(variant);
      const runners = this.#byTrust();
      const plain = await runPlain(subject, call, runners);
      const thrown = [...plain.values()].map((outcome) => ('thrown' in outcome ? outcome.thrown : undefined));
      // Only a kernel sees values, so that is where a bad index or a singular matrix is refused.
      if (hasCode(thrown[0], 'OUT_OF_RANGE', 'BAD_ARGUMENT')) return undefined;
      const unpromised = !subject.fn.dtypes && variant.dtype !== leadingDType(variant.example);
      if (unpromised && thrown.length > 0 && thrown.every((each) => hasCode(each, 'DTYPE_MISMATCH', 'BAD_CODE'))) {
        const reason = formatThrown(thrown[0]).split('\n')[0]!;
        this.notes.add(`infer takes ${variant.dtype}, but no kernel does (${reason}). List the Function's 'dtypes'.`);
        return [];
      }
      const arrangements = suspect ? wanted.filter((each) => each === suspect.arrangement) : wanted;
      const floors = this.#floors.get(variant.example) ?? [];
      const madeUp = variant.fill === 'wide' || variant.fill === 'repeated';
      const findings = await this.#judge(call, plain, { arrangements, tolerance, floors, madeUp });
      return findings.length > 0 ? findings : this.#blanks(variant, plain);
    };
  }

  /** Looks for gaps in the output of a hand-written kernel that has no other beside it to show them. */
  async #blanks(variant: Variant, plain: ReadonlyMap<Runner, Outcome>): Promise<Finding[]> {
    if (plain.size !== 1 || this.#zeros || !this.#floors.has(variant.example)) return [];
    const [runner, outcome] = [...plain][0]!;
    const y = 'outputs' in outcome ? outcome.outputs[0] : undefined;
    if (!y || runner.kernel.device === 'any' || runner.kernel.handles.wholeOutput) return [];
    return findBlanks(this.subject, runner, variant, y);
  }

  /** Tests a variant with the first fill whose values are taken. */
  async #attempt(recipe: Variant, fills: readonly Fill[], test: Test): Promise<void> {
    for (const fill of new Set(fills)) {
      const variant = { ...recipe, fill };
      const findings = await test(variant);
      if (findings) return this.findings.pursue(findings, variant, test);
    }
  }
}
