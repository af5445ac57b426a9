import { OpyardError, type ErrorCode } from '@opyard/core';

/** Catches what a device reports late, and remembers a failure after which nothing on it can be trusted. */
export class Health {
  #failure: OpyardError | undefined;

  constructor(private readonly gpu: GPUDevice) {
    // The promise lives as long as the device, which may be the application's: it must not hold the runtime.
    const self = new WeakRef(this);
    void gpu.lost.then(({ message }) => self.deref()?.fail(`The GPU was lost: ${message}`));
  }

  fail(reason: string): void {
    const advice = "Its tensors are gone. The CPU still works, and reacquireGpu(rt) from 'opyard/gpu' starts anew.";
    this.#failure ??= new OpyardError('DEVICE_LOST', `${reason.trim().replace(/\.?$/, '.')} ${advice}`);
  }

  /** Throws if the device has failed for good. */
  check(): void {
    if (this.#failure) throw this.#failure;
  }

  /** Runs `work`, and gives with its result the first error of the given kinds that it causes. */
  watch<Result>(filters: readonly GPUErrorFilter[], work: () => Result): [Result, Promise<string | undefined>] {
    for (const filter of filters) this.gpu.pushErrorScope(filter);
    let result: Result;
    let errors: Promise<GPUError | null>[];
    try {
      result = work();
    } finally {
      errors = filters.map(() => this.gpu.popErrorScope().catch(() => null));
    }
    return [result, Promise.all(errors).then((found) => found.find(Boolean)?.message)];
  }

  /** Waits for something that the device does. If that fails because the device is lost, says so. */
  async outcome<Result>(pending: Promise<Result>, code: ErrorCode = 'KERNEL_FAILED'): Promise<Result> {
    try {
      const result = await pending;
      this.check();
      return result;
    } catch (cause) {
      // The news of a loss can arrive just after what it broke.
      await this.gpu.queue.onSubmittedWorkDone().catch(() => {});
      this.check();
      throw cause instanceof OpyardError ? cause : new OpyardError(code, String(cause), { cause });
    }
  }
}
