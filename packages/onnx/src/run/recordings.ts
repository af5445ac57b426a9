import { BoundedCache } from '@opyard/core';
import type { Stage } from './stage.js';

/** After so many new keys in a row, as from a cache that grows with each token, a key is recorded only if it comes again. */
const MAX_STREAK = 4;

/** The recordings of the stage that starts at one node. */
export class Recordings {
  /** Keys that are only noted push out recordings too, so those of a cache that has grown do not stay. */
  readonly #entries: BoundedCache<string, { uses: number; stage?: Stage }>;
  #streak = 0;

  constructor(capacity: number) {
    this.#entries = new BoundedCache(capacity, ({ stage }) => stage?.dispose());
  }

  /** The recording for a key, made now if need be. Undefined if it would likely never be replayed. */
  get(key: string, record: () => Stage): Stage | undefined {
    const entry = this.#entries.get(key, () => ({ uses: 0 }));
    this.#streak = entry.uses++ === 0 ? this.#streak + 1 : 0;
    return this.#streak > MAX_STREAK ? undefined : (entry.stage ??= record());
  }

  dispose(): void {
    for (const { stage } of this.#entries.values()) stage?.dispose();
  }
}
