import type { OpyardError } from '../errors.js';

/** Whether some enqueued work has failed, which a device may learn only later. */
export class Verdict {
  /** True once the work is known to have succeeded. */
  passed = false;
  /** Resolves to the failure, or to nothing. Never rejects. */
  readonly failure: Promise<OpyardError | undefined>;

  constructor(failure: Promise<OpyardError | undefined>) {
    this.failure = failure.then((error) => {
      this.passed = error === undefined;
      return error;
    });
  }

  /** The verdict on work that depends on both: the failure of `a` comes first. */
  static both(a: Verdict | undefined, b: Verdict | undefined): Verdict | undefined {
    if (!a || a.passed) return b?.passed ? undefined : b;
    if (!b || b.passed || a === b) return a;
    return new Verdict(a.failure.then((error) => error ?? b.failure));
  }
}
