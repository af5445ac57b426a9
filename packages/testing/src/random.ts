/** A stream of numbers in [0, 1). */
export type Random = () => number;

/** The same stream for the same key, so that a check gives the same report on every run. */
export function randomFor(...key: readonly (string | number)[]): Random {
  let state = Array.from(key.join(' ')).reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), 0);
  return () => {
    state = (Math.imul(state, 747796405) + 2891336453) >>> 0;
    const word = Math.imul((state >>> ((state >>> 28) + 4)) ^ state, 277803737);
    return ((word ^ (word >>> 22)) >>> 0) / 2 ** 32;
  };
}

/** One of the items. */
export const pick = <Item>(random: Random, items: readonly Item[]): Item => items[Math.floor(random() * items.length)]!;

/** The items in a random order. */
export function shuffled<Item>(random: Random, items: readonly Item[]): Item[] {
  const ranked = items.map((item) => ({ item, rank: random() }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
