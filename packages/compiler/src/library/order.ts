/**
 * Unsigned keys that sort as their numbers do in NumPy: -0 equals 0, and NaN comes last. These take tiles too, so they
 * have no branches.
 */
export const ORDER = /* js */ `
function sortKeys_bool(x) {
  return [uint32(x)];
}

function sortKeys_int(x) {
  return [uint32(x) ^ 0x80000000];
}

function sortKeys_uint32(x) {
  return [x];
}

function sortKeys_int64(x) {
  return [uint64(x) ^ 0x8000000000000000n];
}

function sortKeys_uint64(x) {
  return [x];
}

function sortKeys_float(x) {
  const bits = toBits(x), middle = castLike(bits, byWidth(x, 0x80000000, 0x8000000000000000n));
  const magnitude = bits & (middle - 1);
  const key = where(bits < middle, middle + magnitude, middle - magnitude);
  return [where(magnitude > toBits(castLike(x, Infinity)), middle + (middle - 1), key)];
}

function sortKeys_complex(x) {
  return [2 * uint32(isNaN(real(x))) + uint32(isNaN(imag(x))), ...sortKeys_float(real(x)), ...sortKeys_float(imag(x))];
}
`;
