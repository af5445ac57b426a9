/** Puts the lesser of two wires on `low` and the greater on `high`, as far as a later step needs each. */
export interface Comparator {
  readonly low: number;
  readonly high: number;
  readonly needsLow: boolean;
  readonly needsHigh: boolean;
}

/** The pairs of Batcher's merge exchange, which sorts any number of wires (Knuth's algorithm 5.2.2M). */
function sortingPairs(count: number): [number, number][] {
  const pairs: [number, number][] = [];
  const top = (2 ** Math.ceil(Math.log2(count))) >> 1;
  for (let p = top; p > 0; p >>= 1) {
    for (let q = top, r = 0, d = p; d > 0; d = q - p, q >>= 1, r = p) {
      for (let i = 0; i < count - d; i++) if ((i & p) === r) pairs.push([i, i + d]);
    }
  }
  return pairs;
}

/** A network that leaves the median of an odd number of wires on the middle one: a sort, less what that never sees. */
export function medianNetwork(count: number): Comparator[] {
  const needed = new Set([count >> 1]);
  const kept: Comparator[] = [];
  for (const [low, high] of sortingPairs(count).reverse()) {
    const [needsLow, needsHigh] = [needed.has(low), needed.has(high)];
    if (!needsLow && !needsHigh) continue;
    kept.push({ low, high, needsLow, needsHigh });
    needed.add(low).add(high);
  }
  return kept.reverse();
}
