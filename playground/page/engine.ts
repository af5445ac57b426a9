import type { Progress, Question, Request, Task } from '../messages.js';

/** A new worker must compile all again, so an unwanted task may run for this long in all before it is ended by force. */
const PATIENCE_MILLISECONDS = 4000;
/** An older one still gets this long, in case it is only being timed. */
const GRACE_MILLISECONDS = 300;

const startWorker = () => new Worker(new URL('../worker/main.ts', import.meta.url), { type: 'module' });
const messageOf = (event: ErrorEvent) => event.message || 'The worker that computes could not be loaded.';

/** Asks a worker of its own, so that the answer does not wait for a running task. */
export function ask<Answer>(question: Question): Promise<Answer> {
  const worker = startWorker();
  return new Promise<Answer>((resolve, reject) => {
    worker.addEventListener('message', ({ data }: MessageEvent<Answer>) => resolve(data));
    worker.addEventListener('error', (event) => {
      event.preventDefault();
      reject(new Error(messageOf(event).replace(/^Uncaught \w+: /, '')));
    });
    worker.postMessage(question);
  }).finally(() => worker.terminate());
}

/** Runs the newest task in a worker. `listen` hears of the image always, and of the rest only while it is wanted. */
export class Engine {
  #worker: Worker | undefined;
  #state: 'idle' | 'starting' | 'running' = 'idle';
  #startedAt = 0;
  #wanted = false;
  #next: Task | undefined;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly listen: (progress: Progress) => void) {}

  run(task: Task): void {
    this.abandon();
    this.#next = task;
    if (this.#state === 'idle') this.#advance();
  }

  /** Gives up the present task, and ends it by force if it does not end soon. */
  abandon(): void {
    [this.#wanted, this.#next] = [false, undefined];
    if (this.#state !== 'idle') this.#send({ kind: 'hurry' });
    if (this.#state === 'running') this.#setDeadline();
  }

  /** Ends all computing at once. */
  stop(): void {
    this.#next = undefined;
    this.#replaceWorker();
  }

  #setDeadline(): void {
    const left = Math.max(GRACE_MILLISECONDS, this.#startedAt + PATIENCE_MILLISECONDS - performance.now());
    this.#deadline ??= setTimeout(() => this.#replaceWorker(), left);
  }

  #replaceWorker(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#advance();
  }

  #advance(): void {
    clearTimeout(this.#deadline);
    const task = this.#next;
    [this.#deadline, this.#next, this.#wanted] = [undefined, undefined, task !== undefined];
    this.#state = task ? 'starting' : 'idle';
    if (task) this.#send({ kind: 'run', task });
  }

  #send(request: Request): void {
    if (!this.#worker) {
      const worker = (this.#worker = startWorker());
      worker.addEventListener('message', ({ data }: MessageEvent<Progress>) => {
        if (worker === this.#worker) this.#receive(data);
      });
      worker.addEventListener('error', (event) => {
        if (worker !== this.#worker) return;
        this.stop();
        this.listen({ kind: 'failed', message: messageOf(event) });
        this.listen({ kind: 'done' });
      });
    }
    this.#worker.postMessage(request);
  }

  #receive(progress: Progress): void {
    const heard = this.#wanted || ['started', 'input', 'unreadable'].includes(progress.kind);
    if (progress.kind === 'started') {
      [this.#state, this.#startedAt] = ['running', performance.now()];
      if (!this.#wanted) this.#setDeadline();
    }
    if (progress.kind === 'done') this.#advance();
    if (heard) this.listen(progress);
  }
}
