/** A seeded generator of numbers in [0, 1), with `int(low, high)` (both included) and `pick(items)`. */
export function seeded(seed) {
  let state = seed >>> 0;
  const next = () => {
    state = (state + 0x9e3779b9) >>> 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
  next.int = (low, high) => low + Math.floor(next() * (high - low + 1));
  next.pick = (items) => items[next.int(0, items.length - 1)];
  return next;
}
