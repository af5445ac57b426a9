// Making a pipeline blocks for as long as its shader takes to compile, and a model has dozens. So the commands of a
// first run wait in line while all their shaders compile side by side, on the driver's threads.
import { PendingFailure, type OpyardError } from '@opyard/core';
import type { Command } from './command.js';

/** A caller that never awaits would fill the line for ever. Past these, it is worked off at once. */
const MOST = { steps: 4096, bytes: 2 ** 26 };

interface Step {
  /** Settles once it can run without blocking. */
  readonly ready?: Promise<unknown> | undefined;
  readonly run: () => void;
}

/** What must happen in order, behind a command whose shader is still compiling. */
export class WaitingLine {
  #steps: Step[] = [];
  #bytes = 0;

  constructor(private readonly encode: (command: Command, failures: PendingFailure[]) => void) {}

  get empty(): boolean {
    return this.#steps.length === 0;
  }

  get full(): boolean {
    return this.#steps.length >= MOST.steps || this.#bytes >= MOST.bytes;
  }

  /** Puts a command in line, and gives whether it will fail. */
  add(given: Command): PendingFailure {
    // The caller may change its bytes as soon as this returns.
    const command = given.kind === 'write' ? { ...given, bytes: new Uint8Array(given.bytes) } : given;
    if (command.kind === 'write') this.#bytes += command.bytes.length;
    // A shader that does not compile is tried again by the batch, which reports it.
    const ready = command.kind === 'dispatch' ? command.shader.compile().catch(() => {}) : undefined;
    const encoded = this.after(() => {
      const failures: PendingFailure[] = [];
      this.encode(command, failures);
      return failures.reduce<PendingFailure | undefined>((a, b) => PendingFailure.both(a, b), undefined)?.failure;
    }, ready);
    return new PendingFailure(
      encoded.catch((error: OpyardError) => error),
      command,
    );
  }

  /** Runs `action` when all that is in line has been encoded. */
  after<Result>(action: () => Result | Promise<Result>, ready?: Promise<unknown>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const run = () => {
        try {
          resolve(action());
        } catch (error) {
          reject(error);
        }
      };
      if (this.#steps.push({ ready, run }) === 1) void this.#advance(this.#steps);
    });
  }

  /** Works the line off now, compiling on this thread what is not ready. */
  finish(): void {
    if (this.empty) return;
    const steps = this.#steps.splice(0);
    this.#steps = [];
    this.#bytes = 0;
    for (const { run } of steps) run();
  }

  async #advance(steps: Step[]): Promise<void> {
    while (steps.length > 0) {
      await steps[0]!.ready;
      steps.shift()?.run();
    }
    if (this.empty) this.#bytes = 0;
  }
}
