import { OpyardError, formatSpec } from '@opyard/compiler';
import type { AttachedDevice } from '../memory/attached-device.js';
import { Storage, type Allocation } from '../memory/storage.js';
import type { Tensor } from '../tensor/tensor.js';

/** The storages that a recording uses on one device, and the memory that it keeps there. */
export class RecordedMemory {
  /** The older storages whose earlier content matters. */
  readonly sources = new Set<Storage>();
  readonly targets = new Set<Storage>();
  /** The older storages that it uses, each with a tensor to name in a message. */
  readonly #borrowed = new Map<Storage, Tensor>();
  readonly #kept: Storage[] = [];
  /** The storages of the tensors that were made while recording, each over the memory of a kept one. */
  readonly #lent = new Set<Storage>();
  /** By size, the kept memory whose tensor has been disposed. */
  readonly #spare = new Map<number, Allocation[]>();

  constructor(readonly place: AttachedDevice) {}

  get idle(): boolean {
    return this.#lent.size + this.targets.size === 0;
  }

  /** A new storage. It reuses the memory of a disposed one, so a recording holds little more than its peak. */
  lend(bytes: number): Storage {
    if (!this.#spare.get(bytes)?.length) {
      this.#kept.push(this.place.allocate(bytes));
      this.release(this.#kept.at(-1)!);
    }
    const storage = new Storage(this.place, this.#spare.get(bytes)!.pop()!, this);
    this.#lent.add(storage);
    storage.blank = true;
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
    for (const { allocation, live } of this.#lent) if (live) this.place.settle(allocation);
  }

  checkLive(): void {
    const { open, type } = this.place;
    if (!open) throw new OpyardError('DISPOSED', `This recording's ${type} device has been closed.`);
    for (const storage of this.#borrowed.keys()) {
      if (storage.live) continue;
      const spec = formatSpec(this.#borrowed.get(storage)!);
      throw new OpyardError('DISPOSED', `A ${spec} tensor that this recording uses has been disposed.`);
    }
  }

  /** Runs `work`, for the length of which the disposed temporaries live again. */
  revived(work: () => void): void {
    const disposed = [...this.#lent].filter(({ freed }) => freed);
    for (const storage of disposed) storage.freed = false;
    try {
      work();
    } finally {
      for (const storage of disposed) storage.freed = true;
    }
    this.settle();
  }

  dispose(): void {
    for (const storage of [...this.#lent, ...this.#kept]) storage.free();
  }
}
