import { OpyardError } from '@opyard/compiler';
import { BufferArg, BufferArgs } from '../dispatch/buffer-args.js';
import type { Resolution } from '../dispatch/dispatcher.js';
import { Verdict } from '../dispatch/verdict.js';
import type { Residence, Storage } from '../tensor/storage.js';
import { Tensor } from '../tensor/tensor.js';
import { writeStored } from '../tensor/transfer.js';
import { Track } from './track.js';
import type { Workspace } from './workspace.js';

/** Notes what happens while the function given to `rt.record` runs. */
export class Recorder {
  readonly tracks = new Map<Residence, Track>();

  constructor(private readonly root: Workspace) {
    for (const residence of root.dispatcher.residences.values()) this.tracks.set(residence, new Track(residence));
  }

  /** A storage that the recording keeps, unless it is for a kernel that will be run again, and so make its own. */
  lend(residence: Residence, bytes: number): Storage | undefined {
    return this.root.executor.running && !residence.device.capture ? undefined : this.#track(residence).lend(bytes);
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
    const track = this.tracks.get(residence);
    if (track) return track;
    throw new OpyardError('BAD_ARGUMENT', `The ${residence.type} device was added while recording. Add it before.`);
  }

  /** The same arguments under handles of their own, since the caller may dispose the ones that it gave. */
  #kept({ args }: BufferArgs): BufferArgs {
    const keep = ({ value, sparse, mode }: BufferArg) =>
      new BufferArg(sparse ? sparse.withValues(sparse.values) : value instanceof Tensor ? value.slice() : value, mode);
    return BufferArgs.from(args.map((arg) => arg && keep(arg)));
  }
}
