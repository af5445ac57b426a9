import { OpyardError, describeValue } from '@opyard/compiler';
import type { Executor } from '../dispatch/executor.js';
import type { Scope } from '../dispatch/scope.js';
import type { DeviceRecord } from './device-record.js';
import { printNodes, type RecordedNode } from './nodes.js';
import { Profiler } from './profiler.js';
import { Recorder } from './recorder.js';

const REPLAY = { name: 'replay', inputs: [], kernel: 'recorded' };

/** Calls that have run once, and can run again on whatever their tensors then hold: what `rt.record` gives. */
export class Recording<Result> implements Disposable {
  /** What the recorded function returned. Each replay refills the tensors in it. */
  readonly result: Result;
  /** What the function did, in order, down to the primitives that kernels called. */
  readonly nodes: readonly RecordedNode[];
  readonly #executor: Executor;
  readonly #root: Scope;
  #records: readonly DeviceRecord[] | undefined;
  #active: readonly DeviceRecord[] = [];

  /** @internal */
  constructor(executor: Executor, root: Scope, work: () => Result) {
    if (typeof work !== 'function') {
      throw new OpyardError('BAD_ARGUMENT', `record takes a function that makes calls, not ${describeValue(work)}.`);
    }
    [this.#executor, this.#root] = [executor, root];
    this.#checkIdle('record');
    const [recorder, outer] = [new Recorder(executor), executor.observer];
    const records = (this.#records = [...recorder.devices.values()]);
    // A lazy zeroing that was captured would wipe, on each replay, whatever had been written there since.
    for (const { place, captures } of records) if (captures) place.settleAll();
    let result!: Result;
    const run = () => {
      result = work();
      for (const { memory } of records) memory.settle();
    };
    executor.observer = recorder;
    try {
      records.reduce((inner, record) => () => record.capture(inner), run)();
      if (result instanceof Promise) {
        result.catch(() => {});
        throw new OpyardError('BAD_ARGUMENT', 'record cannot take an async function. Await what it needs beforehand.');
      }
    } catch (error) {
      this.dispose();
      throw error;
    } finally {
      executor.observer = outer;
    }
    this.result = result;
    this.nodes = recorder.nodes;
    this.#active = records.filter(({ memory }) => !memory.idle);
  }

  /** Runs the recorded calls and writes again. On a GPU it only enqueues them. */
  replay(): void {
    if (!this.#records) throw new OpyardError('DISPOSED', 'This recording has been disposed.');
    this.#checkIdle('replay');
    for (const { memory } of this.#active) memory.checkLive();
    const executor = this.#executor;
    for (const record of this.#active) {
      const replay = () => record.replay(executor, this.#root);
      if (record.captures && executor.observer instanceof Profiler)
        executor.observer.time(REPLAY, record.place, replay);
      else replay();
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

  #checkIdle(action: string): void {
    const { dispatcher, observer, running } = this.#executor;
    dispatcher.checkOpen();
    if (observer instanceof Recorder || running) {
      throw new OpyardError('BAD_ARGUMENT', `${action} cannot be called inside a recording or a kernel.`);
    }
  }
}
