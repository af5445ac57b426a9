/** Taking floats apart and putting them together, exactly. */
export const FLOATS = /* js */ `
function fractionBits(x) {
  return byWidth(x, 23, 52);
}

function bias(x) {
  return byWidth(x, 127, 1023);
}

function signBit(x) {
  return toBits(x) & byWidth(x, 0x80000000, 0x8000000000000000n);
}

function isNegative(x) {
  return signBit(x) !== 0;
}

// x, negated if y has its sign bit set.
function timesSign(x, y) {
  return fromBits(toBits(x) ^ signBit(y));
}

function copysign_float(x, y) {
  return timesSign(abs(x), y);
}

// The upper half of x's digits. The product of two such numbers is exact, whether or not it is fused with a sum.
function upperHalf(x) {
  return fromBits(toBits(x) & byWidth(x, 0xfffff000, 0xfffffffff8000000n));
}

// The bits of a float whose lowest ones are those of the whole number k. This is faster than a conversion.
function lowBits(k, offset) {
  return toBits(k + (3 * 2 ** (fractionBits(k) - 1) + offset));
}

// 2^k, for a whole k that makes it a normal number.
function twoTo(k) {
  return fromBits(lowBits(k, bias(k)) << fractionBits(k));
}

// m 2^k, for m near 1 and any whole k. Past the range m is ignored: it may have been computed from an infinity.
function scaled(m, k) {
  const half = floor(0.5 * k), limit = 2 * bias(k) - 4;
  const product = m * twoTo(half) * twoTo(k - half);
  return k > limit ? Infinity : k < -limit ? 0 : product;
}

// |x| = digits 2^(exponent - bias - fractionBits), with both whole.
function unpacked(x) {
  const bits = toBits(abs(x));
  const exponent = max(int32(bits >> fractionBits(x)), 1);
  return { exponent, digits: bits - (castLike(bits, exponent - 1) << fractionBits(x)) };
}

// x = m 2^e with m between sqrt(1/2) and sqrt(2), for a positive normal x.
function centred(x) {
  const low = byWidth(x, 0x3f3504f3, 0x3fe6a09e667f3bcdn), one = bias(x) << fractionBits(x);
  const bits = toBits(x) + (one - low);
  const e = castLike(x, int32(bits >> fractionBits(x)) - bias(x));
  return { m: fromBits((bits & ((1 << fractionBits(x)) - 1)) + low), e };
}

// The same for any positive x. A subnormal goes through its bits, as a GPU's arithmetic may take it for zero.
function centredAny(x) {
  let result = centred(x);
  if (toBits(x) < 1 << fractionBits(x)) {
    const { m, e } = centred(castLike(x, toBits(x)));
    result = { m, e: e - (bias(x) + fractionBits(x) - 1) };
  }
  return result;
}

// Zero, a negative number, an infinity or NaN: in one comparison.
function isNotPositiveFinite(x) {
  return toBits(x) - 1 >= ((2 * bias(x) + 1) << fractionBits(x)) - 1;
}
`;
