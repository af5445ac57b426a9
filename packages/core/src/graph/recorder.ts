import { OpyardError, type Layout } from '@opyard/compiler';
import { ownViews, type BufferArgs } from '../contract/buffer-args.js';
import type { Device } from '../contract/device.js';
import type { Executor, Observer } from '../dispatch/executor.js';
import { launchOf } from '../dispatch/launch.js';
import { describeResolved, type Resolution } from '../dispatch/resolution.js';
import type { Sketch } from '../fusion/index.js';
import type { AttachedDevice } from '../memory/attached-device.js';
import type { Storage } from '../memory/storage.js';
import { PrimitivePlan } from '../primitives/plan.js';
import { Tensor } from '../tensor/tensor.js';
import { DeviceRecord } from './device-record.js';
import type { Access, CallNode, RecordedLaunch, RecordedNode } from './nodes.js';

/** Turns what happens while the function given to `rt.record` runs into nodes. */
export class Recorder implements Observer {
  readonly nodes: RecordedNode[] = [];
  readonly launches: RecordedLaunch[] = [];
  /** While this is set, nothing runs and nothing gets memory. */
  sketch: Sketch | undefined;
  /** What a scope in the recorded function has thrown. */
  failure: { readonly error: unknown } | undefined;
  readonly devices = new Map<AttachedDevice, DeviceRecord>();
  /** Where the next node goes: among those of the call that is running, if one is. */
  #cursor = this.nodes;
  readonly #buffers = new WeakMap<Storage, number>();
  #bufferCount = 0;

  constructor(
    private readonly executor: Executor,
    fused: boolean,
    /** Whether calls on a device that does not capture are only noted. */
    private readonly deferred: boolean,
  ) {
    for (const place of executor.dispatcher.attached.values()) this.devices.set(place, new DeviceRecord(place, fused));
  }

  /** A new storage. The recording keeps it, unless it is for a kernel that will be run again, and so make its own. */
  allocate(place: AttachedDevice<Device>, bytes: number): Storage {
    const record = this.recordOf(place);
    if (!this.sketch && this.executor.running && !record.captures) return this.#created(place.allocate(bytes));
    const storage = record.memory.storage(bytes);
    if (this.sketch) this.sketch.made.add(storage);
    else this.lend(storage);
    return storage;
  }

  /** Gives a storage memory, which each replay starts as zeros. */
  lend(storage: Storage): void {
    const record = this.recordOf(storage.place);
    record.memory.lend(storage);
    if (!this.executor.running) record.add({ kind: 'create', storage });
    this.#created(storage);
  }

  observe(call: Resolution, inputs: BufferArgs, outputs: BufferArgs, nested: boolean, run: () => void): void {
    const [outer, calls] = [this.#cursor, [] as RecordedNode[]];
    const record = this.recordOf(call.place);
    const reads = inputs.args.map((arg) => arg && (arg.scalar ?? this.#access(arg.tensor)));
    const writes = outputs.args.map((arg) => arg && { ...this.#access(arg.tensor), mode: arg.mode });
    const { device } = call.place;
    const before = device.launched ?? 0;
    this.#cursor = calls;
    const waits = this.deferred && !record.captures;
    try {
      if (waits) call.launch ??= launchOf(this.executor.dispatcher, call, inputs, outputs);
      else run();
    } finally {
      this.#cursor = outer;
    }
    const nodeOf = (
      { fn, kernel, config, place }: Resolution,
      inner: readonly RecordedNode[],
      plan?: unknown,
    ): CallNode => ({
      kind: 'call',
      function: fn.name,
      device: place.type,
      kernel: kernel.name,
      config,
      reads,
      writes,
      calls: inner,
      ...(plan instanceof PrimitivePlan && { schedule: plan.schedule, stages: plan.stages }),
    });
    const launched = nodeOf(call.launch!, calls, call.launch!.planned?.plan);
    outer.push(call.launch === call ? launched : nodeOf(call, [launched]));
    if (nested) return;

    const functions = call.serves?.map(({ name }) => name) ?? [call.fn.name];
    const count = waits || device.launched === undefined ? leavesOf(launched) : device.launched - before;
    for (let i = 0; i < count; i++) this.launches.push({ functions });
    for (const { value, sparse } of inputs.all) {
      if (value instanceof Tensor) record.memory.read(value);
      if (sparse) record.memory.read(sparse.indptr);
    }
    for (const { tensor, mode } of outputs.all) record.memory.write(tensor, mode === 'assign');
    record.notePending(describeResolved(call, inputs));
    if (record.keepsNodes) record.add({ kind: 'call', call, inputs: ownViews(inputs), outputs: ownViews(outputs) });
  }

  wrote(tensor: Tensor, bytes: Uint8Array): void {
    this.#cursor.push({ kind: 'write', device: tensor.device, target: this.#access(tensor) });
    if (this.executor.running) return;
    const record = this.recordOf(tensor.storage.place);
    record.memory.write(tensor, true);
    if (record.keepsNodes) record.add({ kind: 'write', target: tensor.slice(), bytes: bytes.slice() });
  }

  #created(storage: Storage): Storage {
    const { place, bytes } = storage;
    this.#cursor.push({ kind: 'create', device: place.type, buffer: this.#bufferOf(storage), bytes });
    return storage;
  }

  #bufferOf(storage: Storage): number {
    if (!this.#buffers.has(storage)) this.#buffers.set(storage, this.#bufferCount++);
    return this.#buffers.get(storage)!;
  }

  #access({ storage, layout }: { storage: Storage; layout: Layout }): Access {
    const { dtype, shape, strides, offset } = layout;
    return { buffer: this.#bufferOf(storage), dtype, shape, strides, offset };
  }

  recordOf(place: AttachedDevice): DeviceRecord {
    const record = this.devices.get(place);
    if (record) return record;
    throw new OpyardError('BAD_ARGUMENT', `The ${place.type} device was added while recording. Add it before.`);
  }
}

/** How many kernels computed something for a call: those that made no calls of their own. */
const leavesOf = (node: RecordedNode): number =>
  node.kind === 'call' ? node.calls.reduce((sum, each) => sum + leavesOf(each), 0) || 1 : 0;
