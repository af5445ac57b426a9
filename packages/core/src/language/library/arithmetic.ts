/** Signs, classes and the three kinds of division, for integers and floats. */
export const ARITHMETIC = /* js */ `
function sign_int(x) {
  return x > 0 ? castLike(x, 1) : x < 0 ? castLike(x, -1) : x;
}

function sign_float(x) {
  return x > 0 ? castLike(x, 1) : x < 0 ? castLike(x, -1) : abs(x);
}

function isNaN_float(x) {
  return x !== x;
}

function isFinite_float(x) {
  return abs(x) < Infinity;
}

function roundHalfUp_float(x) {
  const above = ceil(x);
  return above - 0.5 > x ? above - 1 : above;
}

// A GPU's division may be off in the last place, but floor(i / n) must be right where n divides i.
function divideWhole(x, y) {
  const quotient = x / y, whole = round(quotient);
  return whole * y === x ? whole : quotient;
}

function floorDivide_int(x, y) {
  const quotient = truncDivide(x, y);
  return y !== 0 && quotient * y !== x && x < 0 !== y < 0 ? quotient - 1 : quotient;
}

function remainder_int(x, y) {
  const rest = x % y;
  return rest !== 0 && rest < 0 !== y < 0 ? rest + y : rest;
}

// Long division of the digits, as many bits at a time as their integer has to spare. It is exact.
function fmod_float(x, y) {
  const a = unpacked(x), b = unpacked(y), step = byWidth(x, 8, 11);
  let rest = a.digits;
  for (let left = a.exponent - b.exponent; left >= 0; left -= step) {
    rest = (rest << castLike(rest, min(left, step))) % b.digits;
  }
  const magnitude = castLike(x, rest) * 2 ** -fractionBits(x) * fromBits(castLike(rest, b.exponent) << fractionBits(x));
  const valid = isFinite(x) & (abs(y) > 0);
  return !valid ? NaN : abs(x) < abs(y) ? x : timesSign(magnitude, x);
}

function remainder_float(x, y) {
  const rest = x % y;
  return rest === 0 ? copysign(rest, y) : rest < 0 !== y < 0 ? rest + y : rest;
}

// x less its remainder is a multiple of y, so their quotient is whole but for rounding.
function floorDivide_float(x, y) {
  const rest = y === 0 ? 0 : x % y;
  const ratio = (x - rest) / y;
  const quotient = (rest !== 0) & (rest < 0 !== y < 0) ? ratio - 1 : ratio;
  const below = floor(quotient), whole = quotient - below > 0.5 ? below + 1 : below;
  return whole === 0 ? timesSign(copysign(whole, x), y) : whole;
}

function pow_int(x, y) {
  if (y < 0) return abs(x) !== 1 ? castLike(x, 0) : y & 1 ? x : castLike(x, 1);
  let result = castLike(x, 1), base = x;
  for (let bits = y; bits > 0; bits >>= 1) {
    if (bits & 1) result *= base;
    base *= base;
  }
  return result;
}
`;
