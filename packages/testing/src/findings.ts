import type { Arrangement } from './arrangements.js';
import type { Check, CheckFailure } from './report.js';
import { smallerShapes } from './shapes.js';
import { formatRunner, type Runner, type Subject } from './subject.js';
import { formatCase, hasShape, type Case } from './values.js';
import { caseOf, measure, type Variant } from './variants.js';

/** A mistake of one kernel. */
export interface Finding {
  readonly runner: Runner;
  readonly check: Check;
  readonly detail: string;
  readonly arrangement?: Arrangement;
}

/** What is wrong at a variant; undefined if the Function refuses its values. */
export type Test = (variant: Variant, suspect?: Finding) => Promise<Finding[] | undefined>;

/** Bounds the search for a smaller failing case. */
const MOST_SHRINKS = 150;

const argumentsOf = ({ inputs, config }: Case) => ({
  inputs: inputs.map((input) => (hasShape(input) ? { shape: [...input.shape], dtype: input.dtype } : null)),
  config,
});

/** The mistakes found so far: each kind once for each kernel, with the smallest call that shows it. */
export class Findings {
  readonly failures: CheckFailure[] = [];
  readonly #found: Finding[] = [];

  constructor(private readonly subject: Subject) {}

  /** Whether a kernel has made a mistake of this kind, or of any. */
  has(runner: Runner, check?: Check): boolean {
    return this.#found.some((found) => found.runner === runner && (!check || found.check === check));
  }

  /** Records a mistake in the declaration. */
  fault(reason: string): void {
    this.failures.push({ check: 'declaration', message: `${this.subject.fn.name}: ${reason}` });
  }

  /** Records a mistake in the declaration that a call shows. */
  misdeclared(check: Check, call: Case, detail: string): void {
    this.failures.push({
      check,
      message: `${formatCase(this.subject.fn.name, call)}: ${detail}.`,
      ...argumentsOf(call),
    });
  }

  /** Records a kernel's mistake at a call, if it is new. */
  record(finding: Finding, call: Case): void {
    const { check, runner, detail } = finding;
    if (this.has(runner, check)) return;
    this.#found.push(finding);
    this.failures.push({
      check,
      message: `${formatCase(this.subject.fn.name, call)}: the ${formatRunner(runner)} ${detail}.`,
      kernel: runner.kernel.name,
      device: runner.device,
      ...argumentsOf(call),
    });
  }

  /** Records each new mistake at the smallest shapes that still show it. `written` is the example, if `start` is one. */
  async pursue(findings: readonly Finding[], start: Variant, test: Test, written?: Case): Promise<void> {
    for (let finding of findings) {
      const { runner, check } = finding;
      if (this.has(runner, check)) continue;
      let variant = start;
      let queue = smallerShapes(variant.shapes);
      for (let tries = 0; queue.length > 0 && tries < MOST_SHRINKS;) {
        const smaller = { ...variant, shapes: queue.shift()! };
        if (measure(this.subject, smaller) === undefined) continue;
        tries++;
        const again = (await test(smaller, finding))?.find((each) => each.runner === runner && each.check === check);
        if (again) [finding, variant, queue] = [again, smaller, smallerShapes(smaller.shapes)];
      }
      this.record(finding, variant === start && written ? written : caseOf(variant));
    }
  }
}
