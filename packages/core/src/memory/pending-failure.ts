import type { OpyardError } from '@opyard/compiler';

/** Whether some enqueued work has failed, which a device may learn only later. */
export class PendingFailure {
  /** True once the work is known to have succeeded. */
  passed = false;
  /** Resolves to the failure, or to nothing. Never rejects. */
  readonly failure: Promise<OpyardError | undefined>;
  #failed = false;
  /** The two that it joins, while it is open. A loop that joins the same ones again then makes no new promises. */
  #parts: readonly PendingFailure[] | undefined;

  constructor(
    failure: Promise<OpyardError | undefined>,
    /** The command that may fail. It is the same in each replay, which lets a recording tell whose it is. */
    readonly command?: object,
  ) {
    this.failure = failure.then((error) => {
      this.passed = error === undefined;
      this.#failed = !this.passed;
      this.#parts = undefined;
      return error;
    });
  }

  /** That of work which depends on both. It fails if either does. */
  static both(a: PendingFailure | undefined, b: PendingFailure | undefined): PendingFailure | undefined {
    if (!a || a.passed) return b?.passed ? undefined : b;
    if (!b || b.passed || a === b || a.#failed || a.#parts?.includes(b)) return a;
    if (b.#failed || b.#parts?.includes(a)) return b;
    const joined = new PendingFailure(a.failure.then((error) => error ?? b.failure));
    joined.#parts = [a, b];
    return joined;
  }
}
