import { BoundedCache } from '../bounded-cache.js';

/**
 * Kernel code that the compiler has made of other code: its gradient, or several pieces fused. It has no text of its
 * own. `expand` checks the pieces, so every error still points at the line that an author wrote.
 */
export class BuiltCode<Expand = unknown> {
  static readonly #made = new BoundedCache<string, BuiltCode>(2048);
  /** A short name that no other code has. */
  readonly kernel: string;
  declare readonly functions?: undefined;
  /** What `expand` has noted for the code's maker. */
  readonly notes = new Map<number, number>();
  static #count = 0;

  private constructor(readonly expand: Expand) {
    this.kernel = `built code ${BuiltCode.#count++}`;
  }

  /** The same object for the same `key`, so that calls with it are resolved and compiled once. */
  static of<Expand>(key: unknown, expand: Expand): BuiltCode<Expand> {
    return BuiltCode.#made.get(JSON.stringify(key), () => new BuiltCode(expand)) as BuiltCode<Expand>;
  }
}
