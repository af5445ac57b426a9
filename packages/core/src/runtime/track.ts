import { OpyardError, formatSpec } from '@opyard/compiler';
import type { Verdict } from '../dispatch/verdict.js';
import { Storage, type Residence } from '../tensor/storage.js';
import type { Tensor } from '../tensor/tensor.js';

/** What a recording did on one device, and the memory that it keeps there. */
export class Track {
  /** The older storages whose earlier content matters. */
  readonly sources = new Set<Storage>();
  readonly targets = new Set<Storage>();
  /** The calls and writes, where the device cannot capture its own commands. */
  readonly steps: (() => void)[] = [];
  /** Failures that any data would meet again, such as a shader that does not compile. */
  lasting: Verdict | undefined;
  /** The older storages that it uses, each with a tensor to name in a message. */
  readonly #borrowed = new Map<Storage, Tensor>();
  readonly #kept: Storage[] = [];
  /** The storages of the tensors that were made while recording, each over the memory of a kept one. */
  readonly #lent = new Set<Storage>();
  /** By size, the kept memory whose tensor has been disposed. */
  readonly #spare = new Map<number, Storage['allocation'][]>();

  constructor(readonly residence: Residence) {}

  get idle(): boolean {
    return this.#lent.size + this.targets.size === 0;
  }

  /** A new storage. It reuses the memory of a disposed one, so a recording holds little more than its peak. */
  lend(bytes: number): Storage {
    if (!this.#spare.get(bytes)?.length) {
      this.#kept.push(this.residence.allocate(bytes));
      this.release(this.#kept.at(-1)!);
    }
    const storage = new Storage(this.residence, this.#spare.get(bytes)!.pop()!, this);
    this.#lent.add(storage);
    const renew = () => {
      storage.blank = true;
      storage.verdict = undefined;
    };
    this.steps.push(renew);
    renew();
    return storage;
  }

  release({ allocation }: Storage): void {
    if (!this.#spare.get(allocation.bytes)?.push(allocation)) this.#spare.set(allocation.bytes, [allocation]);
  }

  read(tensor: Tensor): void {
    const { storage } = tensor;
    if (this.#lent.has(storage)) return;
    this.#borrowed.set(storage, tensor);
    if (!this.targets.has(storage)) this.sources.add(storage);
  }

  write(tensor: Tensor, overwrites: boolean): void {
    const { storage } = tensor;
    if (!overwrites || !tensor.whole) this.read(tensor);
    else if (!this.#lent.has(storage)) this.#borrowed.set(storage, tensor);
    this.targets.add(storage);
  }

  /** Zeroes the tensors that were made and never used, as each replay must. */
  settle(): void {
    for (const { allocation, live } of this.#lent) if (live) this.residence.settle(allocation);
  }

  checkLive(): void {
    const { open, type } = this.residence;
    if (!open) throw new OpyardError('DISPOSED', `This recording's ${type} device has been closed.`);
    for (const storage of this.#borrowed.keys()) {
      if (storage.live) continue;
      const spec = formatSpec(this.#borrowed.get(storage)!);
      throw new OpyardError('DISPOSED', `A ${spec} tensor that this recording uses has been disposed.`);
    }
  }

  /** Runs the steps, for the length of which the disposed temporaries live again. */
  runSteps(): void {
    const disposed = [...this.#lent].filter(({ freed }) => freed);
    for (const storage of disposed) storage.freed = false;
    try {
      for (const step of this.steps) step();
    } finally {
      for (const storage of disposed) storage.freed = true;
    }
    this.settle();
  }

  dispose(): void {
    for (const storage of [...this.#lent, ...this.#kept]) storage.free();
  }
}
