import { bytesOf, dtypeWith } from '../dtype/table.js';

/** A product of two of these fits the next machine type, from which its upper half is cut. */
const highProduct = (dtype: 'int8' | 'uint8' | 'int16' | 'uint16' | 'int32' | 'uint32', wider: string) => /* js */ `
function mulHigh_${dtype}(x, y) {
  return ${dtype}((${wider}(x) * ${wider}(y)) >> ${8 * bytesOf(dtype)});
}`;

/** Widening would copy the sign into bits that the dtype does not have. */
const narrowCount = (dtype: 'int8' | 'int16') => /* js */ `
function popcount_${dtype}(x) {
  return popcount_int(${dtypeWith('uint', bytesOf(dtype))}(x));
}`;

/** Counting bits, and the upper half of a product. */
export const BITS = /* js */ `
// Counts in pairs of bits, then in fours, then in bytes. The product adds the bytes up in the highest.
function popcount_int(x) {
  const word = uint32(x), pairs = word - ((word >> 1) & 0x55555555);
  const fours = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  return int32((((fours + (fours >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24);
}
${narrowCount('int8')}
${narrowCount('int16')}

function popcount_uint64(x) {
  return popcount_int(x) + popcount_int(x >> 32);
}

function popcount_int64(x) {
  return popcount_uint64(x);
}
${highProduct('int8', 'int32')}
${highProduct('uint8', 'uint32')}
${highProduct('int16', 'int32')}
${highProduct('uint16', 'uint32')}
${highProduct('int32', 'int64')}
${highProduct('uint32', 'uint64')}

function mulHigh_uint64(x, y) {
  const low = (z) => z & 0xffffffff;
  const middle = (x >> 32) * low(y) + ((low(x) * low(y)) >> 32);
  return (x >> 32) * (y >> 32) + (middle >> 32) + ((low(x) * (y >> 32) + low(middle)) >> 32);
}

// Read as unsigned, a negative factor is 2^64 too large, which adds the other factor to the upper half.
function mulHigh_int64(x, y) {
  return int64(mulHigh_uint64(uint64(x), uint64(y))) - ((x >> 63) & y) - ((y >> 63) & x);
}
`;
