import { BufferArg, BufferArgs } from '../dispatch/buffer-args.js';
import type { Resolution } from '../dispatch/dispatcher.js';
import { Verdict } from '../dispatch/verdict.js';
import type { Residence, Storage } from '../tensor/storage.js';
import { Tensor } from '../tensor/tensor.js';
import { writeStored } from '../tensor/transfer.js';
import type { Workspace } from './workspace.js';

/** What a recording did on one device. */
export class Track {
  /** The storages that it made, and keeps. */
  readonly made = new Set<Storage>();
  /** The older storages that it uses, each with a tensor to name in a message. */
  readonly borrowed = new Map<Storage, Tensor>();
  /** Those of them whose earlier content matters. */
  readonly sources = new Set<Storage>();
  readonly targets = new Set<Storage>();
  /** The calls and writes, where the device cannot capture its own commands. */
  readonly steps: (() => void)[] = [];
  /** Failures that any data would meet again, such as a shader that does not compile. */
  lasting: Verdict | undefined;

  constructor(readonly residence: Residence) {}

  read(tensor: Tensor): void {
    const { storage } = tensor;
    if (this.made.has(storage)) return;
    this.borrowed.set(storage, tensor);
    if (!this.targets.has(storage)) this.sources.add(storage);
  }

  write(tensor: Tensor, overwrites: boolean): void {
    const { storage } = tensor;
    if (!overwrites || !tensor.whole) this.read(tensor);
    else if (!this.made.has(storage)) this.borrowed.set(storage, tensor);
    this.targets.add(storage);
  }
}

/** Notes what happens while the function given to `rt.record` runs. */
export class Recorder {
  readonly tracks = new Map<Residence, Track>();

  constructor(private readonly root: Workspace) {
    for (const residence of root.dispatcher.residences.values()) this.tracks.set(residence, new Track(residence));
  }

  made(storage: Storage): void {
    // A kernel that is replayed on the host makes its temporaries again.
    if (this.root.executor.running && !storage.residence.device.capture) return;
    storage.recorded = true;
    this.#track(storage.residence).made.add(storage);
  }

  called(resolution: Resolution, inputs: BufferArgs, outputs: BufferArgs): void {
    const { residence } = resolution;
    const track = this.#track(residence);
    for (const { value, sparse } of inputs.all) {
      if (value instanceof Tensor) track.read(value);
      if (sparse) track.read(sparse.indptr);
    }
    for (const { tensor, mode } of outputs.all) track.write(tensor, mode === 'assign');
    for (const { failure } of residence.device.verdicts ?? []) {
      const lasting = failure.then((error) => (error?.code === 'OUT_OF_RANGE' ? undefined : error));
      track.lasting = Verdict.both(track.lasting, new Verdict(lasting));
    }
    if (residence.device.capture) return;
    const [args, results] = [this.#kept(inputs), this.#kept(outputs)];
    track.steps.push(() => this.root.executor.run(resolution, args, results, this.root));
  }

  wrote(tensor: Tensor, bytes: Uint8Array): void {
    if (this.root.executor.running) return;
    const { residence } = tensor.storage;
    const track = this.#track(residence);
    track.write(tensor, true);
    if (residence.device.capture) return;
    const [target, copy] = [tensor.slice(), bytes.slice()];
    track.steps.push(() => writeStored(target, copy));
  }

  #track(residence: Residence): Track {
    return this.tracks.get(residence)!;
  }

  /** The same arguments under handles of their own, since the caller may dispose the ones that it gave. */
  #kept({ args }: BufferArgs): BufferArgs {
    const keep = ({ value, sparse, mode }: BufferArg) =>
      new BufferArg(sparse ? sparse.withValues(sparse.values) : value instanceof Tensor ? value.slice() : value, mode);
    return BufferArgs.from(args.map((arg) => arg && keep(arg)));
  }
}
