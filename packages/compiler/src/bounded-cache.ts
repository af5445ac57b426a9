/** A map that forgets its least recently used entry once it is full. */
export class BoundedCache<Key, Value> {
  readonly #entries = new Map<Key, Value>();

  constructor(
    private readonly capacity: number,
    private readonly evicted?: (value: Value) => void,
  ) {}

  /** The value under `key`, made now if there is none. */
  get(key: Key, make: () => Value): Value {
    const value = this.#entries.get(key) ?? make();
    this.#entries.delete(key);
    this.#entries.set(key, value);
    while (this.#entries.size > this.capacity) {
      const [oldest, forgotten] = this.#entries.entries().next().value!;
      this.#entries.delete(oldest);
      this.evicted?.(forgotten);
    }
    return value;
  }

  values(): Iterable<Value> {
    return this.#entries.values();
  }
}
