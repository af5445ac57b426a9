const PLACES = 1000;
const GOLDEN_RATIO = 0.6180339887498949;

/** Expected values that are computed only at the places that are compared. */
export function lazily(length, at) {
  return { length, at };
}

/** Every place of a short result. Of a long one, its ends and places spread between them. */
function placesIn(length) {
  if (length <= PLACES) return Array.from({ length }, (_, i) => i);
  // An irrational step visits every column, where an even one could fall on a single one.
  const spread = Array.from({ length: PLACES - 1 }, (_, k) => Math.floor(((k * GOLDEN_RATIO) % 1) * length));
  return [...spread, length - 1];
}

/** Computes the expected values now, and gives a quick function that says how a result differs from them, if it does. */
export function checkerOf(expected, tolerance = 0) {
  const { length } = expected;
  const samples = placesIn(length).map((index) => [index, expected.at(index)]);
  return (found) => {
    if (found.length !== length) return `${found.length} values, not ${length}`;
    for (const [index, right] of samples) {
      const value = found[index];
      const error = typeof value === typeof right ? value - right : Number(value) - Number(right);
      if (!(Math.abs(Number(error)) <= tolerance)) return `element ${index} is ${value}, not ${right}`;
    }
    return undefined;
  };
}
