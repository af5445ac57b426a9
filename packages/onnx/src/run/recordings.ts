import { BoundedCache } from '@opyard/core';
import type { Stage } from './stage.js';

/** After so many new keys in a row, as from a cache that grows with each token, a key is recorded only if it comes again. */
const MAX_STREAK = 4;

/** The recordings of the stage that starts at one node. */
export class Recordings {
  readonly #stages: BoundedCache<string, Stage>;
  readonly #sightings: BoundedCache<string, { count: number }>;
  #streak = 0;

  constructor(capacity: number) {
    this.#stages = new BoundedCache(capacity, (stage) => stage.dispose());
    this.#sightings = new BoundedCache(capacity);
  }

  /** The recording for a key, made now if need be. Undefined if it would likely never be replayed. */
  get(key: string, record: () => Stage): Stage | undefined {
    const isNew = this.#sightings.get(key, () => ({ count: 0 })).count++ === 0;
    this.#streak = isNew ? this.#streak + 1 : 0;
    return this.#streak > MAX_STREAK ? undefined : this.#stages.get(key, record);
  }

  dispose(): void {
    for (const stage of this.#stages.values()) stage.dispose();
  }
}
