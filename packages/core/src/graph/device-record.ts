import { blame } from '@opyard/compiler';
import type { BufferArgs } from '../contract/buffer-args.js';
import type { Capture, Device } from '../contract/device.js';
import type { Executor } from '../dispatch/executor.js';
import { attributed } from '../dispatch/late-failures.js';
import type { Resolution } from '../dispatch/resolution.js';
import type { Scope } from '../dispatch/scope.js';
import type { AttachedDevice } from '../memory/attached-device.js';
import { PendingFailure } from '../memory/pending-failure.js';
import type { Storage } from '../memory/storage.js';
import type { Tensor } from '../tensor/tensor.js';
import { writeStored } from '../tensor/transfer.js';
import { Profiler } from './profiler.js';
import { RecordedMemory } from './recorded-memory.js';

const REPLAY = { name: 'replay', inputs: [], kernel: 'recorded' };

/** An outermost node of a recording, bound to its memory and its kernel. */
type BoundNode =
  | { readonly kind: 'create'; readonly storage: Storage }
  | { readonly kind: 'write'; readonly target: Tensor; readonly bytes: Uint8Array }
  | { readonly kind: 'call'; readonly call: Resolution; readonly inputs: BufferArgs; readonly outputs: BufferArgs };

/** One device's share of a recording. It is replayed from the commands that the device captured, or else node by node. */
export class DeviceRecord {
  readonly memory: RecordedMemory;
  readonly #nodes: BoundNode[] = [];
  #capture: Capture | undefined;
  /** Failures that any data would meet again, such as a shader that does not compile. */
  #lasting: PendingFailure | undefined;
  /** The call that each command which can fail belongs to. */
  readonly #calls = new Map<object | undefined, string>();

  constructor(
    readonly place: AttachedDevice<Device>,
    /** Whether it keeps its nodes even if the device captures, for a profile to time each. */
    private readonly fused: boolean,
  ) {
    this.memory = new RecordedMemory(place);
  }

  get captures(): boolean {
    return this.place.device.capture !== undefined;
  }

  get keepsNodes(): boolean {
    return this.fused || !this.captures;
  }

  add(node: BoundNode): void {
    if (this.keepsNodes) this.#nodes.push(node);
  }

  /** Runs `work`, during which the device keeps its commands if it can. */
  capture(work: () => void): void {
    if (this.place.device.capture) this.#capture = this.place.device.capture(work);
    else work();
  }

  /** Notes what may yet fail of the call that has just run. */
  notePending(call: string): void {
    for (const { failure, command } of this.place.device.verdicts ?? []) {
      if (command) this.#calls.set(command, call);
      const lasting = failure.then((error) =>
        !error || error.code === 'OUT_OF_RANGE' ? undefined : blame(error, call, error.code),
      );
      this.#lasting = PendingFailure.both(this.#lasting, new PendingFailure(lasting));
    }
  }

  /** Replays it, and pauses after each call that the calling thread computes. */
  *replay(executor: Executor, scope: Scope): Generator<void> {
    const profiler = executor.observer instanceof Profiler ? executor.observer : undefined;
    const capture = profiler && this.fused ? undefined : this.#capture;
    if (capture && profiler) return profiler.time(REPLAY, this.place, () => this.#enqueue(capture));
    if (capture) return this.#enqueue(capture);
    const end = this.memory.revive();
    try {
      for (const node of this.#nodes) {
        if (node.kind === 'call') executor.run(node.call, node.inputs, node.outputs, scope);
        else if (node.kind === 'write') writeStored(node.target, node.bytes);
        else [node.storage.blank, node.storage.pending] = [true, undefined];
        if (node.kind === 'call' && !this.captures) yield;
      }
    } finally {
      end();
    }
  }

  dispose(): void {
    if (this.place.open) this.#capture?.dispose();
    this.#capture = undefined;
    this.memory.dispose();
  }

  /** The commands go as one list, so every result depends on every source. */
  #enqueue(capture: Capture): void {
    const {
      device: { verdicts: reported = [] },
      type,
    } = this.place;
    const earlier = reported.length;
    let pending = this.#lasting;
    for (const source of this.memory.sources) pending = PendingFailure.both(pending, source.pending);
    try {
      capture.replay();
      for (const each of reported.slice(earlier)) {
        const call = this.#calls.get(each.command);
        pending = PendingFailure.both(
          pending,
          attributed([each], () => (call ? `${call}, in a replay` : `replay() on ${type}`)),
        );
      }
    } catch (error) {
      throw blame(error, `replay() on ${type}`, 'KERNEL_FAILED');
    } finally {
      reported.length = 0;
    }
    for (const target of this.memory.targets) target.pending = pending;
  }
}
