/**
 * Kernel source for a binary search: how many of the numbers from 0 to before `length` satisfy `holds`, which is true
 * up to some number and false from there on.
 */
export const SEARCH = /* js */ `
function countWhile(length, holds) {
  let count = int32(0);
  for (let rest = int32(length); rest > 0; rest >>= 1) {
    const half = rest - (rest >> 1);
    count += holds(count + half - 1) ? half : 0;
  }
  return count;
}`;
