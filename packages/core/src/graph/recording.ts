import { OpyardError, describeValue } from '@opyard/compiler';
import type { Executor } from '../dispatch/executor.js';
import type { Scope } from '../dispatch/scope.js';
import { checkKeys } from '../tensor/options.js';
import type { DeviceRecord } from './device-record.js';
import { sketched } from './fused-run.js';
import { printNodes, type RecordedLaunch, type RecordedNode } from './nodes.js';
import { Recorder } from './recorder.js';

/** The options of `rt.record`. */
export interface RecordOptions {
  /** Merges calls into fewer launches. Only the function's result, and tensors from outside it, then hold values. */
  readonly fuse?: boolean | undefined;
  /** With `fuse`: the CPU computes nothing until the first replay, which may then be `replayAsync`. */
  readonly defer?: boolean | undefined;
}

/** Resolves in a later turn of the event loop, without a timer's delay. */
export function turn(): Promise<void> {
  // Node may deliver several messages within one turn.
  if (typeof setImmediate === 'function') return new Promise((resolve) => setImmediate(resolve));
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener('message', () => resolve(port1.close()));
    port1.start();
    port2.postMessage(undefined);
  });
}

function synchronous<Result>(work: () => Result, recorder: Recorder): Result {
  const result = work();
  if (result instanceof Promise) result.catch(() => {});
  if (recorder.failure) throw recorder.failure.error;
  if (!(result instanceof Promise)) return result;
  throw new OpyardError('BAD_ARGUMENT', 'record cannot take an async function. Await what it needs beforehand.');
}

/** Calls that have run once, and can run again on whatever their tensors then hold: what `rt.record` gives. */
export class Recording<Result> implements Disposable {
  /** What the recorded function returned. Each replay refills the tensors in it. */
  readonly result: Result;
  /** What the function did, in order, down to the primitives that kernels called. */
  readonly nodes: readonly RecordedNode[];
  /** Each kernel launch of a replay, with the calls that it serves. */
  readonly launches: readonly RecordedLaunch[];
  readonly #executor: Executor;
  readonly #recorder: Recorder;
  /** The last replay that `replayAsync` began, until it ends. */
  #running: Promise<void> | undefined;
  readonly #root: Scope;
  #records: readonly DeviceRecord[] | undefined;
  #active: readonly DeviceRecord[] = [];

  /** @internal */
  constructor(executor: Executor, root: Scope, work: () => Result, options: RecordOptions) {
    const { fuse = false, defer = false } = checkKeys(options, ['fuse', 'defer']);
    if (defer !== false && (defer !== true || !fuse))
      throw new OpyardError('BAD_ARGUMENT', `'defer' is true or false, and needs 'fuse'.`);
    if (typeof fuse !== 'boolean')
      throw new OpyardError('BAD_ARGUMENT', `'fuse' is true or false, not ${describeValue(fuse)}.`);
    if (typeof work !== 'function') {
      throw new OpyardError('BAD_ARGUMENT', `record takes a function that makes calls, not ${describeValue(work)}.`);
    }
    [this.#executor, this.#root] = [executor, root];
    this.#checkIdle('record');
    const [recorder, outer] = [(this.#recorder = new Recorder(executor, fuse, defer)), executor.observer];
    const records = (this.#records = [...recorder.devices.values()]);
    let result!: Result;
    const once = () => (result = synchronous(work, recorder));
    // What is made belongs to the recording, even inside `rt.tidy`.
    const { tidying } = executor;
    [executor.observer, executor.tidying] = [recorder, undefined];
    try {
      const launch = fuse ? sketched(executor, recorder, root, once) : once;
      // A lazy zeroing that was captured would wipe, on each replay, whatever had been written there since.
      for (const { place, captures } of records) if (captures) place.settleAll();
      const run = () => {
        launch();
        for (const { memory } of records) memory.settle();
      };
      records.reduce((inner, record) => () => record.capture(inner), run)();
    } catch (error) {
      this.dispose();
      throw error;
    } finally {
      [executor.observer, executor.tidying] = [outer, tidying];
    }
    this.result = result;
    this.nodes = recorder.nodes;
    this.launches = recorder.launches;
    this.#active = records.filter(({ memory }) => !memory.idle);
  }

  /** Runs the recorded calls and writes again. On a GPU it only enqueues them. */
  replay(): void {
    if (this.#running)
      throw new OpyardError('BAD_ARGUMENT', 'This recording is being replayed. Await replayAsync first.');
    this.#checkReady();
    for (const record of this.#active) Array.from(record.replay(this.#executor, this.#root));
  }

  /** As `replay`, but lets the event loop turn between the CPU's launches. Leave its tensors alone until it resolves. */
  async replayAsync(): Promise<void> {
    const begin = () => this.#inTurns();
    const running = (this.#running = this.#running?.then(begin, begin) ?? begin());
    try {
      await running;
    } finally {
      if (this.#running === running) this.#running = undefined;
    }
  }

  /** The nodes as text: a line for each call and write, with a kernel's own calls indented under it. */
  toString(): string {
    return printNodes(this.nodes);
  }

  /** Frees every tensor that was made while recording, those of `result` included. Safe to repeat. */
  dispose(): void {
    for (const record of this.#records ?? []) record.dispose();
    [this.#records, this.#active] = [undefined, []];
  }
  [Symbol.dispose](): void {
    this.dispose();
  }

  async #inTurns(): Promise<void> {
    this.#checkReady();
    for (const record of this.#active) {
      for (const _ of record.replay(this.#executor, this.#root)) {
        await turn();
        this.#checkReady();
      }
    }
  }

  #checkReady(): void {
    if (!this.#records) throw new OpyardError('DISPOSED', 'This recording has been disposed.');
    if (this.#recorder.failure) throw this.#recorder.failure.error;
    this.#checkIdle('replay');
    for (const { memory } of this.#active) memory.checkLive();
  }

  #checkIdle(action: string): void {
    const { dispatcher, observer, running } = this.#executor;
    dispatcher.checkOpen();
    if (observer instanceof Recorder || running) {
      throw new OpyardError('BAD_ARGUMENT', `${action} cannot be called inside a recording or a kernel.`);
    }
  }
}
