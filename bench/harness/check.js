const PLACES = 1000;
const GOLDEN_RATIO = 0.6180339887498949;

/** Expected values that are computed only at the places that are compared. */
export function lazily(length, at) {
  return { length, at };
}

/** Says how a result differs from what is expected, if it does, at its ends and at places spread between them. */
export function mismatchOf(found, expected, tolerance = 0) {
  const { length } = expected;
  if (found.length !== length) return `${found.length} values, not ${length}`;
  // An irrational step visits every column, where an even one could fall on a single one.
  const spread = (k) => (k === 1 ? length - 1 : Math.floor(((k * GOLDEN_RATIO) % 1) * length));
  for (let k = 0; k < Math.min(length, PLACES); k++) {
    const index = length <= PLACES ? k : spread(k);
    const [value, right] = [found[index], expected.at(index)];
    const error = typeof value === typeof right ? value - right : Number(value) - Number(right);
    if (!(Math.abs(Number(error)) <= tolerance)) return `element ${index} is ${value}, not ${right}`;
  }
  return undefined;
}
