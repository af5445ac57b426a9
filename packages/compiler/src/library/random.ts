/** Random numbers that depend only on a seed and a position. They have the bits that the Function Random gives. */
export const RANDOM = /* js */ `
// Philox 4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// If the host knows the key, it also works out the key of each round.
function philox(counter, [key0, key1]) {
  let [c0, c1, c2, c3] = counter;
  for (const n of [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]) {
    const p = uint64(c0) * 0xd2511f53, q = uint64(c2) * 0xcd9e8d57;
    const k0 = uint32(key0 + ((n * 0x9e3779b9) % 2 ** 32)), k1 = uint32(key1 + ((n * 0xbb67ae85) % 2 ** 32));
    [c0, c1, c2, c3] = [uint32(q >> 32) ^ c1 ^ k0, uint32(q), uint32(p >> 32) ^ c3 ^ k1, uint32(p)];
  }
  return [c0, c1, c2, c3];
}

// The words 2 k and 2 k + 1 of a seed's stream, of which n is one.
function wordPair(seed, n) {
  const counter = [uint32(n >> 2), uint32(n >> 34), uint32(0), uint32(0)];
  const [a, b, c, d] = philox(counter, [uint32(seed), uint32(seed >> 32)]);
  return uint32(n) & 2 ? [c, d] : [a, b];
}

function unitOf(word) {
  return float32(int32(word >> 8)) * 2 ** -24;
}

function uniform_uint64(seed, n) {
  const [even, odd] = wordPair(seed, n);
  return unitOf(uint32(n) & 1 ? odd : even);
}

// The Box-Muller transform makes two values of two words: a cosine, and a sine, which is the cosine of a quarter turn
// less. Quarter turns come off exactly, so short Taylor series do. The last sum turns -0 into 0.
function normal_uint64(seed, n) {
  const [first, second] = wordPair(seed, n);
  const radius = sqrt(-2 * log((float32(first) + 0.5) * 2 ** -32));
  const turned = 4 * (unitOf(second) - 0.5), quarters = round(turned);
  const angle = (turned - quarters) * (PI / 2), z = angle * angle;
  const cosine = 1 + z * (-1 / 2 + z * (1 / 24 + z * (-1 / 720 + z * (1 / 40320))));
  const sine = angle * (1 + z * (-1 / 6 + z * (1 / 120 + z * (-1 / 5040 + z * (1 / 362880)))));
  const quadrant = lowBits(quarters, 0) - (uint32(n) & 1), value = quadrant & 1 ? sine : cosine;
  return radius * ((quadrant + 1) & 2 ? -value : value) + 0;
}
`;
