import type { Local } from '../tree/tree.js';
import type { Spread } from './spread.js';

/**
 * What earlier attempts at a routine have found out. An attempt keeps each tile in the cheapest way. Where a later step
 * cannot use it so, it notes that here, and the routine is written again.
 */
export class Lessons {
  /** The variables that lie over the threads as what is assigned to them does. */
  readonly layouts = new Map<Local, Spread>();
  /** The tiles that some thread reads other threads' elements of, so that they must be in memory. */
  readonly shared = new Set<Local>();
  /** The tiles that must be computed where they are defined, since what they read changes before they are used. */
  readonly held = new Set<Local>();
  #needed: [Set<Local>, Local][] = [];
  #layouts = 0;

  need(lesson: 'shared' | 'held', tile: Local): void {
    this.#needed.push([this[lesson], tile]);
  }

  /** Ends an attempt, and tells whether it has taught anything. A new layout may make the rest needless. */
  learn(): boolean {
    const [needed, moved] = [this.#needed.splice(0), this.layouts.size > this.#layouts];
    this.#layouts = this.layouts.size;
    if (moved) return true;
    if (needed.length > 0 && needed.every(([known, tile]) => known.has(tile)))
      throw new Error('The layouts of the tiles do not settle. This is a fault in the compiler.');
    for (const [known, tile] of needed) known.add(tile);
    return needed.length > 0;
  }
}
