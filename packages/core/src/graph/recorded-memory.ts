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
  readonly #constants: Storage[] = [];
  /** By size, the kept memory whose tensor has been disposed. */
  readonly #spare = new Map<number, Allocation[]>();

  #disposed = false;

  constructor(readonly place: AttachedDevice) {}

  get idle(): boolean {
    return this.#lent.size + this.targets.size === 0;
  }

  /** A new storage, with no memory until it is lent or kept. */
  storage(bytes: number): Storage {
    return new Storage(
      this.place,
      { memory: undefined, bytes, blank: true, layout: undefined, maker: undefined },
      this,
    );
  }

  /** Gives a storage memory. It reuses that of a disposed one, so a recording holds little more than its peak. */
  lend(storage: Storage): void {
    this.#assign(storage, this.#spare.get(storage.bytes)?.pop());
    this.#lent.add(storage);
  }

  /** Gives a storage memory that no other has, and whose content lasts from one replay to the next. */
  keep(storage: Storage): void {
    this.#assign(storage, undefined);
    this.#constants.push(storage);
  }

  release({ allocation }: Storage): void {
    if (allocation.memory === undefined) return;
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

  /** Has the disposed temporaries live again, until what it returns is called. */
  revive(): () => void {
    const disposed = [...this.#lent].filter(({ freed }) => freed);
    for (const storage of disposed) storage.freed = false;
    return () => {
      for (const storage of disposed) storage.freed = true;
      if (!this.#disposed) this.settle();
    };
  }

  dispose(): void {
    for (const storage of [...this.#lent, ...this.#constants, ...this.#kept]) storage.free();
    this.#disposed = true;
  }

  #assign(storage: Storage, spare: Allocation | undefined): void {
    const { bytes, layout, maker } = storage.allocation;
    if (!spare) this.#kept.push(this.place.allocate(bytes));
    storage.allocation = Object.assign(spare ?? this.#kept.at(-1)!.allocation, { blank: true, layout, maker });
  }
}
